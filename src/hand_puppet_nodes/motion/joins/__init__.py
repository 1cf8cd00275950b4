"""Joining motions end to end, and closing one into a cycle."""
