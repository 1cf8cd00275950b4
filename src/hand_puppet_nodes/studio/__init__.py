"""The web server behind the renderer."""
