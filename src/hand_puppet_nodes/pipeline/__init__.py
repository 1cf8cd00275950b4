"""The graph's stages, chained offline."""
