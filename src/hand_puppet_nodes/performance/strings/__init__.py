"""Ties from hands and devices to the joints of any skeleton, and the schemes that list them."""
