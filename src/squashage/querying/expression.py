"""A SPARQL expression, and its place in a query."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

AGGREGATES = frozenset("COUNT SUM AVG MIN MAX SAMPLE GROUP_CONCAT".split())
ARITHMETIC = frozenset("+-*/")
COMPARISONS = frozenset("= != < > <= >=".split())


class Kind(Enum):
    VARIABLE = auto()
    CONSTANT = auto()
    BRACKETS = auto()
    OPERATOR = auto()
    """With one part it stands before that, and else between them."""
    LIST = auto()
    """`IN` or `NOT IN`: what is looked for, and then the members."""
    CALL = auto()
    EXISTS = auto()


@dataclass(eq=False)
class Expression:
    kind: Kind
    name: str
    """An operator, a function's name in capitals or its whole IRI in brackets, or else the text."""
    text: str
    """As it was written."""
    parts: list["Expression"] = field(default_factory=list)
    is_distinct: bool = False
    separator: str = ""
    pattern: "Pattern" = field(default_factory=list)

    @property
    def is_aggregate(self) -> bool:
        return self.kind is Kind.CALL and self.name in AGGREGATES

    @property
    def bare(self) -> "Expression":
        return self.parts[0].bare if self.kind is Kind.BRACKETS else self

    def inputs(self) -> Iterator["Expression"]:
        """The variables and aggregates that it is worked out from."""
        if self.kind is Kind.VARIABLE or self.is_aggregate:
            yield self
        else:
            for part in self.parts:
                yield from part.inputs()

    def walk(self) -> Iterator["Expression"]:
        yield self
        for part in self.parts:
            yield from part.walk()


class Role(Enum):
    """What a query does with an expression. The value says what follows if it fails."""

    TEST = "Those rows are left out"
    VALUE = "It is empty there"
    ORDER = "Those rows sort as the lowest"
    AGGREGATED = "So the aggregate of their group is empty"
    COUNTED = "Those rows are passed over"


class Use(NamedTuple):
    role: Role
    expression: Expression


Pattern = list[str | Use]
"""A query's text, with its expressions picked out."""
