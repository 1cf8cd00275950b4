"""Long work, done apart from the graph's thread."""
