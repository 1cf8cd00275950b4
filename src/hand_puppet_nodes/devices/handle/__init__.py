"""A handle that an inertial sensor turns, and buttons move."""
