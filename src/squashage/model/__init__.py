"""Records and JSON values: pointers into them, and counts of what happened to them."""
