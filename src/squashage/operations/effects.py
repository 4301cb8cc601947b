"""What an operation can ask for. The engine, the ontology and the shapes know only these."""

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.rdf.triples import Term

KEY = "$key"
"""Stands for the key of the nearest entry of a map."""


class Effect(Enum):
    """Each comment names the operand."""

    # On the record.
    STATEMENT = auto()  # a Statement
    SOURCE = auto()  # a predicate, for the field's texts as IRIs
    # On a field as a whole.
    ALSO = auto()  # a predicate, as bytes, that gets the field's texts too
    PREDICATE = auto()  # an IRI, in the place of the field's own
    INVERSE = auto()  # the predicate of an edge back
    AXIOM = auto()  # a predicate and an IRI, which the ontology says of the field's property
    SKOLEM = auto()  # a SkolemRule
    TREE = auto()  # an EntityRule
    ITEM_KEY = auto()  # the steps to what names an array's item
    TEXT_LINK = auto()  # a link rule of the config
    KEY_LINK = auto()  # a link rule of the config, for the keys of the object there
    # On each of its values, inside arrays and maps too.
    CONVERSION = auto()  # a Conversion
    NO_VALUE = auto()  # a text that stands for null
    PROMOTE = auto()  # True
    TERM = auto()  # a TermClass, whose terms the values become
    RANGE = auto()  # a TermClass, which objects get as their type too
    ENTITY = auto()  # an EntityRule
    LINK = auto()  # a link rule of the config

    # Marks are hashed at each field, and an enum's own hash is written in Python.
    __hash__ = object.__hash__


ON_VALUES = {Effect.CONVERSION, Effect.PROMOTE, Effect.TERM, Effect.RANGE, Effect.ENTITY}
ON_VALUES |= {Effect.LINK, Effect.NO_VALUE}


class Mark(NamedTuple):
    """An effect on its way down to its field. `steps` are what is left of the way."""

    steps: Steps
    effect: Effect
    operand: Any
    """It must be hashable."""

    @classmethod
    def at(cls, field: str, effect: Effect, operand: Any) -> "Mark":
        """`field` is a name or a pointer, as a refinement has it."""
        steps = pointers.parse_field(field)
        return cls(
            steps if effect in ON_VALUES else pointers.without_last_stars(steps), effect, operand
        )


class Conversion:
    """Makes a term of each text, number or boolean of a field."""

    datatype: str
    """Of its literals, for the ontology and the shapes. Empty if it makes IRIs."""
    warning: str
    """The code that is counted for each value that it leaves as it was."""
    reads_holder = False
    """Whether `term` needs its `holder`, which the walk otherwise does not keep track of."""
    reads_digits = False
    """Whether plain digits give their integer. The walk then does that, for speed."""

    def term(self, value: Any, holder: dict[str, Any], key: str | None) -> Term | None:
        """An IRI is `bytes`, and a `str` is a text. `None` leaves the value as it was.

        `holder` is the object that has the field, and `key` is that of the nearest map's entry.
        """
        raise NotImplementedError


class Statement:
    """Gives more triples about each record, all with one predicate."""

    predicate: str
    datatype: str
    """As a conversion's."""
    warning: str
    place: str
    """In the refinement, for messages."""
    constant: str | None = None
    """The object's IRI, if it is the same for every record."""

    def terms(self, record: dict[str, Any]) -> Iterator[tuple[str, Term | None]]:
        """Each text, with its term; or with `None`, if it cannot be what was asked for."""
        raise NotImplementedError


@dataclass(frozen=True)
class EntityRule:
    """How embedded objects get subjects of their own. A pointer that is `(KEY,)` is a map's key."""

    name: str
    iri: str
    prefix: str
    keys: tuple[Steps, ...]
    label: Steps | None
    label_place: str
    """In the refinement, for messages."""
    children: str | None
    """In a tree, the key that holds a node's children."""
    pairing: frozenset[str] = frozenset()
    """The keys that stay on a node of the record's own, whose `rdf:value` is the entity."""


@dataclass(frozen=True)
class SkolemRule:
    """A typed node in the place of a field's value."""

    fragment: str
    name: str
    iri: str
    properties: tuple[tuple[str, str], ...]
