"""Guesses about a dump that has no config."""
