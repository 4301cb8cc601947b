"""What a worker does with a batch, in each pass over the dump."""
