"""The solving behind the extension for Blender."""
