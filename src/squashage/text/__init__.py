"""Names, regexes, templates and tokens."""
