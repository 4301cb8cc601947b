"""DAG documents and their routing. Knows nothing of RDF."""
