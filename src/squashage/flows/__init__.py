"""The DAG documents, and the nodes of a run's flows."""
