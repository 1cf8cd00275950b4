"""Files, converted to and from the project's conventions."""
