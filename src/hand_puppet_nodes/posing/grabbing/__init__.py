"""Tracked hands that take hold of the character."""
