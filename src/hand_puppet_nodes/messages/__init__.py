"""The topic table, and values to and from message fields."""
