"""From a decoded value to plain records, as `input.records` says."""
