"""Mapping work over processes or a cluster, and sorting more than fits in memory."""
