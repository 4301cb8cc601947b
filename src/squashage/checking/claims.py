"""What a dump says that its graph must have, as rows to sort beside the graph's own triples."""

import json
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from typing import Any, NamedTuple

from squashage.model.trees import values_in
from squashage.rdf.namespaces import XSD
from squashage.rdf.terms import canonical_escapes, number
from squashage.rdf.triples import Term, is_tagged, spelt

END_OF_TRIPLE = b"\0"
"""A row of the graph ends here, and so sorts just before the claims to its triple."""
REASONS = ("null", "empty", "repeat", "superseded", "drop", "envelope", "filter", "quarantine")
_quote = json.JSONEncoder(ensure_ascii=False).encode


class Claim(NamedTuple):
    """What follows the triple in a row."""

    values: int
    """How many of the dump's values the triple carries. A type or a label carries none."""
    record: str
    field: str

    @classmethod
    def of(cls, rest: bytes) -> "Claim":
        values, record, field = rest.split(END_OF_TRIPLE, 2)
        return cls(int(values), record.decode(), field.decode())


class Claims:
    """One batch's rows, and its values that are rightly in no triple."""

    def __init__(self) -> None:
        self.rows: list[bytes] = []
        self.left_out: Counter[str] = Counter()
        self.lost_order: Counter[str] = Counter()
        """By field, the arrays whose order the graph does not keep."""
        self.respelt: Counter[str] = Counter()
        """By field, the dates and numbers that the graph spells otherwise than the dump."""
        self.record = ""

    def claim(self, subject: str, predicate: str, term: str, field: str, values: int = 0) -> None:
        row = f"{subject} <{predicate}> {term}\0{values}\0{self.record}\0{field}"
        self.rows.append(row.encode(errors="backslashreplace"))

    def terms_since(self, first_row: int, subject: str, predicate: str) -> list[str]:
        start = f"{subject} <{predicate}> ".encode()
        rows = [row for row in self.rows[first_row:] if row.startswith(start)]
        return [row[len(start) : row.index(END_OF_TRIPLE)].decode() for row in rows]

    def leave_out(self, value: Any, reason: str) -> None:
        self.left_out[reason] += values_in(value)

    def is_nothing(self, value: Any, no_values: Sequence[str] = ()) -> bool:
        """Counts it, if it is. `no_values` are the texts that stand for `null` there."""
        if value is None or value in no_values:
            self.left_out["null"] += 1
        elif not value and type(value) in (dict, list):
            self.left_out["empty"] += 1
        else:
            return False
        return True


def text(string: str) -> str:
    """As canonical N-Quads spells it, like all the terms of a row."""
    quoted = _quote(string)
    return quoted if "\\" not in quoted and quoted.isprintable() else canonical_escapes(quoted)


def plain_literal(value: Any) -> str:
    if type(value) is str:
        return text(value)
    if type(value) is Decimal:
        return number(value)
    if type(value) is bool:
        return f'"{str(value).lower()}"^^<{XSD}boolean>'
    return f'"{value}"^^<{XSD}integer>'


def canonical(term: Term) -> str:
    spelling = canonical_escapes(spelt(term)) if type(term) is not bytes else spelt(term)
    if is_tagged(term):
        quoted, _, language = spelling.rpartition("@")
        return f"{quoted}@{language.lower()}"
    return spelling
