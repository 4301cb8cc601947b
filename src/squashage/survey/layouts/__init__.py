"""Where the records lie: groups of like files, and the tables in them."""
