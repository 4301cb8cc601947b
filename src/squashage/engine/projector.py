"""Projecting one record: the walk, with what links and refinements add to it."""

from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from squashage.engine import scalars
from squashage.engine.walk import Walk
from squashage.identity import index
from squashage.identity.content import content_digest, hashed_subject
from squashage.linking import outcomes
from squashage.linking.href import HrefReconciler
from squashage.linking.reference import Link, Resolver, Surroundings, field_mark
from squashage.model import pointers
from squashage.model.pointers import ABSENT
from squashage.model.record import Record, own_url
from squashage.model.tally import Note
from squashage.model.values import excerpt, is_number, key_text, text_of
from squashage.plan.marks import EntityRule, SkolemRule
from squashage.plan.plan import ClassPlan, Plan
from squashage.plan.rules import UNDESCRIBED, WITH_DOTS, Rule, Stub
from squashage.rdf import temporal, terms
from squashage.rdf.iris import absolute, escape_name, escape_subject, has_dot_segment
from squashage.rdf.namespaces import SQUASHAGE
from squashage.rdf.terms import Node, quote

NOT_A_DATE = "DATE_INVALID"
NOT_AN_IRI = "IRI_NOT_PROMOTED"
ALSO_TYPED = "CLASS_LISTED"
"""A record lists a class beside its own, which is the note's detail."""
POINTER_FOUND, POINTER_MISSED = "POINTER_FOUND", "POINTER_MISSED"
"""Of the pointer whose place is the note's path. One that only ever misses gets a warning."""
_DETAIL, _PROPERTY, _TARGET = (f"<{SQUASHAGE}{n}> " for n in ("linkDetail", "property", "target"))


class Projector(Walk):
    record: Record
    subject: str

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self._plan = plan
        self.shared: list[Node] = []
        """Triples that other records may give too, and that are checked across the run."""
        self.examples: dict[str, str] = {}

    def reset(self) -> None:
        """Before each batch."""
        self.nodes, self.shared, self.notes, self.examples, self.repeats = [], [], [], {}, 0

    def project(self, record: Record, of: ClassPlan, root: Node, anchor: str) -> None:
        """`anchor` is the IRI that the record's nested nodes are fragments of."""
        self.record, self.subject = record, root[0]
        pairs, data = root[1], record.data
        pairs += of.type_pairs
        if self._plan.class_lists is not None:
            self._add_types(self._plan.class_lists.listed_classes(record), of, pairs)
        for predicate, template in of.additions:
            pairs += [f"<{predicate}> {quote(text)}" for text in template.texts(data)]
            self.notes.append(Note(UNDESCRIBED, predicate=predicate))
        self.describe(f"<{anchor}#", data, of.rule, root)
        if of.provenance:
            source = pointers.resolve(data, of.provenance[1])
            if type(source) is str and source:
                iri = absolute(source, own_url(data))
                pairs.append(f"<{of.provenance[0]}> {f'<{iri}>' if iri else quote(source)}")
        if of.prose:
            self._link_mentions(of, root)
        if of.provenance or of.prose:
            self.drop_repeats(pairs)

    def _add_types(self, listed: list[str], of: ClassPlan, pairs: list[str]) -> None:
        for name in listed:
            other = self._plan.classes[name]
            own_type = [f"{terms.TYPE}<{self._plan.vocabulary.class_iri(name)}>"]
            if name != of.name:
                pairs += [
                    p for p in (other.type_pairs if other.is_known else own_type) if p not in pairs
                ]
                self.notes.append(Note(ALSO_TYPED, of.name, detail=name))

    def _resolve(self, resolver: Resolver, value: Any, holder: dict[str, Any]) -> Link:
        if resolver.needs_surroundings:
            for place, steps in resolver.type_fields.items():
                self._note_pointer(place, found=pointers.resolve(holder, steps) is not ABSENT)
            return resolver.resolve_in(value, Surroundings(holder, self.record.file, self.subject))
        return resolver.resolve(value)

    def _note_pointer(self, place: str, *, found: bool) -> None:
        self.notes.append(Note(POINTER_FOUND if found else POINTER_MISSED, path=place))

    def warn(self, note: Note, value: Any, count: int = 1) -> None:
        self.notes += [note] * count
        if note.code not in self.examples:
            self.examples[note.code] = f"{self.record.place}, {note.path}: {excerpt(value)}"

    def scalar(self, value: Any, rule: Rule) -> str:
        if rule.resolver is not None:
            link = self._resolve(rule.resolver, value, self.holder)
            self._count(link, value, rule)
            if link.term:
                return link.term
        return self._unlinked(value, rule)

    def _count(self, link: Link, value: Any, rule: Rule) -> None:
        if link.code == outcomes.RESOLVED:
            self.notes.append(rule.resolved[link.target_class])
        else:
            self.warn(rule.notes[link.code], value)
            self._check_dots(link.term, rule)

    def _check_dots(self, iri: str, rule: Rule) -> None:
        if has_dot_segment(iri):
            self.warn(rule.notes[WITH_DOTS], iri.strip("<>"))

    def _unlinked(self, value: Any, rule: Rule) -> str:
        if rule.term_class is not None:
            term = scalars.vocabulary_term(rule.term_class, value)
            label = terms.LABEL + quote(text_of(value))
            self.shared.append((term, [f"{terms.TYPE}<{rule.term_class.iri}>", label]))
            return term
        if type(value) is not str:
            if (
                "number" not in rule.view.types
                and type(value) is Decimal
                and value == value.to_integral()
            ):
                # JSON Schema counts 1.0 as an integer, and the graph keeps its point.
                self.notes.append(rule.notes[UNDESCRIBED])
            return terms.literal(value)
        if rule.promoted:
            if iri := absolute(value, own_url(self.record.data)):
                self._check_dots(iri, rule)
                return f"<{iri}>"
            self.warn(rule.notes[NOT_AN_IRI], value)
        elif rule.formats:
            found = temporal.format_of(value)
            if found not in rule.formats:
                self.warn(rule.notes[UNDESCRIBED if found else NOT_A_DATE], value)
            if found:
                return scalars.dated(value, found)
        return quote(value)

    def refined_field(self, at: str, value: Any, rule: Rule, node: Node) -> None:
        if rule.dropped or _is_empty(value):
            return
        subject, pairs = node
        if rule.unexpected is not None:
            self.warn(rule.unexpected, value)
        if rule.run_wide:
            pairs = []
            self.shared.append((subject, pairs))
        first = len(pairs)
        if rule.skolem is not None:
            pairs.append(rule.predicate + self._skolem(at, value, rule, rule.skolem))
        else:
            self.values(at + rule.step, value, rule, pairs)
        if rule.inverse is not None:
            edges = [pair for pair in pairs[first:] if pair.startswith(rule.predicate + "<")]
            back = [f"<{rule.inverse}> {subject}"]
            self.shared += [(edge[len(rule.predicate) :], back) for edge in edges]
        for predicate in rule.also:
            for item in value if type(value) is list else (value,):
                if item is not None and type(item) not in (dict, list):
                    node[1].append(predicate + quote(text_of(item)))

    def _describe_shared(self, at: str, fields: dict[str, Any], rule: Rule, node: Node) -> None:
        own, self.nodes = self.nodes, self.shared
        try:
            self.shared.append(node)
            self.describe(at, fields, rule, node)
        finally:
            self.nodes = own

    def _skolem(self, at: str, value: Any, rule: Rule, skolem: SkolemRule) -> str:
        subject = f"{at}{'' if at.endswith('#') else ':'}{skolem.fragment}>"
        node = (subject, [f"{terms.TYPE}<{skolem.iri}>"])
        if type(value) is dict:
            cast = {k: scalars.cast(value[k], kind) for k, kind in skolem.properties if k in value}
            fields = value | cast
        else:
            fields = {name: scalars.cast(value, kind) for name, kind in skolem.properties}
        if not fields:
            self.values(at + rule.step, value, rule.entry, node[1])
        self.notes += [
            Note(UNDESCRIBED, predicate=rule.members[k].iri) for k, _ in skolem.properties
        ]
        self._describe_shared(at + rule.step, fields, rule, node)
        return subject

    def refined_object(self, at: str, fields: dict[str, Any], rule: Rule, parent: list[str]) -> str:
        for stub in rule.stubs:
            if fields.get(stub.key) is not None and type(fields[stub.key]) not in (dict, list):
                return self._stub(at, fields, rule, stub, parent)
        if rule.href is not None and (target := self._href(fields, rule, rule.href)):
            return target
        return self._object(at, fields, rule, [])

    def _object(self, at: str, fields: dict[str, Any], rule: Rule, pairs: list[str]) -> str:
        if rule.node_type is not None:
            pairs.append(f"{terms.TYPE}<{rule.node_type}>")
        if rule.entity is not None:
            pairs.append(f"{terms.TYPE}<{rule.entity.iri}>")
            if subject := self._entity(fields, rule, rule.entity, pairs):
                return subject
        at, node = self.open(at, pairs)
        self.describe(at, fields, rule, node)
        if rule.node_type and rule.entity:
            self.drop_repeats(pairs)
        return node[0]

    def _entity(
        self, fields: dict[str, Any], rule: Rule, entity: EntityRule, pairs: list[str]
    ) -> str | None:
        keys = [key_text(pointers.resolve(fields, steps)) or "" for steps in entity.keys]
        if not all(keys):
            return None
        tail = escape_subject(keys[0]) if len(keys) == 1 else "/".join(map(escape_name, keys))
        subject = f"<{entity.prefix}{tail}>"
        self._check_dots(subject, rule)
        if entity.label:
            label = pointers.resolve(fields, entity.label)
            is_text = is_number(label) or (type(label) is str and label != "")
            self._note_pointer(entity.label_place, found=is_text)
            if is_text:
                pairs.append(terms.LABEL + quote(text_of(label)))
        self._describe_shared(self._anchor(entity.name, fields), fields, rule, (subject, pairs))
        return subject

    def _anchor(self, class_name: str, fields: dict[str, Any]) -> str:
        """Several records speak of this subject, so its nested nodes go by its content."""
        digest = content_digest(class_name, fields)
        return f"<{hashed_subject(self._plan.vocabulary.instances, digest)}#"

    def _stub(
        self, at: str, fields: dict[str, Any], rule: Rule, stub: Stub, parent: list[str]
    ) -> str:
        reference = fields[stub.key]
        link = self._resolve(stub.resolver, reference, fields)
        if link.collapse is None:
            # The object stays, and its own rule for the key resolves or counts the reference.
            self.notes.append(rule.notes[outcomes.STUB_KEPT])
            return self._object(at, fields, rule, [])
        self._count(link, reference, rule)
        if link.minted is not None and link.minted[0] is rule and link.minted[1] == fields:
            self.shared.append(link.minted[2])
            return link.term
        rest = {key: value for key, value in fields.items() if key != stub.key}
        said = {k: v for k, v in rest.items() if v is not None and not _is_empty(v)}
        listed = {key: value for key, value in said.items() if key in link.collapse}
        if link.fields is not None:
            listed = {k: v for k, v in listed.items() if link.fields.get(k) == field_mark(v)}
        is_bare = len(listed) == len(said) and all(map(_compares_exactly, fields.values()))
        if link.fields is None:
            node: Node = (link.term, [])
            self._describe_shared(self._anchor(link.term, listed), listed, rule, node)
            if is_bare and all(rule.members[key].plain_text for key in listed):
                link.minted = rule, fields, node
        elif is_bare:
            link.stub = fields
        if any(key not in listed and not rule.members[key].dropped for key in said):
            field = rule.members[stub.key]
            self.notes.append(field.notes[outcomes.STUB_KEPT])
            about = [_PROPERTY + f"<{rule.iri}>", _TARGET + link.term, field.predicate + link.term]
            at, node = self.open(at, about)
            self.describe(at, rest, rule, node)
            parent.append(_DETAIL + node[0])
        return link.term

    def _href(self, fields: dict[str, Any], rule: Rule, engine: HrefReconciler) -> str | None:
        key = next((k for k in fields if rule.members[k].iri == engine.href_predicate), None)
        if key is None or type(fields[key]) is not str:
            self.notes.append(rule.notes[outcomes.UNMATCHED])
            return None
        target = engine.find(self._plan.targets.index, fields[key], own_url(self.record.data))
        if target is None or target is index.AMBIGUOUS:
            self.warn(rule.notes[outcomes.AMBIGUOUS if target else outcomes.DANGLING], fields[key])
            return None
        self.notes.append(rule.resolved[target.class_name])
        for other, value in fields.items():
            if other != key and value is not None and not _is_empty(value):
                self.warn(rule.members[other].notes[outcomes.FIELDS_DISCARDED], value)
        return f"<{target.subject}>"

    def _link_mentions(self, of: ClassPlan, root: Node) -> None:
        for engine in of.prose:
            linked = {root[0]}
            for key in engine.fields:
                note = Note(outcomes.RESOLVED, of.name, pointers.spell([key]), engine.predicate)
                for target in engine.mentions(self._plan.targets.index, self.record.data.get(key)):
                    if target is index.AMBIGUOUS:
                        self.warn(replace(note, code=outcomes.AMBIGUOUS), self.record.data[key])
                    elif (term := f"<{target.subject}>") not in linked:
                        linked.add(term)
                        root[1].append(f"<{engine.predicate}> {term}")
                        self.notes.append(replace(note, detail=target.class_name))


def _is_empty(value: Any) -> bool:
    return not value and type(value) in (dict, list)


def _compares_exactly(value: Any) -> bool:
    """Python takes 1 for `true` and for 1.0, so a stub with a number is always checked."""
    return value is None or type(value) is str
