"""Retargeting: putting one humanoid's motion on another's body."""
