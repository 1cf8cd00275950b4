"""Hands from a few optical markers."""
