"""`init --update`: what a dump has gained, added to the config and schemas that it has."""
