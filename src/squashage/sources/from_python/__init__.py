"""Records that a Python program hands over, frames too."""
