"""Vectors, quaternions and filters. Metres, radians; x forward, y left, z up."""
