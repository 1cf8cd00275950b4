"""Walking: from a mark that travels to the feet, the pelvis and the arms."""
