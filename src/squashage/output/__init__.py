"""Formats, staging, and the files that stand beside a graph."""
