"""`serve`: a SPARQL endpoint and the viewer, on this machine."""
