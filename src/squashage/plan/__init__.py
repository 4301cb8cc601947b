"""From the config and the schemas to a rule for each place in a record."""
