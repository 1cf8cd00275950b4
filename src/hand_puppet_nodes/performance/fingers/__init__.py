"""Reconstructing hands from a few optical markers."""
