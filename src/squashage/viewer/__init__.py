"""`squashage viz`: a graph as one HTML page."""
