"""The shot: actors, their tracks and strips, and the poses that those give at any time."""
