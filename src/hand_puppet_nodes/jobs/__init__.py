"""Long work, done off the bus's thread."""
