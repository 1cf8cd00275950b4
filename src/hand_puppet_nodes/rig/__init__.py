"""Skeletons, humanoid roles and the built-in mannequin."""
