"""OWL and SHACL, from the same rules that projected the records."""
