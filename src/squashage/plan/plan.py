"""The plan: for each class, its types, graph, subjects and rules. Each worker compiles its own."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any

from squashage.classify.discriminator import DiscriminatorClassifier
from squashage.classify.proposal import GENERIC
from squashage.config.checking import convert
from squashage.config.model import SubjectPolicy
from squashage.config.refinement import Addition, ProvenanceIri
from squashage.config.settings import Settings
from squashage.errors import ConfigError
from squashage.identity.subjects import Subjects
from squashage.linking.engines import Engines
from squashage.linking.reference import Reference, ReferenceKeys, Resolver, Targets
from squashage.model import pointers
from squashage.model.on_demand import OnDemand
from squashage.model.record import Record
from squashage.plan import marks as marking
from squashage.plan.marks import Effect, Mark, Marks
from squashage.plan.rules import Rule, Setting
from squashage.plan.vocabulary import Vocabulary
from squashage.rdf import terms
from squashage.rdf.namespaces import CORE
from squashage.schemas import keywords
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.validation import Validator
from squashage.text.templates import Template

THING = f"{CORE}Thing"
_MOST_RULES = 20_000


class Plan:
    def __init__(self, settings: Settings, catalogue: Catalogue, *, refined: bool = True) -> None:
        """A plan that is not `refined` has no links, and takes only structure from the schemas."""
        self.settings = settings
        self.catalogue = catalogue
        self.refined = refined
        self.vocabulary = Vocabulary(settings, catalogue)
        self.views = catalogue.views()
        self.engines = Engines(settings)
        self.targets = Targets(lambda name: self.classes[name].subjects)
        self.classes = OnDemand(lambda name: ClassPlan(self, name))
        self._resolvers: dict[tuple[tuple[Reference, ...], str], Resolver] = {}
        self.class_lists: DiscriminatorClassifier | None = None
        """Set if a record may list more classes than its own."""
        if config := settings.config.classification.discriminator:
            classifier = DiscriminatorClassifier(config)
            self.class_lists = classifier if classifier.gives_more_types else None

    def resolver(self, references: tuple[Reference, ...], stub_key: str) -> Resolver:
        """Fields with the same rules share what has been looked up."""
        if (references, stub_key) not in self._resolvers:
            self._resolvers[references, stub_key] = Resolver(references, self.targets)
        return self._resolvers[references, stub_key]

    def operands(self, effect: Effect) -> Iterator[Any]:
        for name in self.catalogue.classes:
            yield from (m.operand for m in self.classes[name].marks if m.effect is effect)

    @cached_property
    def inverses(self) -> frozenset[str]:
        return frozenset(self.operands(Effect.INVERSE))

    @cached_property
    def shared_prefixes(self) -> tuple[str, ...]:
        """Other records may speak of a subject that starts with one of these."""
        return (self.vocabulary.base, *{entity.prefix for entity in self.operands(Effect.ENTITY)})

    def trim(self) -> None:
        """Forgets rules if there are very many, as when keys are data and no schema says so."""
        if sum(plan.setting.rules_made for plan in self.classes.values()) > _MOST_RULES:
            for plan in self.classes.values():
                plan.setting.rules_made = 0
                plan.setting.deep_rules.clear()
                vars(plan).pop("rule", None)


class ClassPlan:
    def __init__(self, plan: Plan, name: str) -> None:
        vocabulary, catalogue, config = plan.vocabulary, plan.catalogue, plan.settings.config
        self._plan = plan
        self.name = name
        self.is_known = vocabulary.is_known(name)
        self.schema = catalogue.classes.get(name if self.is_known else GENERIC)
        self.iri = vocabulary.record_type(name)
        ancestors = catalogue.ancestors(self.schema) if self.schema else []
        self.types = list(
            dict.fromkeys([self.iri, *map(vocabulary.described_iri, ancestors), THING])
        )
        self.type_pairs = [f"{terms.TYPE}<{iri}>" for iri in self.types]
        self.graph = config.output.graph or config.graphs.get(name) or config.graphs.get("default")
        documents = [catalogue.bundle.documents[self.schema.document]] if self.schema else []
        self.view = plan.views.of(documents)
        try:
            self._read_annotations()
        except ConfigError as error:
            raise error.at(
                catalogue.bundle.places[self.schema.document] if self.schema else name
            ) from None
        self.prose = [e for e in plan.engines.prose if not e.classes.isdisjoint(self.types)]
        self._reference_keys = ReferenceKeys(plan.engines.references, name)
        self.setting = Setting(name, vocabulary, plan.resolver, plan.engines.hrefs * plan.refined)

    def _read_annotations(self) -> None:
        plan, view = self._plan, self.view
        own_policy = view.annotation(keywords.SUBJECT)
        policy: SubjectPolicy = plan.settings.config.subject_iri
        if own_policy is not None:
            policy = convert(own_policy, SubjectPolicy, keywords.SUBJECT)
        self.subjects = Subjects(policy, self.name, plan.vocabulary.instances)
        self.marks: Marks = ()
        self.provenance: tuple[str, pointers.Steps] | None = None
        self.additions: list[tuple[str, Template]] = []
        if not plan.refined:
            return
        for listed in view.annotations(keywords.ADDITIONS):
            for addition in convert(listed, list[Addition], keywords.ADDITIONS):
                predicate = plan.vocabulary.named_predicate(addition.predicate)
                self.additions.append((predicate, Template(addition.text)))
        links = [r for r in plan.engines.references if not r.within or self.name in r.within]
        self.marks = (
            *marking.of_class(view, plan.vocabulary),
            *[Mark(rule.steps, Effect.LINK, rule) for rule in links],
        )
        if (said := view.annotation(keywords.PROVENANCE)) is not None:
            source = convert(said, ProvenanceIri, keywords.PROVENANCE)
            self.provenance = (
                plan.vocabulary.expand(source.predicate),
                pointers.parse(source.pointer),
            )

    @cached_property
    def rule(self) -> Rule:
        setting = self.setting
        setting.identity = self.subjects.fields
        setting.inverses = self._plan.inverses
        setting.refined = self._plan.refined
        setting.run_has_schemas = bool(self._plan.catalogue.classes)
        setting.class_has_schema = self.validator is not None
        root = Rule(setting, self.view, self.marks, (), "", "")
        root.may_repeat = True
        return root

    @cached_property
    def validator(self) -> Validator | None:
        """A class that only borrows Generic's schema is not held to it."""
        if self.schema is None or not self.is_known:
            return None
        return Validator(self._plan.catalogue.bundle, self.schema.document)

    def index_entry(
        self, record: Record, identity: str | None, subject: str
    ) -> tuple[list[str], Any]:
        """The keys by which links can find a record, and the fields that its stubs may repeat."""
        data, identities = record.data, self.subjects.spellings(identity) if identity else ()
        keys = self._reference_keys.keys(data, identities, record.file)
        for href in self._plan.engines.hrefs:
            keys += href.keys(subject, data, identity)
        for prose in self.prose:
            labels = [m.steps for m in self.marks if m.operand == terms.LABEL]
            names = (pointers.resolve(data, steps) for steps in (("name",), *labels))
            keys += prose.keys(next((name for name in names if type(name) is str), None), subject)
        return keys, self._reference_keys.fields(data) if keys else None
