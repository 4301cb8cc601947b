"""OWL classes and properties. A predicate is shared, so only what all its uses agree on is said."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from squashage.ontology.observed import Observed
from squashage.ontology.values import Values, all_fields
from squashage.plan.marks import Effect
from squashage.plan.plan import THING, ClassPlan, Plan
from squashage.plan.rule import Rule
from squashage.rdf.namespaces import CORE, OWL, RDF, RDFS, local_name
from squashage.rdf.terms import COMMENT, LABEL, TYPE, SpeltNode, quote
from squashage.schemas.core import CORE_CLASSES, core_parent

_SUBCLASS = f"<{RDFS}subClassOf> "
_UNKNOWN = ""
_IRI, _LITERAL = "iri", "literal"


@dataclass
class Usage:
    """Each set holds an empty string if some use does not say."""

    label: str = ""
    comment: str = ""
    domains: set[str] = field(default_factory=set)
    ranges: set[str] = field(default_factory=set)
    kinds: set[str] = field(default_factory=set)
    inverses: set[str] = field(default_factory=set)

    def forget(self) -> None:
        for facts in (self.domains, self.ranges, self.kinds):
            facts.add(_UNKNOWN)

    @property
    def range(self) -> str:
        return next(iter(self.ranges)) if len(self.ranges) == 1 else _UNKNOWN

    @property
    def is_edge(self) -> bool:
        return self.kinds == {_IRI}


def usages(plan: Plan, observed: Observed) -> dict[str, Usage]:
    found: dict[str, Usage] = defaultdict(Usage)
    values = Values(plan, observed)
    for name in plan.catalogue.classes:
        of = plan.classes[name]
        for holder, rule in all_fields(of.rule):
            usage = found[rule.iri]
            usage.label = usage.label or rule.name
            usage.comment = usage.comment or str(rule.view.annotation("description") or "")
            usage.domains.add(of.iri if holder is of.rule else _UNKNOWN)
            _add_values(usage, rule, values)
            if name in observed.mismatched:
                usage.ranges.add(_UNKNOWN)
                usage.kinds.add(_UNKNOWN)
            if rule.inverse:
                usage.inverses.add(rule.inverse)
                _add_edge(found[rule.inverse], rule.inverse)
            if _may_be_ordered(rule):
                _add_edge(found[rule.seq.decode()], f"{rule.name} in order")
        if of.provenance:
            found[of.provenance[0]].forget()
        for predicate, _ in of.additions:
            found[predicate].label = found[predicate].label or local_name(predicate)
            found[predicate].forget()
    for engine in plan.engines.prose:
        _add_edge(found[engine.predicate], engine.predicate)
    for iri, usage in found.items():
        if iri in observed.undescribed or observed.is_partial:
            usage.forget()
        if usage.inverses:
            # A reasoner runs the inverse backwards over every use of it, in any class.
            usage.domains.add(_UNKNOWN)
            usage.ranges.add(_UNKNOWN)
    return found


def _add_edge(usage: Usage, label: str) -> None:
    usage.label = usage.label or label[max(map(label.rfind, "#/")) + 1 :]
    usage.domains.add(_UNKNOWN)
    usage.ranges.add(_UNKNOWN)
    usage.kinds.add(_IRI)


def _add_values(usage: Usage, rule: Rule, values: Values) -> None:
    possible = values.of(rule)
    if possible is None:
        usage.ranges.add(_UNKNOWN)
        usage.kinds.add(_UNKNOWN)
    for value in possible or ():
        usage.kinds.add(_LITERAL if value.datatype else _IRI)
        usage.ranges.add(
            value.datatype or value.of_class or (rule.promoted and rule.node_type) or ""
        )


def _may_be_ordered(rule: Rule) -> bool:
    if "array" not in rule.view.types or not rule.item().view.is_described:
        return False
    by_default = rule.item().view.types not in ({"string"}, {"object"})
    return by_default if rule.ordered is None else rule.ordered


def properties(plan: Plan, observed: Observed) -> Iterator[SpeltNode]:
    for iri, usage in sorted(usages(plan, observed).items()):
        # What others' predicates mean is not for this graph to say.
        if not iri.startswith(plan.vocabulary.base):
            continue
        kind = f"{RDF}Property"
        if usage.kinds in ({_IRI}, {_LITERAL}):
            kind = f"{OWL}{'Object' if usage.is_edge else 'Datatype'}Property"
        pairs = [f"{TYPE}<{kind}>", LABEL + quote(usage.label)]
        pairs += [COMMENT + quote(usage.comment)] * bool(usage.comment)
        if len(usage.domains) == 1 and _UNKNOWN not in usage.domains:
            pairs.append(f"<{RDFS}domain> <{min(usage.domains)}>")
        if usage.range:
            pairs.append(f"<{RDFS}range> <{usage.range}>")
        pairs += [f"<{OWL}inverseOf> <{inverse}>" for inverse in sorted(usage.inverses)]
        yield f"<{iri}>", pairs


def refinement_classes(plan: Plan) -> dict[str, str]:
    """The classes of terms, entities and nested nodes: the name of each IRI."""
    effects = (Effect.ENTITY, Effect.TERM, Effect.SKOLEM)
    named = {kind.iri: kind.name for effect in effects for kind in plan.operands(effect)}
    for name in plan.catalogue.classes:
        for _, rule in all_fields(plan.classes[name].rule):
            named |= {m.operand.iri: m.operand.name for m in rule.marks if m.effect is Effect.RANGE}
    return named


def classes(plan: Plan, seen: Iterable[str], observed: Observed) -> Iterator[SpeltNode]:
    nodes: dict[str, list[str]] = {}
    core = {"Thing"}
    for name in sorted({*plan.catalogue.classes, *seen}):
        of = plan.classes[name]
        nodes.setdefault(of.iri, _record_class(plan, of))
        core |= {iri.removeprefix(CORE) for iri in of.types if iri.startswith(CORE)}
    listed = {plan.vocabulary.class_iri(name): name for name in observed.listed_by}
    for iri, name in sorted((listed | refinement_classes(plan)).items()):
        if iri.startswith(plan.vocabulary.base):
            nodes.setdefault(iri, _class(name, []))
    for name in CORE_CLASSES:
        if name in core:
            parent = core_parent(name)
            nodes.setdefault(CORE + name, _class(name, [CORE + parent] if parent else []))
    return ((f"<{iri}>", pairs) for iri, pairs in nodes.items())


def _class(label: str, parents: Iterable[str]) -> list[str]:
    return [f"{TYPE}<{OWL}Class>", LABEL + quote(label), *[f"{_SUBCLASS}<{p}>" for p in parents]]


def _record_class(plan: Plan, of: ClassPlan) -> list[str]:
    if of.schema is None:
        return _class(of.name if of.is_known else "Generic", [THING])
    parents = map(plan.vocabulary.described_iri, plan.catalogue.parents(of.schema))
    pairs = _class(of.schema.name, dict.fromkeys(parents) or [THING])
    comment = plan.catalogue.bundle.documents[of.schema.document].get("description")
    return pairs + [COMMENT + quote(str(comment))] * bool(comment)
