"""Tools for a range of time and a set of parts, and a check of the motion."""
