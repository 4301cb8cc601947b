"""Subjects, content hashes, and the index that settles duplicates and holds link keys."""
