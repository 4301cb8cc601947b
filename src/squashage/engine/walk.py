"""The walk from a record to its triples, as far as plain JSON goes.

A value's place is carried as `at`, the IRI that it has if it becomes a node.
"""

from typing import Any

from squashage.engine import scalars
from squashage.engine.codes import ARRAY_REPEATS
from squashage.engine.notebook import Notebook
from squashage.errors import RecordError
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.plan.rule import Rule, TextLink
from squashage.rdf.iris import LONGEST_TAIL, escape_name, shorten
from squashage.rdf.namespaces import RDF, SQUASHAGE
from squashage.rdf.node import Node, new_node
from squashage.rdf.triples import FALSE, TRUE, TYPE, Term

# Some way below the deepest record that the reader takes.
_DEEPEST: Size = 250
_LONGEST: Size = LONGEST_TAIL
_SURELY_SHORT: Size = LONGEST_TAIL - 20
_KEY = f"{SQUASHAGE}key".encode()
_MEMBER = f"{RDF}_".encode()
_FIRST_STEPS = [b"/%d" % position for position in range(256)]
_FIRST_MEMBERS = [b"%b%d" % (_MEMBER, position + 1) for position in range(256)]


class Walk:
    """Links and refinements come in through the methods that its subclasses fill in."""

    def __init__(self, notebook: Notebook) -> None:
        self.notebook = notebook
        self.nodes: list[Node] = []
        self.depth: Size = 0
        self.surely_fits = False
        """Whether all of the record so far surely fits its schemas. Once false, it stays so."""
        self.key: str | None = None
        """Of the nearest entry of a map."""
        self.holder: dict[str, Any] = {}
        """The object whose member `refined_field` is at work on."""

    def describe(self, at: bytes, fields: dict[str, Any], rule: Rule, node: Node) -> None:
        members: dict[str, Rule] = rule.members
        self._descend()
        self.notebook.count_object(rule)
        required: Size = 0
        for key, value in fields.items():
            field: Rule = members.get(key) or rule.member(key)
            field.count(value, rule)
            required += field.is_required
            if self.surely_fits:
                self.surely_fits = field.surely_takes(value)
            kind = type(value)
            if (kind is str and field.plain_text) or (kind is int and field.plain_integer):
                node.add(field.predicate, value)
            elif value is None:
                continue
            elif not field.is_plain:
                # An array may hold objects with such fields, and then more references.
                outer, self.holder = self.holder, fields
                self.refined_field(at, value, field, node)
                self.holder = outer
            elif kind is bool and field.plain_integer:
                node.add(field.predicate, TRUE if value else FALSE)
            elif kind is dict or kind is list:
                self.values(at + field.step, value, field, node)
            else:
                node.add(field.predicate, self.scalar(value, field))
        if required < rule.required_members:
            self.surely_fits = False
        if rule.may_repeat:
            self.drop_repeats(node)
        self.depth -= 1

    def _descend(self) -> None:
        """Compiled code has no limit on recursion, and a plugin can put a record inside itself."""
        self.depth += 1
        if self.depth > _DEEPEST:
            raise RecordError("RECORD_TOO_DEEP", "a node made the record nest too deep")

    def drop_repeats(self, node: Node) -> None:
        distinct = dict.fromkeys(node.pairs())
        if len(distinct) < node.size():
            self.notebook.repeats += node.size() - len(distinct)
            node.clear()
            node.add_all(distinct)

    def values(self, at: bytes, value: Any, rule: Rule, node: Node) -> None:
        """The rule's predicate, once for each of the value's terms."""
        if type(value) is list:
            if value:
                self._array(at, value, rule, node)
        elif rule.is_map and type(value) is dict:
            self._entries(at, value, rule, rule, node)
        else:
            term = self._term(at, value, rule, node)
            if term is not None:
                node.add(rule.predicate, term)

    def open(self, at: bytes) -> Node:
        """Nodes are written in the order in which they are opened."""
        node: Node = _node_at(at)
        self.nodes.append(node)
        return node

    def _term(self, at: bytes, value: Any, rule: Rule, parent: Node) -> Term | None:
        kind = type(value)
        if kind is not dict and kind is not list:
            return None if value is None or value in rule.no_values else self.scalar(value, rule)
        if not value:
            return None
        if kind is list:
            coordinates = scalars.coordinates(value)
            return coordinates or self._sequence(at, self._items(at, value, rule, parent))
        if rule.is_map:
            entries: Node = _node_at(at)
            self._entries(at, value, rule, rule.entry(), entries)
            self.nodes.append(entries)
            return entries.subject
        if rule.stubs or not rule.plain_object:
            return self.refined_object(at, value, rule, parent)
        node: Node = self.open(at)
        self.describe(node.subject, value, rule, node)
        return node.subject

    def _items(self, at: bytes, items: list[Any], rule: Rule, parent: Node) -> list[Term | None]:
        item: Rule = rule.item()
        found: list[Term | None] = []
        self._descend()
        names: list[bytes] | None = None if rule.item_key is None else self.item_names(items, rule)
        position: Size
        for position, value in enumerate(items):
            if self.surely_fits:
                self.surely_fits = item.surely_takes(value)
            kind = type(value)
            if kind is dict or kind is list:
                step = _FIRST_STEPS[position] if position < 256 else b"/%d" % position
                if names is not None and names[position]:
                    step = names[position]
                found.append(self._term(at + step, value, item, parent))
            elif (kind is str and item.plain_text) or value is None:
                found.append(value)
            elif value in item.no_values:
                found.append(None)
            else:
                found.append(self.scalar(value, item))
        self.depth -= 1
        return found

    def _array(self, at: bytes, items: list[Any], rule: Rule, node: Node) -> None:
        kind = type(items[0])
        coordinates = scalars.coordinates(items) if kind is list else None
        if coordinates is not None:
            node.add(rule.predicate, coordinates)
            return
        ordered = rule.ordered
        are_different: bool = False
        if ordered is None:
            # A plain object's IRI ends with its position, unless it is so long that it is hashed.
            are_plain: bool = kind is dict and rule.has_plain_items() and _are_objects(items)
            ordered = not are_plain or (len(at) > _SURELY_SHORT and _is_too_long(at, items))
            are_different = not ordered
        found: list[Any] = self._items(at, items, rule, node)
        if are_different:
            for term in found:
                if term is not None:
                    node.add(rule.predicate, term)
            return
        distinct: dict[Any, None] = dict.fromkeys(found)
        distinct.pop(None, None)
        for term in distinct:
            node.add(rule.predicate, term)
        if ordered and distinct:
            node.add(rule.seq, self._sequence(at, found))
        if len(distinct) < len(found):
            repeats: Size = len(found) - found.count(None) - len(distinct)
            self.notebook.repeats += repeats
            if repeats and not ordered:
                self.warn(rule.notes[ARRAY_REPEATS], items, repeats)

    def _sequence(self, at: bytes, found: list[Term | None]) -> bytes:
        members: Node = self.open(at)
        position: Size
        for position, term in enumerate(found):
            if term is not None:
                members.add(member_at(position), term)
        return members.subject

    def _entries(
        self, at: bytes, members: dict[str, Any], rule: Rule, field: Rule, holder: Node
    ) -> None:
        """`field` has the predicates that lead to them."""
        entry: Rule = rule.entry()
        # Only texts with a language can repeat.
        found: Node = holder if entry.language is None else new_node(holder.subject)
        outer_key = self.key
        self._descend()
        for key, value in members.items():
            self.key = key
            texts = None if entry.language is None else self.tagged_by_key(value, entry)
            inside: bytes = at + b"/" + escape_name(key).encode()
            if texts is not None:
                found.add_all([(field.predicate, text) for text in texts if text is not None])
                if type(value) is list and any(texts) and entry.ordered is not False:
                    found.add(field.seq, self._sequence(inside, texts))
                continue
            node: Node = self.open(inside)
            node.add(_KEY, key)
            found.add(field.predicate, node.subject)
            if rule.key_link is not None:
                self.link_key(key, rule.key_link, node)
            if not _lies_in_its_entry(value, entry):
                self.values(node.subject + b"/~value", value, entry, node)
                continue
            if entry.node_type:
                node.add(TYPE, entry.node_type.encode())
            self.describe(node.subject, value, entry, node)
        self.key = outer_key
        self.depth -= 1
        if found is not holder:
            self.drop_repeats(found)
            holder.add_all(found.pairs())

    def warn(self, note: Note, value: Any, count: Size) -> None:
        raise NotImplementedError

    def scalar(self, value: Any, rule: Rule) -> Term:
        raise NotImplementedError

    def item_names(self, items: list[Any], rule: Rule) -> list[bytes]:
        raise NotImplementedError

    def tagged_by_key(self, value: Any, entry: Rule) -> list[Term | None] | None:
        raise NotImplementedError

    def link_key(self, key: str, key_link: TextLink, node: Node) -> None:
        raise NotImplementedError

    def refined_field(self, at: bytes, value: Any, rule: Rule, holder: Node) -> None:
        raise NotImplementedError

    def refined_object(self, at: bytes, fields: dict[str, Any], rule: Rule, parent: Node) -> bytes:
        raise NotImplementedError


def _node_at(at: bytes) -> Node:
    if len(at) > _LONGEST:
        anchor, _, path = at.decode().partition("#")
        at = f"{anchor}#{shorten(path)}".encode()
    return new_node(at)


def member_at(position: Size) -> bytes:
    """`rdf:_1` is at 0."""
    return _FIRST_MEMBERS[position] if position < 256 else b"%b%d" % (_MEMBER, position + 1)


def _is_too_long(at: bytes, items: list[Any]) -> bool:
    last = max([position for position, item in enumerate(items) if item], default=0)
    return len(b"%b/%d" % (at.partition(b"#")[2], last)) > LONGEST_TAIL


def _are_objects(items: list[Any]) -> bool:
    for item in items:
        if type(item) is not dict:
            return False
    return True


def _lies_in_its_entry(value: Any, entry: Rule) -> bool:
    """Whether a map's value is a plain object, whose fields the entry's own node can have."""
    if type(value) is not dict or entry.is_map or entry.entity or entry.href:
        return False
    for stub in entry.stubs:
        if stub.key in value:
            return False
    return True
