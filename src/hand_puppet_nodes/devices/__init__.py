"""Each source of hands, decoded to hand frames."""
