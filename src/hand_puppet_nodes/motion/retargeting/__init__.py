"""One humanoid's motion on another's body."""
