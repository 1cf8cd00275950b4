"""From a key on every frame to a few whole poses."""
