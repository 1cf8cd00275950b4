"""Faces: their channels, how those move a character, and what performs them."""
