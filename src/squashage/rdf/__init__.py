"""RDF terms as text, and the wrappers around the SHACL and SPARQL engines."""
