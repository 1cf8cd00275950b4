"""FBX: read by ufbx in a process of its own, and written by us."""
