"""Reading, querying and validating a graph that has been written."""
