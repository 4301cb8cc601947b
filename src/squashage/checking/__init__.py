"""Holding a published graph against something else, such as an earlier graph."""
