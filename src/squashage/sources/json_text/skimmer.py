"""Cutting records down to a few of their keys, before they are decoded.

Where there is a C compiler, `skimmer.pyx` takes the place of this file. In Python, decoding all of
a text is quicker than looking for what to leave out.
"""

from collections.abc import Iterable


class Skimmer:
    """Leaves out only what the decoder is sure to take, so that each pass finds the same faults."""

    def __init__(self, keys: Iterable[str]) -> None:
        pass

    def skim(self, text: bytes) -> bytes:
        """An object, or the objects in an array, with at least those keys."""
        return text
