"""Which fields name other records: candidates, one score for each, a joint choice, the rules."""
