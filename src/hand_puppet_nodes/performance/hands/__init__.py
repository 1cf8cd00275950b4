"""Tracked hands: what they are, which is which, and how far each finger bends."""
