"""Bending a mesh that has no rig."""
