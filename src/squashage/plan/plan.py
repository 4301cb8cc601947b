"""The plan: for each class, its types, graph, subjects and rules. Each worker compiles its own."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from squashage.classify.discriminator import DiscriminatorClassifier
from squashage.classify.reclassing import Reclassing
from squashage.config.checking import convert
from squashage.config.model import ClassPolicy, SubjectPolicy
from squashage.config.settings import Settings
from squashage.errors import placed
from squashage.identity.subjects import Subjects
from squashage.linking.engines import Engines
from squashage.linking.keys import LinkKeys
from squashage.linking.reference import Reference
from squashage.linking.resolver import Resolver, Targets
from squashage.model import pointers
from squashage.model.on_demand import OnDemand
from squashage.model.record import GENERIC, Record
from squashage.operations import OPERATIONS
from squashage.operations.effects import Effect, EntityRule, Mark, Statement
from squashage.plan.marks import Marks
from squashage.plan.nested_labels import is_nested_label
from squashage.plan.rule import Rule
from squashage.plan.rule_maker import RuleMaker
from squashage.rdf.namespaces import CORE
from squashage.rdf.triples import LABEL, TYPE, Pair
from squashage.schemas import keywords
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.validation import Validator
from squashage.schemas.vocabulary import Vocabulary
from squashage.sources.shaping.tables import Reading

THING = f"{CORE}Thing"
_MOST_RULES = 20_000


class Plan:
    """All that a run has decided before it reads a record."""

    def __init__(self, settings: Settings, catalogue: Catalogue, *, refined: bool = True) -> None:
        """A plan that is not `refined` has no links, and takes only structure from the schemas."""
        self.settings = settings
        self.catalogue = catalogue
        self.refined = refined
        self.vocabulary = Vocabulary(settings, catalogue)
        self.views = catalogue.views()
        self.engines = Engines(settings)
        steps = settings.config.classification.reclass
        self.reclassing = Reclassing(steps) if steps else None
        heirs = self.reclassing.heirs() if self.reclassing else {}
        self.targets = Targets(lambda name: self.classes[name].subjects, heirs)
        self.classes = OnDemand(lambda name: ClassPlan(self, name))
        self._resolvers: dict[tuple[tuple[Reference, ...], str], Resolver] = {}
        self._rules_made = 0
        self.class_lists: DiscriminatorClassifier | None = None
        """Set if a record may list more classes than its own."""
        if config := settings.config.classification.discriminator:
            classifier = DiscriminatorClassifier(config)
            self.class_lists = classifier if classifier.gives_more_types else None

    def listed_classes(self, record: Record) -> list[str]:
        listed = self.class_lists.listed_classes(record) if self.class_lists else []
        if self.reclassing is None:
            return listed
        return [self.reclassing.class_of(name, record.data) for name in listed]

    def resolver(self, references: tuple[Reference, ...], stub_key: str) -> Resolver:
        """Fields with the same rules share what has been looked up."""
        if (references, stub_key) not in self._resolvers:
            self._resolvers[references, stub_key] = Resolver(references, self.targets)
        return self._resolvers[references, stub_key]

    def operands(self, effect: Effect) -> Iterator[Any]:
        for name in self.catalogue.classes:
            yield from (m.operand for m in self.classes[name].marks if m.effect is effect)

    def entities(self) -> list[EntityRule]:
        return [*self.operands(Effect.ENTITY), *self.operands(Effect.TREE)]

    @cached_property
    def edges_from_text(self) -> list[str]:
        """The predicates of the links that are found inside texts and keys."""
        named = [rule.predicate for rule in self.engines.references if rule.predicate]
        of_names = [engine.predicate for engine in self.engines.prose]
        return [*of_names, *map(self.vocabulary.named_predicate, named)]

    @cached_property
    def edges_from_parents(self) -> dict[str, tuple[str, str]]:
        """By its name, each one's predicate and that of its order."""
        edges = Reading(self.settings.config.input).edges
        return {edge: self.vocabulary.edge_and_order(edge) for edge in edges}

    @cached_property
    def inverses(self) -> frozenset[str]:
        return frozenset(self.operands(Effect.INVERSE))

    @cached_property
    def shared_prefixes(self) -> tuple[str, ...]:
        """Other records may speak of a subject that starts with one of these."""
        return (self.vocabulary.base, *{entity.prefix for entity in self.entities()})

    def count_rule(self) -> None:
        self._rules_made += 1

    def trim(self) -> None:
        """Forgets rules if there are very many, as when keys are data and no schema says so."""
        if self._rules_made > _MOST_RULES:
            self._rules_made = 0
            for plan in self.classes.values():
                vars(plan).pop("rule", None)


def _effect_of(rule: Reference) -> Effect:
    if rule.is_for_keys:
        return Effect.KEY_LINK
    return Effect.TEXT_LINK if rule.predicate else Effect.LINK


class ClassPlan:
    """What is decided for the records of one class."""

    def __init__(self, plan: Plan, name: str) -> None:
        vocabulary, catalogue, config = plan.vocabulary, plan.catalogue, plan.settings.config
        self._plan = plan
        self.name = name
        self.is_known = vocabulary.is_known(name)
        self.schema = catalogue.classes.get(name if self.is_known else GENERIC)
        self.iri = vocabulary.record_type(name)
        ancestors = catalogue.ancestors(self.schema) if self.schema else []
        types = dict.fromkeys([self.iri, *map(vocabulary.described_iri, ancestors), THING])
        self.types = [iri for iri in types if iri != THING or config.ontology.core_thing]
        self.type_pairs: list[Pair] = [(TYPE, iri.encode()) for iri in self.types]
        self.graph = config.output.graph or config.graphs.get(name) or config.graphs.get("default")
        documents = [catalogue.bundle.documents[self.schema.document]] if self.schema else []
        self.view = plan.views.of(documents)
        with placed(catalogue.bundle.places[self.schema.document] if self.schema else name):
            self._read_annotations()
        self.prose = [e for e in plan.engines.prose if not e.classes.isdisjoint(self.types)]
        marks = (*self.marks, *self.nested_labels)
        labels = [mark.steps for mark in marks if mark.operand == LABEL]
        self.link_keys = LinkKeys(plan.engines, name, self.subjects, self.prose, labels)
        self.adds_to_the_root = bool(
            self.provenance or self.prose or self.statements or self.nested_labels
        )

    def _read_annotations(self) -> None:
        plan, view = self._plan, self.view
        own_policy = view.annotation(keywords.SUBJECT)
        shared = plan.settings.config.subject_iri
        own = None if own_policy is None else convert(own_policy, ClassPolicy, keywords.SUBJECT)
        self.policy: SubjectPolicy = own or shared
        self.subjects = Subjects(self.policy, self.name, plan.vocabulary.instances)
        self.on_collision: str = (own and own.on_collision) or shared.on_collision or "separate"
        latest_by = shared.latest_by if self.on_collision == "latest" else None
        self.latest_by = pointers.parse(latest_by) if latest_by else None
        self.marks: Marks = ()
        self.nested_labels: list[Mark] = []
        self.provenance: tuple[str, pointers.Steps] | None = None
        self.statements: list[Statement] = []
        if not plan.refined:
            return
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

    @cached_property
    def rule(self) -> Rule:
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

    @cached_property
    def validator(self) -> Validator | None:
        """A class that only borrows Generic's schema is not held to it."""
        if self.schema is None or not self.is_known:
            return None
        return Validator(self._plan.catalogue.bundle, self.schema.document)
