"""DAG documents, their routing, and scatter over workers. Knows nothing of RDF."""
