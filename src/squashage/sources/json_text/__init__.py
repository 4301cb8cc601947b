"""JSON as text: cutting a file into pieces without decoding it, and decoding a piece."""
