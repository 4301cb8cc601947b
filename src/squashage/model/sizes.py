"""The one type that means something to the compiler alone."""

Size = int
"""A length, a position or a count. Compiled, it is a machine's integer and not Python's."""
