"""Files, wherever they lie and however they are packed."""
