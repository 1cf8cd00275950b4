"""The graph's steps, chained offline."""
