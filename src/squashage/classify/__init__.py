"""The classifiers, and the choice between their proposals."""
