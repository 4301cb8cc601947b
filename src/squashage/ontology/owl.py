"""OWL classes and properties. A predicate is shared, so only what all its uses agree on is said."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

import msgspec

from squashage.ontology.observed import Observed
from squashage.ontology.values import Values
from squashage.operations.effects import Effect
from squashage.operations.language import BY_KEY
from squashage.plan.class_plan import THING, ClassPlan
from squashage.plan.declared_fields import all_fields
from squashage.plan.marks import arrived
from squashage.plan.plan import Plan
from squashage.plan.rule import Rule
from squashage.rdf.namespaces import CORE, OWL, RDF, RDFS, SH, SKOS, SQUASHAGE, XSD, local_name
from squashage.rdf.terms import COMMENT, LABEL, TYPE, SpeltNode, quote
from squashage.schemas.core import CORE_CLASSES, core_parent

_SUBCLASS = f"<{RDFS}subClassOf> "
_IS_A_CLASS = f"{TYPE}<{OWL}Class>"
_UNKNOWN = ""
_IRI, _LITERAL = "iri", "literal"
_ANNOTATIONS = {
    SKOS + name
    for name in "prefLabel altLabel hiddenLabel note definition example scopeNote".split()
}
"""SKOS declares these so, and a property has only one kind."""


class Usage(msgspec.Struct):
    """Each set holds an empty string if some use does not say."""

    label: str = ""
    comment: str = ""
    domains: set[str] = set()
    ranges: set[str] = set()
    kinds: set[str] = set()
    axioms: set[tuple[str, str]] = set()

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
        for holder, rule in all_fields(of.root()):
            usage = found[rule.iri]
            usage.label = usage.label or rule.name
            usage.comment = usage.comment or str(rule.view.annotation("description") or "")
            usage.domains.add(of.iri if holder is of.root() else _UNKNOWN)
            _add_values(usage, rule, values)
            if name in observed.mismatched:
                usage.ranges.add(_UNKNOWN)
                usage.kinds.add(_UNKNOWN)
            usage.axioms.update(arrived(rule.marks, Effect.AXIOM))
            if rule.inverse:
                # A reasoner runs the inverse backwards over every use of it, in any class.
                usage.domains.add(_UNKNOWN)
                usage.ranges.add(_UNKNOWN)
                _add_edge(found[rule.inverse], rule.inverse)
            if _may_be_ordered(rule):
                _add_edge(found[rule.seq.decode()], f"{rule.name} in order")
        if of.provenance:
            found[of.provenance[0]].forget()
        for statement in of.statements:
            usage = found[statement.predicate]
            usage.label = usage.label or local_name(statement.predicate)
            usage.domains.add(of.iri)
            usage.kinds.add(_LITERAL if statement.datatype else _IRI)
            has_strays = observed.has_failed(name, statement)
            usage.ranges.add(_UNKNOWN if has_strays else statement.datatype)
    for edge, (predicate, seq) in plan.edges_from_parents.items():
        usage, by_parent = found[predicate], observed.holds.get(predicate, {})
        inside = {name for names in by_parent.values() for name in names}
        usage.label = usage.label or edge
        usage.kinds.add(_IRI)
        usage.domains.update(map(plan.vocabulary.record_type, by_parent))
        usage.ranges.update(map(plan.vocabulary.record_type, inside))
        _add_edge(found[seq], f"{edge} in order")
    for predicate in plan.edges_from_text:
        _add_edge(found[predicate], predicate)
    if any(plan.operands(Effect.TREE)):
        _add_edge(found[f"{SKOS}broader"], "broader")
    for iri, usage in found.items():
        if iri in observed.undescribed or observed.is_partial:
            usage.forget()
    for iri, kinds in observed.emitted.items():
        found.setdefault(iri, Usage(local_name(iri), kinds=kinds))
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
    if rule.tree is not None:
        return rule.ordered is not False
    if rule.is_map and rule.entry().language == BY_KEY:
        rule = rule.entry()
    if "array" not in rule.view.types or not rule.item().view.is_described:
        return False
    by_default = rule.item().view.types != {"object"} or not rule.has_plain_items()
    return by_default if rule.ordered is None else rule.ordered


def properties(plan: Plan, observed: Observed) -> Iterator[SpeltNode]:
    for iri, usage in sorted(usages(plan, observed).items()):
        kind = f"{RDF}Property"
        if usage.kinds in ({_IRI}, {_LITERAL}):
            kind = f"{OWL}{'Object' if usage.is_edge else 'Datatype'}Property"
        if _is_declarable(usage.range) and usage.kinds == {_LITERAL}:
            yield f"<{usage.range}>", [f"{TYPE}<{RDFS}Datatype>"]
        if not iri.startswith(plan.vocabulary.base):
            # What others' predicates mean is not for this graph to say.
            if _is_declarable(iri):
                kind = f"{OWL}AnnotationProperty" if iri in _ANNOTATIONS else kind
                yield f"<{iri}>", [f"{TYPE}<{kind}>"]
            continue
        pairs = [f"{TYPE}<{kind}>", LABEL + quote(usage.label)]
        pairs += [COMMENT + quote(usage.comment)] * bool(usage.comment)
        if len(usage.domains) == 1 and _UNKNOWN not in usage.domains:
            pairs.append(f"<{RDFS}domain> <{min(usage.domains)}>")
        if usage.range:
            pairs.append(f"<{RDFS}range> <{usage.range}>")
        pairs += [f"<{predicate}> <{term}>" for predicate, term in sorted(usage.axioms)]
        yield f"<{iri}>", pairs


def _is_declarable(iri: str) -> bool:
    """OWL knows the terms of its own standards, and forbids declaring them."""
    return bool(iri) and not iri.startswith((RDF, RDFS, OWL, XSD))


def shacl_terms(shapes: Iterable[SpeltNode]) -> Iterator[SpeltNode]:
    """To OWL, the shapes are annotations."""
    pairs = {pair for _, of_shape in shapes for pair in of_shape}
    kinds = {pair.partition(" ")[0]: "AnnotationProperty" for pair in pairs}
    kinds |= {pair.removeprefix(TYPE): "Class" for pair in pairs if pair.startswith(TYPE)}
    for term in sorted(kinds):
        if term.startswith(f"<{SH}"):
            yield term, [f"{TYPE}<{OWL}{kinds[term]}>"]


def refinement_classes(plan: Plan) -> dict[str, str]:
    """The classes of terms, entities and nested nodes: the name of each IRI."""
    effects = (Effect.ENTITY, Effect.TREE, Effect.TERM, Effect.SKOLEM)
    named = {kind.iri: kind.name for effect in effects for kind in plan.operands(effect)}
    return named | plan.ranged_classes


def added_types(plan: Plan) -> set[str]:
    """The classes that `add` gives to all of a class's records."""
    return {iri for name in plan.catalogue.classes for iri in _types_added_to(plan.classes[name])}


def _types_added_to(of: ClassPlan) -> list[str]:
    return [one.constant for one in of.statements if one.constant and one.predicate == f"{RDF}type"]


def classes(plan: Plan, seen: Iterable[str], observed: Observed) -> Iterator[SpeltNode]:
    nodes: dict[str, list[str]] = {}
    core = {"Thing"}
    for name in sorted({*plan.catalogue.classes, *seen}):
        of = plan.classes[name]
        is_foreign = plan.vocabulary.is_foreign(of.iri)
        nodes.setdefault(of.iri, [_IS_A_CLASS] if is_foreign else _record_class(plan, of))
        core |= {iri.removeprefix(CORE) for iri in of.types if iri.startswith(CORE)}
    listed = {plan.vocabulary.class_iri(name): name for name in observed.listed_by}
    others = listed | refinement_classes(plan)
    for iri, name in sorted(others.items()):
        if iri.startswith(plan.vocabulary.base):
            nodes.setdefault(iri, _class(name, []))
    for iri in sorted({*others, *added_types(plan)}):
        if _is_declarable(iri):
            nodes.setdefault(iri, [_IS_A_CLASS])
    for name in CORE_CLASSES:
        if name in core:
            parent = core_parent(name)
            nodes.setdefault(CORE + name, _class(name, [CORE + parent] if parent else []))
    if not plan.settings.config.ontology.core_thing:
        del nodes[THING]
        is_a_thing = f"{_SUBCLASS}<{THING}>"
        nodes = {iri: [one for one in pairs if one != is_a_thing] for iri, pairs in nodes.items()}
        # A later run knows its own ontology by this, as it otherwise does by that class.
        nodes[plan.vocabulary.base] = [f'<{SQUASHAGE}writtenBy> "squashage"']
    return ((f"<{iri}>", pairs) for iri, pairs in nodes.items())


def _class(label: str, parents: Iterable[str]) -> list[str]:
    return [_IS_A_CLASS, LABEL + quote(label), *[f"{_SUBCLASS}<{p}>" for p in parents]]


def _record_class(plan: Plan, of: ClassPlan) -> list[str]:
    if of.schema is None:
        return _class(of.name if of.is_known else "Generic", [THING])
    parents = map(plan.vocabulary.described_iri, plan.catalogue.parents(of.schema))
    added = [
        iri for iri in _types_added_to(of) if iri.startswith(plan.vocabulary.base) and iri != of.iri
    ]
    pairs = _class(of.schema.name, dict.fromkeys([*(list(parents) or [THING]), *added]))
    comment = plan.catalogue.bundle.documents[of.schema.document].get("description")
    return pairs + [COMMENT + quote(str(comment))] * bool(comment)
