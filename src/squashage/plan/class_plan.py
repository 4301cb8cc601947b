"""What is decided for the records of one class."""

from typing import Any

from squashage.config.checking import convert
from squashage.config.model import ClassPolicy, SubjectPolicy
from squashage.errors import placed
from squashage.identity.subjects import Subjects
from squashage.linking.keys import LinkKeys
from squashage.linking.reference import Reference
from squashage.model import pointers
from squashage.model.record import GENERIC
from squashage.operations import OPERATIONS
from squashage.operations.effects import Effect, Mark, Statement
from squashage.plan.marks import Marks
from squashage.plan.nested_labels import is_nested_label
from squashage.plan.rule import Rule
from squashage.plan.rule_maker import RuleMaker
from squashage.rdf.namespaces import CORE
from squashage.rdf.triples import LABEL, TYPE, Pair
from squashage.schemas import keywords
from squashage.schemas.validation import Validator

THING = f"{CORE}Thing"


def _effect_of(rule: Reference) -> Effect:
    if rule.is_for_keys:
        return Effect.KEY_LINK
    return Effect.TEXT_LINK if rule.predicate else Effect.LINK


class ClassPlan:
    """What is decided for the records of one class."""

    def __init__(self, plan: Any, name: str) -> None:
        """`plan` is the `Plan` that it is a part of."""
        vocabulary, catalogue, config = plan.vocabulary, plan.catalogue, plan.settings.config
        self._plan = plan
        self.name = name
        self.is_known: bool = vocabulary.is_known(name)
        self.schema = catalogue.classes.get(name if self.is_known else GENERIC)
        self.iri: str = vocabulary.record_type(name)
        ancestors = catalogue.ancestors(self.schema) if self.schema else []
        types = dict.fromkeys([self.iri, *map(vocabulary.described_iri, ancestors), THING])
        self.types = [iri for iri in types if iri != THING or config.ontology.core_thing]
        self.type_pairs: list[Pair] = [(TYPE, iri.encode()) for iri in self.types]
        self.graph = config.output.graph or config.graphs.get(name) or config.graphs.get("default")
        documents = [catalogue.bundle.documents[self.schema.document]] if self.schema else []
        self.view = plan.views.of(documents)
        shared = config.subject_iri
        self.marks: Marks = ()
        self.nested_labels: list[Mark] = []
        self.provenance: tuple[str, pointers.Steps] | None = None
        self.statements: list[Statement] = []
        with placed(catalogue.bundle.places[self.schema.document] if self.schema else name):
            said = self.view.annotation(keywords.SUBJECT)
            own = None if said is None else convert(said, ClassPolicy, keywords.SUBJECT)
            self.policy: SubjectPolicy = own or shared
            self.subjects: Subjects = Subjects(self.policy, name, vocabulary.instances)
            if plan.refined:
                self._read_marks()
        self.on_collision: str = (own and own.on_collision) or shared.on_collision or "separate"
        latest_by = shared.latest_by if self.on_collision == "latest" else None
        self.latest_by = pointers.parse(latest_by) if latest_by else None
        self.prose = [e for e in plan.engines.prose if not e.classes.isdisjoint(self.types)]
        marks = (*self.marks, *self.nested_labels)
        labels = [mark.steps for mark in marks if mark.operand == LABEL]
        self.link_keys: LinkKeys = LinkKeys(plan.engines, name, self.subjects, self.prose, labels)
        self.adds_to_the_root: bool = bool(
            self.provenance or self.prose or self.statements or self.nested_labels
        )

        # A class that only borrows Generic's schema is not held to it.
        is_held = self.schema is not None and self.is_known
        self.validator = Validator(catalogue.bundle, self.schema.document) if is_held else None
        self._rule: Rule | None = None

    def _read_marks(self) -> None:
        plan, view = self._plan, self.view
        for mark in (m for one in OPERATIONS for m in one.marks(view, plan.vocabulary)):
            if mark.effect is Effect.STATEMENT:
                self.statements.append(mark.operand)
            elif mark.effect is Effect.SOURCE:
                self.provenance = mark.operand, mark.steps
            elif is_nested_label(mark):
                self.nested_labels.append(mark)
            else:
                self.marks += (mark,)
        circles = plan.engines.circles(self.name)
        self.marks += tuple(
            Mark(rule.steps, _effect_of(rule), rule)
            for rule in plan.engines.references
            if not rule.within or self.name in rule.within
            if rule.predicate or pointers.without_last_stars(rule.steps) not in circles
        )

    def indexed_keys(self) -> set[str] | None:
        """The keys of a record that the index reads. `None` if it may read any."""
        for_links = self.link_keys.fields_read()
        if for_links is None:
            return None
        fields = [*self.subjects.fields, *self.subjects.parts, *for_links, self.latest_by]
        keys = {steps[0] for steps in fields if steps}
        return keys if keys.isdisjoint((pointers.ANY, pointers.ANY_DEPTH)) else None

    def root(self) -> Rule:
        """The rule for a whole record."""
        if self._rule is None:
            self._rule = self._make_root()
        return self._rule

    def forget_rules(self) -> None:
        self._rule = None

    def _make_root(self) -> Rule:
        plan = self._plan
        maker = RuleMaker(
            owner=self.name,
            vocabulary=plan.vocabulary,
            resolver=plan.resolver,
            hrefs=plan.engines.hrefs if plan.refined else (),
            identity=self.subjects.fields,
            never_links=plan.engines.exceptions[self.name],
            inverses=plan.inverses,
            run_has_schemas=bool(plan.catalogue.classes),
            class_has_schema=self.validator is not None,
            refined=plan.refined,
            on_new_rule=plan.count_rule,
        )
        return maker.root(self.view, self.marks)
