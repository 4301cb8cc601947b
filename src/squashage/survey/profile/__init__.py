"""What one pass over the dump shows of every class: its fields, its keys and some records."""
