"""A row that a reader could not make a record of, on its way through the spool to quarantine."""

import msgspec

from squashage.model.record import Failure

MARK = b"\x1f"
"""Starts such a line, as it can no JSON."""
_LONGEST_KEPT = 200_000


def as_line(code: str, message: str, text: str) -> bytes:
    return MARK + msgspec.json.encode(Failure("parse", code, message, text[:_LONGEST_KEPT])) + b"\n"


def failure_in(line: bytes) -> Failure:
    return msgspec.json.decode(line[1:], type=Failure)
