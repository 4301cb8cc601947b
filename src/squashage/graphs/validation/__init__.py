"""What surrounds the SHACL engine: it is given a graph in parts, and spared some patterns."""
