"""The nodes of a record's flow, their state, and the registry that plugins add to."""
