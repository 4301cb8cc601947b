"""Typed config and refinement files, and their loading."""
