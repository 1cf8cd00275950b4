"""Posing by hand, and the timeline of keys that it makes."""
