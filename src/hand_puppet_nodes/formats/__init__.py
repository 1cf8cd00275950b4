"""Readers and writers of file formats, which convert to and from the project's conventions."""
