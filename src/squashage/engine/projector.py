"""Projecting one record: the walk, with what links and refinements add to it."""

from typing import Any

from msgspec.structs import replace

from squashage.engine.codes import ALSO_TYPED, MISMATCH, NOT_AN_IRI
from squashage.engine.notebook import Notebook
from squashage.engine.objects import Objects, says_nothing
from squashage.identity.index import AMBIGUOUS
from squashage.linking import outcomes
from squashage.model import pointers
from squashage.model.record import Failure, Record, own_url
from squashage.model.sizes import Size
from squashage.model.tally import Note
from squashage.model.values import text_of
from squashage.operations.effects import Statement
from squashage.plan.class_plan import ClassPlan
from squashage.plan.nested_labels import is_a_label, nested_labels
from squashage.plan.plan import Plan
from squashage.plan.rule import Rule
from squashage.rdf.iris import absolute
from squashage.rdf.node import Node, new_node
from squashage.rdf.triples import TYPE, Pair, Term, is_tagged, node_of


class Triples:
    """What one record gives."""

    def __init__(self, nodes: list[Node], shared: list[Node]) -> None:
        self.nodes = nodes
        """The record's own node comes first."""
        self.shared = shared
        """What other records may say too, and is checked for repeats across the run."""


class Projector(Objects):
    """Projects the records of one batch."""

    def __init__(self, plan: Plan, notebook: Notebook) -> None:
        super().__init__(plan, notebook)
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

    def project_and_check(
        self, record: Record, of: ClassPlan, subject: bytes, anchor: bytes
    ) -> Triples:
        """The validator is slow, and sees only a record in which something surprised the walk."""
        fits: bool = False
        try:
            root: Rule = of.root()
            self.surely_fits = root.surely_takes(record.data)
            triples: Triples = self.project(record, of, subject, anchor)
            fits = self.surely_fits
        finally:
            self.surely_fits = False
            if not fits:
                self.check(record, of)
        return triples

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
        if rule.dropped or says_nothing(value) or (rule.no_values and value in rule.no_values):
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
