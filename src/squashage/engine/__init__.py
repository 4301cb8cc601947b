"""From a record and its rules to triples, and from triples to bytes."""
