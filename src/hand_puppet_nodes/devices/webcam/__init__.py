"""Hands from a camera or a video, by MediaPipe."""
