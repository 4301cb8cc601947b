"""What the objects of a field's triples can be. OWL, SHACL and the JSON-LD context all ask this."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any, NamedTuple

from squashage.engine import scalars
from squashage.engine.codes import NOT_AN_IRI
from squashage.linking import outcomes
from squashage.model.values import TYPE_NAMES, is_number
from squashage.ontology.observed import Observed
from squashage.operations import WARNINGS
from squashage.operations.language import BY_KEY
from squashage.plan.plan import Plan
from squashage.plan.rule import Rule
from squashage.rdf import temporal, terms
from squashage.rdf.namespaces import RDF, XSD
from squashage.schemas.view import ALL_TYPES
from squashage.text.regexes import for_shacl

_KEPT = {outcomes.DANGLING, outcomes.AMBIGUOUS, outcomes.UNMATCHED}
_NOT_APPLIED = {NOT_AN_IRI, *WARNINGS}
_NUMERIC = {"integer", "number"}
_DAYS = {"date", "date-time"}
_DATATYPES = {"integer": ["integer"], "number": ["decimal", "double"], "boolean": ["boolean"]}
_TEXT_FACETS = {"minLength": "minLength", "maxLength": "maxLength"}
_NUMBER_FACETS = {
    "minimum": "minInclusive",
    "maximum": "maxInclusive",
    "exclusiveMinimum": "minExclusive",
    "exclusiveMaximum": "maxExclusive",
}


class Value(NamedTuple):
    """A literal of `datatype`, or else an IRI."""

    datatype: str = ""
    of_class: str = ""
    fields: Rule | None = None
    """The rule of a nested node that holds one object's fields and no more."""
    one_of: tuple[str, ...] | None = None
    facets: tuple[tuple[str, str], ...] = ()


ANY_IRI = Value()


class Values:
    """Works that out from a field's rule, and from what the run saw."""

    def __init__(self, plan: Plan, observed: Observed) -> None:
        self._plan = plan
        self._observed = observed

    def of(self, rule: Rule) -> list[Value] | None:
        """`None` if they can be anything."""
        if rule.skolem is not None:
            return [Value(of_class=rule.skolem.iri)]
        if rule.tree is not None:
            is_whole = rule.iri not in self._observed.undescribed and not self._observed.is_partial
            return [Value(of_class=rule.tree.iri)] if is_whole else None
        found = self._single(rule)
        if found is None or "array" not in rule.view.types or rule.view.types == ALL_TYPES:
            return found
        items = self._single(rule.item())
        if items is None:
            return None
        if rule.item().is_map:
            # In an array each map is a node, which has the entries.
            items += [ANY_IRI]
        if "array" in rule.item().view.types:
            items += [ANY_IRI, Value(f"{RDF}JSON")]
        return list(dict.fromkeys(found + items))

    def of_edges(self, edges: Rule) -> list[Value]:
        """For those that a link rule adds beside a text or a key."""
        endings = self._observed.endings(edges)
        return [ANY_IRI] if self._observed.is_partial else list(self._targets(edges, endings))

    def _single(self, rule: Rule) -> list[Value] | None:
        types = rule.view.types
        if types == ALL_TYPES:
            choices = rule.view.enum("string")
            if choices is None or any(type(choice) in (dict, list) for choice in choices):
                return None
            types = frozenset(TYPE_NAMES[type(choice)] for choice in choices)
            if types & _NUMERIC:
                types |= _NUMERIC
        found = list(self._objects(rule)) if "object" in types else []
        if "integer" in types and rule.iri in self._observed.undescribed:
            types |= {"number"}
        kinds = sorted(types - {"object", "array", "null"})
        endings = self._observed.endings(rule) if rule.resolver and kinds else frozenset()
        found += self._targets(rule, endings)
        if endings & _KEPT or not endings - _NOT_APPLIED:
            for kind in kinds:
                found += self._scalars(rule, kind)
        return found

    def _targets(self, rule: Rule, endings: frozenset[str]) -> Iterator[Value]:
        if endings & {outcomes.MINTED, outcomes.STUB_KEPT}:
            yield ANY_IRI
        elif outcomes.RESOLVED in endings:
            record_type = self._plan.vocabulary.record_type
            yield from (Value(of_class=record_type(name)) for name in self._observed.targets(rule))

    def _objects(self, rule: Rule) -> Iterator[Value]:
        endings = self._observed.endings(rule) if rule.stubs or rule.href else frozenset()
        yield from self._targets(rule, endings - {outcomes.STUB_KEPT})
        view = rule.view
        always_refers = rule.href or any(
            stub.key in view.required and view.member(stub.key).types <= {"string", "integer"}
            for stub in rule.stubs
        )
        if always_refers and endings - _NOT_APPLIED and not endings & {*_KEPT, outcomes.STUB_KEPT}:
            return
        if rule.is_map and rule.entry().language == BY_KEY:
            yield Value(BY_KEY.datatype)
            if BY_KEY.warning in self._observed.endings(rule.entry()):
                yield ANY_IRI
        elif rule.is_map or (rule.entity and rule.entity.pairing):
            yield ANY_IRI
        elif rule.entity is not None:
            yield Value(of_class=rule.entity.iri)
        else:
            yield Value(of_class=rule.node_type or "", fields=rule)

    def _scalars(self, rule: Rule, kind: str) -> Iterator[Value]:
        if rule.term_class is None and rule.conversion is not None:
            yield Value(rule.conversion.datatype)
            if self._observed.endings(rule).isdisjoint(WARNINGS):
                return
        yield from self._plain_scalars(rule, kind)

    def _plain_scalars(self, rule: Rule, kind: str) -> Iterator[Value]:
        choices = rule.view.enum(kind)
        if choices is not None:
            choices = [c for c in choices if c is not None and type(c) not in (dict, list)]
        if rule.term_class is not None:
            term_class = rule.term_class
            one_of = choices and tuple(
                f"<{scalars.vocabulary_term(term_class, c)}>" for c in choices
            )
            yield Value(of_class=term_class.iri, one_of=one_of or None)
        elif kind == "string" and rule.promoted:
            yield ANY_IRI
            if NOT_AN_IRI in self._observed.endings(rule):
                yield Value(f"{XSD}string")
        elif kind == "string" and rule.formats:
            formats = set(rule.formats)
            if rule.iri in self._observed.undescribed and formats & _DAYS:
                formats |= _DAYS
            yield from (Value(XSD + temporal.FORMATS[name]) for name in sorted(formats))
        elif choices and not any(type(c) is Decimal and c != c.to_integral() for c in choices):
            # A fraction has many spellings, such as 1.5 and 1.50, and `sh:in` would refuse some.
            one_of = tuple(map(terms.literal, _spellings(choices, rule.view.types | {kind})))
            for name in _DATATYPES.get(kind, ["string"]):
                yield Value(XSD + name, one_of=one_of)
        else:
            facets = tuple(self._facets(rule, kind))
            yield from (
                Value(XSD + name, facets=facets) for name in _DATATYPES.get(kind, ["string"])
            )

    def _facets(self, rule: Rule, kind: str) -> Iterator[tuple[str, str]]:
        known = {"string": _TEXT_FACETS, "boolean": {}}.get(kind, _NUMBER_FACETS)
        for keyword, name in known.items():
            given: list[Any] = rule.view.constraints(keyword, kind)
            if given and is_number(given[0]):
                yield name, terms.literal(given[0])
        patterns = rule.view.constraints("pattern", kind) if kind == "string" else []
        if patterns and (pattern := for_shacl(patterns[0])):
            yield "pattern", terms.literal(pattern)


def _spellings(choices: list[Any], types: frozenset[str]) -> list[Any]:
    """To JSON Schema 2 and 2.0 are one value; to `sh:in` they are two."""
    whole = [int(c) for c in choices if "number" in types and is_number(c) and c == int(c)]
    return [*choices, *whole, *[Decimal(f"{number}.0") for number in whole]]
