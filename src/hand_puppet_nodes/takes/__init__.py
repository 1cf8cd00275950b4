"""The project file, and recording and playing its takes."""
