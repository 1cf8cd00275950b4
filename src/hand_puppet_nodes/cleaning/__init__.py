"""The clean-up tools, which edit a range of time and a set of parts, and the check for faults."""
