"""A guess: some config, and the evidence for it."""

from typing import Any, NamedTuple


class Guess(NamedTuple):
    value: Any
    summary: str
    """What was guessed, in a few words."""
    evidence: str
    doubtful: bool = False
