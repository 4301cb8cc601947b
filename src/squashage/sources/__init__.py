"""From files to batches, and from batches to records."""
