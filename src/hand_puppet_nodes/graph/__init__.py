"""The node base, hand-over between nodes, and launching."""
