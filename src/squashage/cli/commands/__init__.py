"""A file for each command. It has a function of its name, which returns the exit status."""
