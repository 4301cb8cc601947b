"""The DAG documents, the plugin registry, and the nodes that call the other folders."""
