"""Inverse kinematics: from goals to a pose."""
