"""Procedural walking: from a moving mark to the feet, the pelvis and the arms."""
