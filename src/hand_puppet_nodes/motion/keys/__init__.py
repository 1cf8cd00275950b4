"""Key reduction: from a key on every frame to the few that hold a tolerance."""
