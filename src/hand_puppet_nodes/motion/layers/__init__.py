"""Layers: some parts of the character, performed over the playback of the rest."""
