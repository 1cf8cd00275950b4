"""The drivers of tracking devices, and synthetic sources that stand in for them."""
