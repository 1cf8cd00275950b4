"""A 3D handle that is rotated by an inertial sensor and moved by buttons."""
