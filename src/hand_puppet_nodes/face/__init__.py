"""Facial animation: channels, how they drive a character, and the sources that set them."""
