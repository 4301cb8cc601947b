"""Changing a config and schemas that exist: `edit`, `review` and `init --update`."""
