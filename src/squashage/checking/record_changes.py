"""A comparison in the dump's own words: records added, removed and changed, by class and field.

The quads that differ are sorted once more, with those that say what their subjects are, so that
each record comes with its nested nodes right behind it.
"""

import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain, groupby
from pathlib import Path
from typing import Literal, NamedTuple

from squashage.checking.comparison import Stretch
from squashage.checking.field_names import MAP_KEY, field_name, short_name
from squashage.checking.spelling import Line, terms_of
from squashage.rdf.namespaces import CORE, RDF, SQUASHAGE
from squashage.workers.external_sort import ExternalSort

Outcome = Literal["added", "removed", "changed", "unchanged"]

NO_CLASS = "(no class)"
_MOST_FIELDS = 1000
_TYPE = f"{RDF}type"
_THING = f"{CORE}Thing"
_SAYS_A_TYPE = f"> <{_TYPE}> <".encode()
_SAYS_A_TYPE_OR_KEY = re.compile(f"[^ ]*+ <(?:{re.escape(_TYPE)}|{MAP_KEY})>".encode())
_LINK_DETAIL = field_name("", f"{SQUASHAGE}linkDetail", ())
_KEPT, _REMOVED, _ADDED = "=", "-", "+"


class Group(NamedTuple):
    """A row of the summary. Entities, terms and minted targets have classes, and are no records."""

    class_name: str
    holds_records: bool


@dataclass
class ClassChanges:
    """What became of one group's members, and in how many of the changed ones each field did."""

    outcomes: Counter[Outcome] = field(default_factory=Counter)
    fields: Counter[str] = field(default_factory=Counter)


@dataclass
class _Node:
    """What the two graphs say of one subject."""

    old_types: set[str] = field(default_factory=set)
    new_types: set[str] = field(default_factory=set)
    sides: set[str] = field(default_factory=set)
    is_map_entry: bool = False
    changed_predicates: set[str] = field(default_factory=set)

    @property
    def is_record(self) -> bool:
        return _THING in self.old_types or _THING in self.new_types

    @property
    def is_in_old(self) -> bool:
        # A minted target that becomes a record is a new record.
        return _THING in self.old_types if self.is_record else self.sides != {_ADDED}

    @property
    def is_in_new(self) -> bool:
        return _THING in self.new_types if self.is_record else self.sides != {_REMOVED}


class RecordChanges:
    """The counts of a whole comparison."""

    def __init__(self, stretches: Iterable[Stretch], work: Path) -> None:
        self.groups: dict[Group, ClassChanges] = defaultdict(ClassChanges)
        self.examples: dict[Outcome, str] = {}
        """The first record of each outcome."""
        self._in_named_graphs: set[str] = set()
        self._instances: Counter[str] = Counter()
        self._with_things: set[str] = set()
        rows = ExternalSort(work / "changes")
        for stretch in stretches:
            rows.extend(list(self._rows(stretch)))
        columns = (row.decode().split("\0") for row in chain.from_iterable(rows.blocks()))
        for stem, of_stem in groupby(columns, key=lambda row: row[0]):
            by_fragment = groupby(of_stem, key=lambda row: row[1])
            self._count_stem(stem, ((fragment, _node(own)) for fragment, own in by_fragment))

    def records(self, outcome: Outcome) -> int:
        return sum(one.outcomes[outcome] for g, one in self.groups.items() if g.holds_records)

    @property
    def only_one_has_named_graphs(self) -> bool:
        return self._in_named_graphs in ({_REMOVED}, {_ADDED})

    def _rows(self, stretch: Stretch) -> Iterator[bytes]:
        """Each has a subject up to its `#`, the rest of it, a side, a predicate and a class."""
        for side, lines in (
            (_KEPT, _telling(stretch)),
            (_REMOVED, stretch.removed),
            (_ADDED, stretch.added),
        ):
            for line in lines:
                subject, predicate, value, graph = terms_of(line)
                stem, mark, fragment = subject[1:-1].partition(b"#")
                class_iri = b""
                if line.startswith(_SAYS_A_TYPE, len(subject) - 1):
                    class_iri = value[1:-1]
                    self._instances[class_iri.decode()] += 1
                    if class_iri == _THING.encode():
                        self._with_things.add(side)
                if graph:
                    self._in_named_graphs.add(side)
                yield b"\0".join((stem, mark + fragment, side.encode(), predicate[1:-1], class_iri))

    def _count_stem(self, stem: str, nodes: Iterator[tuple[str, _Node]]) -> None:
        """The subjects that are the same up to their `#`. The one that has none comes first."""
        owner: _Node | None = None
        fields: set[str] = set()
        map_entries: set[str] = set()
        for fragment, node in nodes:
            if not fragment.startswith(("#/", "#~")) and not (fragment and owner):
                self._assume_a_record(node)
            if not fragment:
                owner = node
            elif node.is_record or (owner is None and not fragment.startswith(("#/", "#~"))):
                own = {field_name("", predicate, set()) for predicate in node.changed_predicates}
                self._count(stem + fragment, node, own)
                continue
            if node.is_map_entry:
                map_entries.add(fragment)
            fields.update(field_name(fragment, p, map_entries) for p in node.changed_predicates)
        # Nested nodes with no owner are named by their record's content. The record's own
        # fields point at them, and so have changed too.
        if owner is not None:
            self._count(stem, owner, fields)

    def _assume_a_record(self, node: _Node) -> None:
        """In a graph with no `core:Thing`, all that stands alone and has a class is one."""
        for side, types in (_REMOVED, node.old_types), (_ADDED, node.new_types):
            if types and self._with_things.isdisjoint((side, _KEPT)):
                types.add(_THING)

    def _count(self, subject: str, node: _Node, fields: set[str]) -> None:
        outcome: Outcome = "changed" if fields else "unchanged"
        if not node.is_in_old:
            outcome = "added"
        elif not node.is_in_new:
            outcome = "removed"
        types = node.old_types if outcome == "removed" else node.new_types or node.old_types
        changes = self.groups[Group(self._class_among(types), node.is_record)]
        changes.outcomes[outcome] += 1
        if node.is_record:
            self.examples.setdefault(outcome, subject)
        # The stub that this leads to has changed too, and says which field it is.
        fields.discard(_LINK_DETAIL)
        for name in sorted(fields) if outcome == "changed" else ():
            # Keys that are data would otherwise grow the counts with the graph.
            if name in changes.fields or len(changes.fields) < _MOST_FIELDS:
                changes.fields[name] += 1

    def _class_among(self, types: set[str]) -> str:
        """A record also has its ancestors' types, and its own class is the rarest of them."""
        if not types:
            return NO_CLASS
        own = min(types, key=lambda iri: (iri.startswith(CORE), self._instances[iri], iri))
        return short_name(own)


def _telling(stretch: Stretch) -> list[Line]:
    """The kept quads that give a type or a map's key, and one of each subject that may change."""
    lines = list(filter(_SAYS_A_TYPE_OR_KEY.match, stretch.kept))
    changed = {_subject_of(line) for line in stretch.removed + stretch.added}
    for subject in changed:
        first = bisect_left(stretch.kept, subject)
        lines += stretch.kept[first : first + 1]
    # These two subjects may have a change in the stretch before, or in the next.
    return list({*lines, *stretch.kept[:1], *stretch.kept[-1:]})


def _subject_of(line: Line) -> bytes:
    return line[: line.index(b" ")]


def _node(rows: Iterable[list[str]]) -> _Node:
    node = _Node()
    for _, _, side, predicate, class_iri in rows:
        node.sides.add(side)
        if class_iri and side != _ADDED:
            node.old_types.add(class_iri)
        if class_iri and side != _REMOVED:
            node.new_types.add(class_iri)
        if predicate == MAP_KEY:
            node.is_map_entry = True
        if side != _KEPT:
            node.changed_predicates.add(predicate)
    return node
