"""Projecting one record: the walk, with what links and refinements add to it."""

from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from squashage.engine import scalars
from squashage.engine.notebook import Notebook
from squashage.engine.walk import Walk
from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.index import AMBIGUOUS
from squashage.linking import outcomes
from squashage.linking.href import HrefReconciler
from squashage.linking.keys import field_mark
from squashage.linking.resolver import Link, MintedStub, Resolver
from squashage.model import pointers
from squashage.model.pointers import ABSENT
from squashage.model.record import Failure, Record, own_url
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.model.values import excerpt, is_number, key_text, text_of
from squashage.plan.marks import EntityRule, SkolemRule
from squashage.plan.plan import ClassPlan, Plan
from squashage.plan.rule import UNDESCRIBED, WITH_DOTS, Rule, Stub
from squashage.rdf import temporal
from squashage.rdf.iris import absolute, escape_name, escape_subject, has_dot_segment
from squashage.rdf.namespaces import SQUASHAGE
from squashage.rdf.triples import LABEL, TYPE, Node, Pair, Term, literal

MISMATCH = "SCHEMA_MISMATCH"
NOT_A_DATE = "DATE_INVALID"
NOT_AN_IRI = "IRI_NOT_PROMOTED"
ALSO_TYPED = "CLASS_LISTED"
"""A record lists a class beside its own, which is the note's detail."""
POINTER_FOUND, POINTER_MISSED = "POINTER_FOUND", "POINTER_MISSED"
"""Of the pointer whose place is the note's path. One that only ever misses gets a warning."""
_DETAIL, _PROPERTY, _TARGET = (
    f"{SQUASHAGE}{name}".encode() for name in ("linkDetail", "property", "target")
)


class Triples:
    """What one record gives."""

    def __init__(self, nodes: list[Node], shared: list[Node]) -> None:
        self.nodes = nodes
        """The record's own node comes first."""
        self.shared = shared
        """What other records may say too, and is checked for repeats across the run."""


class Projector(Walk):
    """Projects the records of one batch."""

    def __init__(self, plan: Plan, notebook: Notebook) -> None:
        super().__init__(notebook)
        self.plan = plan
        self.refuses_mismatches: bool = plan.settings.config.ontology.on_mismatch == "quarantine"
        self._record = Record("", 0, None, "", None)
        self._subject = b""
        self._shared: list[Node] = []

    def check(self, record: Record, of: ClassPlan) -> Failure | None:
        """Notes each way in which a record does not fit its schema. The config may refuse it."""
        failure = None
        for mismatch in of.validator.mismatches(record.data) if of.validator else ():
            code = "SCHEMA_NEW_VALUE" if mismatch.only_observed else MISMATCH
            said = f"{mismatch.field or 'the record'}: {mismatch.message}"
            self.notebook.notes.append(Note(code, of.name, mismatch.field))
            self.notebook.examples.setdefault(code, f"{record.place}, {said}")
            if self.refuses_mismatches and failure is None and not mismatch.only_observed:
                message = f"it does not fit the schema of {of.name}, at {said}"
                failure = Failure("projection", MISMATCH, message)
        return failure

    def project(self, record: Record, of: ClassPlan, subject: bytes, anchor: bytes) -> Triples:
        """`anchor` is the IRI that the record's nested nodes are fragments of."""
        data = record.data
        pairs: list[Pair] = of.type_pairs.copy()
        root = (subject, pairs)
        self._record, self._subject, self.nodes, self._shared = record, subject, [root], []
        if self.plan.class_lists is not None:
            self._add_types(self.plan.class_lists.listed_classes(record), of, pairs)
        for predicate, template in of.additions:
            pairs += [(predicate.encode(), text) for text in template.texts(data)]
            self.notebook.notes.append(Note(UNDESCRIBED, predicate=predicate))
        self.describe(anchor + b"#", data, of.rule, root)
        if of.adds_to_the_root:
            self._add_source(of, pairs)
            self._link_mentions(of, pairs)
            self.drop_repeats(pairs)
        return Triples(self.nodes, self._shared)

    def _add_types(self, listed: list[str], of: ClassPlan, pairs: list[Pair]) -> None:
        for name in listed:
            other = self.plan.classes[name]
            own_type: list[Pair] = [(TYPE, self.plan.vocabulary.class_iri(name).encode())]
            if name != of.name:
                types = other.type_pairs if other.is_known else own_type
                pairs += [pair for pair in types if pair not in pairs]
                self.notebook.notes.append(Note(ALSO_TYPED, of.name, detail=name))

    def _add_source(self, of: ClassPlan, pairs: list[Pair]) -> None:
        if of.provenance is not None:
            predicate, steps = of.provenance
            source = pointers.resolve(self._record.data, steps)
            if type(source) is str and source:
                iri = absolute(source, own_url(self._record.data))
                pairs.append((predicate.encode(), iri.encode() if iri else source))

    def warn(self, note: Note, value: Any, count: Size) -> None:
        self.notebook.notes += [note] * count
        if note.code not in self.notebook.examples:
            example = f"{self._record.place}, {note.path}: {excerpt(value)}"
            self.notebook.examples[note.code] = example

    def _note_pointer(self, place: str, is_found: bool) -> None:
        self.notebook.notes.append(Note(POINTER_FOUND if is_found else POINTER_MISSED, path=place))

    def _check_dots(self, iri: str, rule: Rule) -> None:
        if has_dot_segment(iri):
            self.warn(rule.notes[WITH_DOTS], iri, 1)

    def _resolve(self, resolver: Resolver, value: Any, holder: dict[str, Any]) -> Link:
        for place, steps in resolver.type_fields:
            self._note_pointer(place, pointers.resolve(holder, steps) is not ABSENT)
        return resolver.resolve(value, holder, self._record, self._subject)

    def _count(self, link: Link, value: Any, rule: Rule) -> None:
        if link.target_class:
            self.notebook.notes.append(rule.resolved[link.target_class])
            return
        self.warn(rule.notes[link.code], value, 1)
        if link.has_dots:
            self._check_dots(link.term.decode(), rule)

    def scalar(self, value: Any, rule: Rule) -> Term:
        if rule.resolver is not None:
            link: Link = self._resolve(rule.resolver, value, self.holder)
            self._count(link, value, rule)
            if link.term:
                return link.term
        if rule.term_class is not None:
            term = scalars.vocabulary_term(rule.term_class, value).encode()
            self._shared.append(
                (term, [(TYPE, rule.term_class.iri.encode()), (LABEL, text_of(value))])
            )
            return term
        if type(value) is str:
            return self._string(value, rule)
        if type(value) is Decimal and not rule.takes_fractions and value == value.to_integral():
            # JSON Schema counts 1.0 as an integer, and the graph keeps its point.
            self.notebook.notes.append(rule.notes[UNDESCRIBED])
        return literal(value)

    def _string(self, value: str, rule: Rule) -> Term:
        if rule.promoted:
            iri = absolute(value, own_url(self._record.data))
            if iri:
                self._check_dots(iri, rule)
                return iri.encode()
            self.warn(rule.notes[NOT_AN_IRI], value, 1)
        elif rule.formats:
            found = temporal.format_of(value)
            if found not in rule.formats:
                self.warn(rule.notes[UNDESCRIBED if found else NOT_A_DATE], value, 1)
            if found:
                return f'"{value}"', scalars.DATATYPES[found]
        return value

    def refined_field(self, at: bytes, value: Any, rule: Rule, node: Node) -> None:
        if rule.dropped or _says_nothing(value):
            return
        pairs: list[Pair] = node[1]
        if rule.unexpected is not None:
            self.warn(rule.unexpected, value, 1)
        if rule.run_wide:
            pairs = []
            self._shared.append((node[0], pairs))
        first: Size = len(pairs)
        if rule.skolem is not None:
            pairs.append((rule.predicate, self._skolem(at, value, rule, rule.skolem)))
        else:
            self.values(at + rule.step, value, rule, pairs)
        if rule.inverse is not None:
            back: list[Pair] = [(rule.inverse.encode(), node[0])]
            for predicate, term in pairs[first:]:
                if predicate == rule.predicate and type(term) is bytes:
                    self._shared.append((term, back))
        for predicate in rule.also:
            self._add_texts(predicate, value, node[1])

    def _add_texts(self, predicate: bytes, value: Any, pairs: list[Pair]) -> None:
        if type(value) is str:
            pairs.append((predicate, value))
            return
        for item in value if type(value) is list else (value,):
            if item is not None and type(item) not in (dict, list):
                pairs.append((predicate, text_of(item)))

    def _describe_shared(self, at: bytes, fields: dict[str, Any], rule: Rule, node: Node) -> None:
        own, self.nodes = self.nodes, self._shared
        self._shared.append(node)
        self.describe(at, fields, rule, node)
        self.nodes = own

    def _skolem(self, at: bytes, value: Any, rule: Rule, skolem: SkolemRule) -> bytes:
        subject = at + (b"" if at.endswith(b"#") else b":") + skolem.fragment.encode()
        node: Node = (subject, [(TYPE, skolem.iri.encode())])
        fields = scalars.skolem_fields(value, skolem)
        if not fields:
            self.values(at + rule.step, value, rule.entry(), node[1])
        for key, _ in skolem.properties:
            self.notebook.notes.append(Note(UNDESCRIBED, predicate=rule.member(key).iri))
        self._describe_shared(at + rule.step, fields, rule, node)
        return subject

    def refined_object(
        self, at: bytes, fields: dict[str, Any], rule: Rule, parent: list[Pair]
    ) -> bytes:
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
        if rule.node_type is not None:
            pairs.append((TYPE, rule.node_type.encode()))
        if rule.entity is not None:
            pairs.append((TYPE, rule.entity.iri.encode()))
            subject = self._entity(fields, rule, rule.entity, pairs)
            if subject is not None:
                return subject
        node: Node = self.open(at, pairs)
        self.describe(node[0], fields, rule, node)
        if rule.node_type and rule.entity:
            self.drop_repeats(pairs)
        return node[0]

    def _entity(
        self, fields: dict[str, Any], rule: Rule, entity: EntityRule, pairs: list[Pair]
    ) -> bytes | None:
        keys = [key_text(pointers.resolve(fields, steps)) or "" for steps in entity.keys]
        if not all(keys):
            return None
        tail = escape_subject(keys[0]) if len(keys) == 1 else "/".join(map(escape_name, keys))
        self._check_dots(entity.prefix + tail, rule)
        subject = (entity.prefix + tail).encode()
        if entity.label:
            label = pointers.resolve(fields, entity.label)
            is_text = is_number(label) or (type(label) is str and label != "")
            self._note_pointer(entity.label_place, is_text)
            if is_text:
                pairs.append((LABEL, text_of(label)))
        self._describe_shared(self._anchor(entity.name, fields), fields, rule, (subject, pairs))
        return subject

    def _anchor(self, class_name: str, fields: dict[str, Any]) -> bytes:
        """Several records speak of this subject, so its nested nodes go by its content."""
        digest = content_digest(class_name, fields)
        return f"{hashed_subject(self.plan.vocabulary.instances, digest)}#".encode()

    def _stub(
        self, at: bytes, fields: dict[str, Any], rule: Rule, stub: Stub, parent: list[Pair]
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
        elif self._collapse(fields, rule, stub.key, link):
            field: Rule = rule.member(stub.key)
            self.notebook.notes.append(field.notes[outcomes.STUB_KEPT])
            about: list[Pair] = [(_PROPERTY, rule.predicate), (_TARGET, link.term)]
            node: Node = self.open(at, [*about, (field.predicate, link.term)])
            rest = {key: value for key, value in fields.items() if key != stub.key}
            self.describe(node[0], rest, rule, node)
            parent.append((_DETAIL, node[0]))
        return link.term

    def _collapse(self, fields: dict[str, Any], rule: Rule, own_key: str, link: Link) -> bool:
        """Gives a minted target the stub's listed fields. True if the stub says more than those."""
        listed: dict[str, Any] = {}
        says_more: bool = False
        is_bare: bool = True
        for key, value in fields.items():
            # Python takes 1 for `true` and for 1.0, so a stub with a number is always checked.
            is_bare = is_bare and (value is None or type(value) is str)
            if key == own_key or _says_nothing(value):
                continue
            is_listed = link.collapse is not None and key in link.collapse
            if is_listed and (link.fields is None or link.fields.get(key) == field_mark(value)):
                listed[key] = value
            else:
                is_bare, says_more = False, says_more or not rule.member(key).dropped
        if link.fields is None:
            node: Node = (link.term, [])
            self._describe_shared(
                self._anchor(f"<{link.term.decode()}>", listed), listed, rule, node
            )
            if is_bare and all([rule.member(key).plain_text for key in listed]):
                link.minted_stub = MintedStub(rule, fields, node)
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
        self.notebook.notes.append(rule.resolved[target.class_name])
        for key, value in fields.items():
            if key != keys[0] and not _says_nothing(value):
                self.warn(rule.member(key).notes[outcomes.FIELDS_DISCARDED], value, 1)
        return target.subject

    def _link_mentions(self, of: ClassPlan, pairs: list[Pair]) -> None:
        for engine in of.prose:
            linked = {self._subject}
            for key in engine.fields:
                note = Note(outcomes.RESOLVED, of.name, pointers.spell([key]), engine.predicate)
                prose = self._record.data.get(key)
                for target in engine.mentions(self.plan.targets.index, prose):
                    if target is AMBIGUOUS:
                        self.warn(replace(note, code=outcomes.AMBIGUOUS), prose, 1)
                    elif target.subject not in linked:
                        linked.add(target.subject)
                        pairs.append((engine.predicate.encode(), target.subject))
                        self.notebook.notes.append(replace(note, detail=target.class_name))


def _says_nothing(value: Any) -> bool:
    return value is None or ((type(value) is dict or type(value) is list) and not value)
