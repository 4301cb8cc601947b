"""The plan, and the walk from a record to its triples."""
