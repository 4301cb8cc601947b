"""The walk, with what links and refinements make of an object."""

from typing import Any

from squashage.engine import scalars
from squashage.engine.codes import NOT_AN_ENTITY
from squashage.engine.notebook import Notebook
from squashage.engine.single_values import SingleValues
from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.index import AMBIGUOUS
from squashage.linking import outcomes
from squashage.linking.href import HrefReconciler
from squashage.linking.keys import field_mark
from squashage.linking.resolver import Link, MintedStub
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.record import own_url
from squashage.model.tally import Note
from squashage.model.values import is_number, key_text, text_of
from squashage.operations.effects import KEY, EntityRule, SkolemRule
from squashage.plan.plan import Plan
from squashage.plan.rule import UNDESCRIBED, Rule, Stub
from squashage.rdf.iris import escape_name, escape_subject, without_dot_segments
from squashage.rdf.namespaces import RDF, SKOS, SQUASHAGE
from squashage.rdf.node import Node, new_node
from squashage.rdf.triples import LABEL, TYPE, Pair, Term, is_tagged, node_of

_VALUE = f"{RDF}value".encode()
_OF_THE_ENTRY = (KEY,)
_BROADER = f"{SKOS}broader".encode()
_DETAIL, _PROPERTY, _TARGET = (
    f"{SQUASHAGE}{name}".encode() for name in ("linkDetail", "property", "target")
)


class Objects(SingleValues):
    """Makes an object an entity, a branch of a tree or a link, where its rule says so."""

    def __init__(self, plan: Plan, notebook: Notebook) -> None:
        super().__init__(notebook)
        self.plan = plan

    def _tree(
        self,
        at: bytes,
        value: Any,
        rule: Rule,
        tree: EntityRule,
        parent: bytes | None,
        field: tuple[str, Node, list[Term | None]],
    ) -> None:
        """Each node is an entity. `field` is its predicate, its holder, and its leaves."""
        self._descend()
        if type(value) is list:
            for position, item in enumerate(value):
                self._tree(b"%b/%d" % (at, position), item, rule.item(), tree, parent, field)
        elif not says_nothing(value):
            subject = self._branch(value, rule, tree, parent) if type(value) is dict else None
            children = value.get(tree.children) if subject else None
            if subject is None:
                self.warn(rule.notes[NOT_AN_ENTITY], value, 1)
                self.notebook.notes.append(Note(UNDESCRIBED, predicate=field[0]))
                field[2].append(self._term(at, value, rule, field[1]))
            elif says_nothing(children):
                field[2].append(subject)
            else:
                inner: Rule = rule.member(tree.children or "")
                self._tree(at + inner.step, children, inner, tree, subject, field)
        self.depth -= 1

    def _branch(
        self, fields: dict[str, Any], rule: Rule, tree: EntityRule, parent: bytes | None
    ) -> bytes | None:
        pairs: list[Pair] = [(TYPE, tree.iri.encode())]
        if parent is not None:
            pairs.append((_BROADER, parent))
        own = {key: value for key, value in fields.items() if key != tree.children}
        return self._entity(own, rule, tree, pairs)

    def _describe_shared(self, at: bytes, fields: dict[str, Any], rule: Rule, node: Node) -> None:
        own, self.nodes = self.nodes, self._shared
        self._shared.append(node)
        self.describe(at, fields, rule, node)
        self.nodes = own

    def _skolem(self, at: bytes, value: Any, rule: Rule, skolem: SkolemRule) -> bytes:
        subject = at + (b"" if at.endswith(b"#") else b":") + skolem.fragment.encode()
        node: Node = node_of(subject, [(TYPE, skolem.iri.encode())])
        fields = scalars.skolem_fields(value, skolem)
        if not fields:
            self.values(at + rule.step, value, rule.entry(), node)
        for key, _ in skolem.properties:
            self.notebook.notes.append(Note(UNDESCRIBED, predicate=rule.member(key).iri))
        self._describe_shared(at + rule.step, fields, rule, node)
        return subject

    def refined_object(self, at: bytes, fields: dict[str, Any], rule: Rule, parent: Node) -> bytes:
        stub: Stub
        for stub in rule.stubs:
            reference = fields.get(stub.key)
            if (
                reference is not None
                and type(reference) is not dict
                and type(reference) is not list
            ):
                return self._stub(at, fields, rule, stub, parent)
        target = None if rule.href is None else self._href(fields, rule, rule.href)
        return target or self._object(at, fields, rule)

    def _object(self, at: bytes, fields: dict[str, Any], rule: Rule) -> bytes:
        pairs: list[Pair] = []
        if rule.conversion is not None:
            self.warn(rule.notes[rule.conversion.warning], fields, 1)
        if rule.node_type is not None:
            pairs.append((TYPE, rule.node_type.encode()))
        if rule.entity is not None:
            pairs.append((TYPE, rule.entity.iri.encode()))
            paired: frozenset[str] = rule.entity.pairing
            own = {key: fields[key] for key in fields if key not in paired} if paired else fields
            subject = self._entity(own, rule, rule.entity, pairs)
            if subject is not None and paired:
                pairing: Node = self.open(at)
                pairing.add(_VALUE, subject)
                self.describe(
                    pairing.subject, {k: fields[k] for k in fields if k in paired}, rule, pairing
                )
                return pairing.subject
            if subject is not None:
                return subject
            self.warn(rule.notes[NOT_AN_ENTITY], fields, 1)
            if rule.entity.label:
                self._note_pointer(rule.entity.label_place, False)
        node: Node = self.open(at)
        if pairs:
            node.add_all(pairs)
        self.describe(node.subject, fields, rule, node)
        if rule.node_type and rule.entity:
            self.drop_repeats(node)
        return node.subject

    def _entity(
        self, fields: dict[str, Any], rule: Rule, entity: EntityRule, pairs: list[Pair]
    ) -> bytes | None:
        keys = [key_text(self._at(fields, steps)) or "" for steps in entity.keys]
        if not all(keys):
            return None
        tail = escape_subject(keys[0]) if len(keys) == 1 else "/".join(map(escape_name, keys))
        node: Node = node_of(without_dot_segments(entity.prefix + tail).encode(), pairs)
        if entity.label:
            label = self._at(fields, entity.label)
            is_text = is_number(label) or (type(label) is str and label != "")
            if is_text:
                node.add(LABEL, text_of(label))
        self._describe_shared(self._anchor(entity.name, fields), fields, rule, node)
        if entity.label:
            is_tagged_text = _tag_label(rule.member(entity.label[0]), node)
            self._note_pointer(entity.label_place, is_text or is_tagged_text)
            self.drop_repeats(node)
        return node.subject

    def _at(self, fields: dict[str, Any], steps: Steps) -> Any:
        return self.key if steps == _OF_THE_ENTRY else pointers.resolve(fields, steps)

    def _anchor(self, class_name: str, fields: dict[str, Any]) -> bytes:
        """Several records speak of this subject, so its nested nodes go by its content."""
        digest = content_digest(class_name, fields)
        return f"{hashed_subject(self.plan.vocabulary.instances, digest)}#".encode()

    def _stub(
        self, at: bytes, fields: dict[str, Any], rule: Rule, stub: Stub, parent: Node
    ) -> bytes:
        reference = fields[stub.key]
        link: Link = self._resolve(stub.resolver, reference, fields)
        if link.collapse is None:
            # The object stays, and its own rule for the key resolves or counts the reference.
            self.notebook.notes.append(rule.notes[outcomes.STUB_KEPT])
            return self._object(at, fields, rule)
        self._count(link, reference, rule)
        if link.bare_stub == fields:
            return link.term
        minted: MintedStub | None = link.minted_stub
        if minted is not None and minted.rule is rule and minted.fields == fields:
            self._shared.append(minted.node)
            # As if it were described again, or the counts would depend on the workers.
            self.notebook.count_object(rule)
            for key, value in minted.said.items():
                rule.member(key).count(value, rule)
        elif self._collapse(fields, rule, stub.key, link):
            field: Rule = rule.member(stub.key)
            self.notebook.notes.append(field.notes[outcomes.STUB_KEPT])
            node: Node = self.open(at)
            node.add(_PROPERTY, rule.predicate)
            node.add(_TARGET, link.term)
            node.add(field.predicate, link.term)
            rest = {key: value for key, value in fields.items() if key != stub.key}
            self.describe(node.subject, rest, rule, node)
            parent.add(_DETAIL, node.subject)
        return link.term

    def _collapse(self, fields: dict[str, Any], rule: Rule, own_key: str, link: Link) -> bool:
        """Gives a minted target the stub's listed fields. True if the stub says more than those."""
        listed: dict[str, Any] = {}
        says_more: bool = False
        is_bare: bool = True
        for key, value in fields.items():
            # Python takes 1 for `true` and for 1.0, so a stub with a number is always checked.
            is_bare = is_bare and (value is None or type(value) is str)
            if key == own_key or says_nothing(value):
                continue
            is_listed = link.collapse is not None and key in link.collapse
            if is_listed and (link.fields is None or link.fields.get(key) == field_mark(value)):
                listed[key] = value
            else:
                is_bare, says_more = False, says_more or not rule.member(key).dropped
        if link.fields is None:
            node: Node = new_node(link.term)
            self._describe_shared(
                self._anchor(f"<{link.term.decode()}>", listed), listed, rule, node
            )
            if is_bare and all([rule.member(key).plain_text for key in listed]):
                link.minted_stub = MintedStub(rule, fields, listed, node)
        elif is_bare:
            link.bare_stub = fields
        return says_more

    def _href(self, fields: dict[str, Any], rule: Rule, engine: HrefReconciler) -> bytes | None:
        keys = [key for key in fields if rule.member(key).iri == engine.href_predicate]
        href = fields[keys[0]] if keys else None
        if type(href) is not str:
            self.notebook.notes.append(rule.notes[outcomes.UNMATCHED])
            return None
        target = engine.find(self.plan.targets.index, href, own_url(self._record.data))
        if target is None or target is AMBIGUOUS:
            self.warn(rule.notes[outcomes.AMBIGUOUS if target else outcomes.DANGLING], href, 1)
            return None
        self.notebook.notes.append(rule.resolved(target.class_name))
        for key, value in fields.items():
            if key != keys[0] and not says_nothing(value):
                self.warn(rule.member(key).notes[outcomes.FIELDS_DISCARDED], value, 1)
        return target.subject


def _tag_label(field: Rule, node: Node) -> bool:
    """If the field of an entity's label gave texts with tags, those are its labels."""
    pairs: list[Pair] = node.pairs()
    texts = [term for said, term in pairs if said == field.predicate and is_tagged(term)]
    if texts:
        node.clear()
        node.add_all([pair for pair in pairs if pair[0] != LABEL or is_tagged(pair[1])])
        node.add_all([(LABEL, text) for text in texts])
    return bool(texts)


def says_nothing(value: Any) -> bool:
    return value is None or ((type(value) is dict or type(value) is list) and not value)
