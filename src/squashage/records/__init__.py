"""Records, their places in a dump, and the small tools that every stage uses on them."""
