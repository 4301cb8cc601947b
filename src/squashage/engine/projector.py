"""Projecting one record: the walk, with what links and refinements add to it."""

from typing import Any

from msgspec.structs import replace

from squashage.engine import scalars
from squashage.engine.codes import ALSO_TYPED, MISMATCH, NOT_AN_ENTITY, NOT_AN_IRI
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
from squashage.model.record import Failure, Record, own_url
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.model.values import is_number, key_text, text_of
from squashage.operations.effects import KEY, EntityRule, SkolemRule, Statement
from squashage.plan.class_plan import ClassPlan
from squashage.plan.nested_labels import is_a_label, nested_labels
from squashage.plan.plan import Plan
from squashage.plan.rule import UNDESCRIBED, Rule, Stub
from squashage.rdf.iris import absolute, escape_name, escape_subject, without_dot_segments
from squashage.rdf.namespaces import RDF, SKOS, SQUASHAGE
from squashage.rdf.node import Node, new_node
from squashage.rdf.triples import LABEL, TYPE, Pair, Term, is_tagged, node_of

_VALUE = f"{RDF}value".encode()
_OF_THE_ENTRY = (KEY,)
_BROADER = f"{SKOS}broader".encode()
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


class Projector(SingleValues):
    """Projects the records of one batch."""

    def __init__(self, plan: Plan, notebook: Notebook) -> None:
        super().__init__(notebook)
        self.plan = plan
        self._lists_classes: bool = plan.class_lists is not None
        self.refuses_mismatches: bool = plan.settings.config.ontology.on_mismatch == "quarantine"

    def check(self, record: Record, of: ClassPlan) -> Failure | None:
        """Notes each way in which a record does not fit its schema. The config may refuse it."""
        validator, failure = of.validator, None
        if validator is None or validator.has_no_mismatch(record.data):
            return None
        for mismatch in validator.mismatches(record.data):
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
        root: Node = new_node(subject)
        pair: Pair
        for pair in of.type_pairs:
            root.add(pair[0], pair[1])
        self._record, self._subject, self.nodes, self._shared = record, subject, [root], []
        self.depth, self.key = 0, None
        if self._lists_classes:
            self._add_types(self.plan.listed_classes(record), of, root)
        for statement in of.statements:
            self._add(statement, of, root)
        self.describe(anchor + b"#", data, of.root(), root)
        if of.adds_to_the_root:
            for steps, _, predicate in of.nested_labels:
                for text in nested_labels(data, of.root(), steps):
                    root.add(predicate, text)
            self._add_source(of, root)
            self._link_mentions(of, root)
            self.drop_repeats(root)
        return Triples(self.nodes, self._shared)

    def _add(self, statement: Statement, of: ClassPlan, root: Node) -> None:
        predicate = statement.predicate
        for text, term in statement.terms(self._record.data):
            if term is None:
                self.warn(Note(statement.warning, of.name, statement.place, predicate), text, 1)
            # A text that is not of its datatype stays a text. One that is no IRI says nothing.
            if term is not None or statement.datatype:
                root.add(predicate.encode(), text if term is None else term)

    def _add_types(self, listed: list[str], of: ClassPlan, root: Node) -> None:
        for name in listed:
            other = self.plan.classes[name]
            own_type: list[Pair] = [(TYPE, self.plan.vocabulary.class_iri(name).encode())]
            if name != of.name:
                types, given = other.type_pairs if other.is_known else own_type, root.pairs()
                root.add_all([pair for pair in types if pair not in given])
                self.notebook.notes.append(Note(ALSO_TYPED, of.name, detail=name))

    def _add_source(self, of: ClassPlan, root: Node) -> None:
        if of.provenance is not None:
            predicate, steps = of.provenance
            for source in pointers.find_all(self._record.data, steps):
                is_text = type(source) is str and source != ""
                iri = absolute(source, own_url(self._record.data)) if is_text else None
                if is_text:
                    root.add(predicate.encode(), iri.encode() if iri else source)
                if iri is None and source not in (None, ""):
                    self.warn(
                        Note(NOT_AN_IRI, of.name, pointers.spell(steps), predicate), source, 1
                    )

    def refined_field(self, at: bytes, value: Any, rule: Rule, holder: Node) -> None:
        if rule.dropped or _says_nothing(value) or (rule.no_values and value in rule.no_values):
            return
        node: Node = holder
        if rule.unexpected is not None:
            self.warn(rule.unexpected, value, 1)
        if rule.run_wide:
            node = new_node(holder.subject)
            self._shared.append(node)
        first: Size = node.size()
        if rule.skolem is not None:
            node.add(rule.predicate, self._skolem(at, value, rule, rule.skolem))
        elif rule.tree is not None:
            leaves: list[Term | None] = []
            self._tree(at + rule.step, value, rule, rule.tree, None, (rule.iri, node, leaves))
            node.add_all([(rule.predicate, leaf) for leaf in leaves if leaf is not None])
            self.drop_repeats(node)
            if leaves and rule.ordered is not False:
                # The field's own IRI is taken if it holds one object, and that has no id.
                node.add(rule.seq, self._sequence(at + rule.step + b"/~leaves", leaves))
        elif type(value) is str and not rule.no_values:
            node.add(rule.predicate, self.scalar(value, rule))
        else:
            self.values(at + rule.step, value, rule, node)
        if rule.inverse is not None:
            back: list[Pair] = [(rule.inverse.encode(), node.subject)]
            for predicate, term in node.pairs(first):
                if predicate == rule.predicate and type(term) is bytes:
                    self._shared.append(node_of(term, back))
        if rule.also:
            is_plain: bool = type(value) is str and rule.language is None
            self._add_also(value, rule, [] if is_plain else node.pairs(first), holder)
        for text_link in rule.text_links:
            self._link_inside(value, text_link, holder)

    def _add_also(self, value: Any, rule: Rule, own: list[Pair], holder: Node) -> None:
        """As a label or a comment. `own` is what the field gave, whose tags those keep."""
        texts = [term for said, term in own if said == rule.predicate and type(term) is not bytes]
        for predicate in rule.also:
            if texts and any([is_tagged(text) for text in texts]):
                holder.add_all(
                    [(predicate, text) for text in texts if type(text) is str or is_tagged(text)]
                )
                self.drop_repeats(holder)
            else:
                self._add_texts(predicate, value, holder)

    def _add_texts(self, predicate: bytes, value: Any, node: Node) -> None:
        if type(value) is str and value.strip():
            node.add(predicate, value)
            return
        for item in value if type(value) is list else (value,):
            if is_a_label(item):
                node.add(predicate, text_of(item))
        self.drop_repeats(node)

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
        elif not _says_nothing(value):
            subject = self._branch(value, rule, tree, parent) if type(value) is dict else None
            children = value.get(tree.children) if subject else None
            if subject is None:
                self.warn(rule.notes[NOT_AN_ENTITY], value, 1)
                self.notebook.notes.append(Note(UNDESCRIBED, predicate=field[0]))
                field[2].append(self._term(at, value, rule, field[1]))
            elif _says_nothing(children):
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
                rule.member(key).count(value)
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
            if key == own_key or _says_nothing(value):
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
        self.notebook.notes.append(rule.resolved[target.class_name])
        for key, value in fields.items():
            if key != keys[0] and not _says_nothing(value):
                self.warn(rule.member(key).notes[outcomes.FIELDS_DISCARDED], value, 1)
        return target.subject

    def _link_mentions(self, of: ClassPlan, root: Node) -> None:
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
                        root.add(engine.predicate.encode(), target.subject)
                        self.notebook.notes.append(replace(note, detail=target.class_name))


def _tag_label(field: Rule, node: Node) -> bool:
    """If the field of an entity's label gave texts with tags, those are its labels."""
    pairs: list[Pair] = node.pairs()
    texts = [term for said, term in pairs if said == field.predicate and is_tagged(term)]
    if texts:
        node.clear()
        node.add_all([pair for pair in pairs if pair[0] != LABEL or is_tagged(pair[1])])
        node.add_all([(LABEL, text) for text in texts])
    return bool(texts)


def _says_nothing(value: Any) -> bool:
    return value is None or ((type(value) is dict or type(value) is list) and not value)
