"""What runs nodes: the bus, the base of a node, and launching."""
