"""SPARQL over a graph that has been written: right answers, or a message."""
