"""The plan: for each class, its types, graph, subjects and rules."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from squashage.classify.discriminator import DiscriminatorClassifier
from squashage.classify.reclassing import Reclassing
from squashage.config.settings import Settings
from squashage.linking.engines import Engines
from squashage.linking.reference import Reference
from squashage.linking.resolver import Resolver, Targets
from squashage.model.on_demand import OnDemand
from squashage.model.record import Record
from squashage.operations.effects import Effect, EntityRule
from squashage.plan.class_plan import ClassPlan
from squashage.plan.declared_fields import all_fields
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.vocabulary import Vocabulary
from squashage.sources.shaping.tables import Reading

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
    def ranged_classes(self) -> dict[str, str]:
        """The classes that a field's `range` names, by their IRIs."""
        return {
            mark.operand.iri: mark.operand.name
            for name in self.catalogue.classes
            for _, rule in all_fields(self.classes[name].root())
            for mark in rule.marks
            if mark.effect is Effect.RANGE
        }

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
                plan.forget_rules()
