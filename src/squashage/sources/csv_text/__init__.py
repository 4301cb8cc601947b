"""From the bytes of a CSV file, as people save one, to its records."""
