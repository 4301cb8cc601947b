"""SHACL shapes for the classes that have schemas."""

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Sequence

from squashage.ontology.observed import Observed
from squashage.ontology.owl import added_types, refinement_classes
from squashage.ontology.values import ANY_IRI, Value, Values
from squashage.operations.effects import Effect
from squashage.plan.class_plan import THING, ClassPlan
from squashage.plan.declared_fields import declared_members
from squashage.plan.plan import Plan
from squashage.plan.rule import Rule
from squashage.rdf import terms
from squashage.rdf.iris import escape_name
from squashage.rdf.namespaces import RDF, RDFS, SH, SKOS, local_name
from squashage.rdf.terms import TYPE, SpeltNode

# SHACL leaves recursive shapes undefined, so they are unrolled. pySHACL refuses to follow more
# than about fifteen shapes inside each other; below that depth a node only has to be an IRI.
DEEPEST = 12
_ONE = terms.literal(1)
_IS_IRI = f"<{SH}nodeKind> <{SH}IRI>"


def _sh(name: str, term: str) -> str:
    return f"<{SH}{name}> {term}"


class ShapeMaker:
    """Makes each shape once, and names the shared ones by their content."""

    def __init__(self, plan: Plan, observed: Observed, deepest: int = DEEPEST) -> None:
        self._plan = plan
        self._observed = observed
        self._deepest = deepest
        self._values = Values(plan, observed)
        self._base = f"{plan.vocabulary.base}shape:"
        self._nodes: dict[str, list[str]] = {}
        self._lists: dict[tuple[str, ...], str] = {}
        self._nested: dict[object, str | None] = {}
        self._not_only_records = refinement_classes(plan)
        self._added_types = added_types(plan)
        self._entities = {entity.iri for entity in plan.entities()}
        # Triples with these predicates can come from elsewhere than the field.
        self._open = {*plan.inverses, *plan.edges_from_text, f"{SKOS}broader"}
        self._open.update(edge for edge, _ in plan.edges_from_parents.values())
        for name in plan.catalogue.classes:
            self._open.update(one.predicate for one in plan.classes[name].statements)

    def shapes(self) -> list[SpeltNode]:
        for name in sorted(self._plan.catalogue.classes):
            self._class_shape(self._plan.classes[name])
        self._entity_shapes()
        return list(self._nodes.items())

    def _entity_shapes(self) -> None:
        """For the classes that have nothing but entities or terms."""
        plan, observed = self._plan, self._observed
        with_other_members = {plan.classes[name].iri for name in plan.catalogue.classes}
        with_other_members |= self._added_types | {s.iri for s in plan.operands(Effect.SKOLEM)}
        with_other_members |= plan.ranged_classes.keys()
        if observed.is_partial or f"{RDF}type" in observed.emitted:
            return
        labelled = {term.iri: True for term in plan.operands(Effect.TERM)}
        for entity in plan.entities():
            has_labels = bool(entity.label) and entity.label_place not in observed.missed
            labelled[entity.iri] = has_labels and labelled.get(entity.iri, True)
        trees = {tree.iri for tree in plan.operands(Effect.TREE)}
        for iri in sorted(labelled.keys() - with_other_members):
            found = {}
            if labelled[iri]:
                found[f"{RDFS}label"] = [_sh("path", f"<{RDFS}label>"), _sh("minCount", _ONE)]
            if iri in trees:
                found[f"{SKOS}broader"] = [
                    _sh("path", f"<{SKOS}broader>"),
                    _sh("class", f"<{iri}>"),
                ]
            if found:
                shape = self._name(local_name(iri), [iri])
                self._nodes[shape] = [f"{TYPE}<{SH}NodeShape>", _sh("targetClass", f"<{iri}>")]
                self._nodes[shape] += self._named_properties(shape, found)

    def _other_predicates(self, of: ClassPlan) -> dict[str, list[str]]:
        """For those that only statements, or edges to what they hold, give the class's records."""
        elsewhere = {member.iri for member in declared_members(of.root())}
        elsewhere |= {
            *self._plan.inverses,
            *self._plan.edges_from_text,
            *self._observed.undescribed,
        }
        elsewhere |= {f"{RDF}type", f"{RDFS}label", f"{RDFS}comment", f"{SKOS}broader"}
        elsewhere |= {of.provenance[0]} if of.provenance else set()
        values: dict[str, list[Value]] = defaultdict(list)
        for statement in of.statements:
            if not self._observed.has_failed(of.name, statement):
                values[statement.predicate].append(Value(statement.datatype))
        for edge, by_parent in sorted(self._observed.holds.items()):
            for name in () if self._observed.is_partial else sorted(by_parent.get(of.name, ())):
                values[edge].append(Value(of_class=self._plan.vocabulary.record_type(name)))
        return {
            iri: [_sh("path", f"<{iri}>"), *self._one_of(possible, self._deepest)]
            for iri, possible in values.items()
            if iri not in elsewhere
        }

    def _class_shape(self, of: ClassPlan) -> None:
        shape = f"<{self._base}{escape_name(of.name)}>"
        pairs = self._nodes[shape] = [f"{TYPE}<{SH}NodeShape>", _sh("targetClass", f"<{of.iri}>")]
        if of.iri in self._not_only_records and THING not in of.types:
            # Nothing tells its records from the other things of its type.
            return
        exempt = self._exempt(of)
        mixed = of.name in self._observed.mixed or of.iri in self._entities
        merged = of.name in self._observed.merged
        constraints = self._properties(of.root(), self._deepest - len(exempt[:1]), mixed, merged)
        if not mixed:
            constraints |= self._other_predicates(of)
        properties = self._named_properties(shape, constraints)
        if exempt:
            pairs.append(_sh("or", self._list([*exempt, self._shared(of.name, properties)])))
        else:
            pairs += properties

    def _exempt(self, of: ClassPlan) -> list[str]:
        """Things that have the class's type, and are not the records that its schema came from."""
        exempt = []
        if of.iri in self._not_only_records:
            # Only a record is stated to be a Thing; sh:class would follow subclasses too.
            stated = [_sh("path", f"<{RDF}type>"), _sh("hasValue", f"<{THING}>")]
            is_thing = self._shared("thing", stated, "PropertyShape")
            is_record = self._shared("record", [_sh("property", is_thing)])
            exempt.append(self._shared("no-record", [_sh("not", is_record)]))
        if of.schema is not None and of.schema.document in self._plan.catalogue.induced:
            others = [self._plan.classes[name] for name in sorted(self._plan.catalogue.classes)]
            exempt += [
                self._shared(other.name, [_sh("class", f"<{other.iri}>")])
                for other in others
                if of.iri in other.types[1:]
            ]
        if of.iri in self._added_types:
            for name in sorted(self._plan.catalogue.classes):
                other = self._plan.classes[name]
                if other.iri != of.iri and of.iri in [one.constant for one in other.statements]:
                    exempt.append(self._shared(name, [_sh("class", f"<{other.iri}>")]))
        for name in sorted(self._observed.listed_by.get(of.name, ())):
            exempt.append(self._shared(name, [_sh("class", f"<{self._plan.classes[name].iri}>")]))
        return exempt

    def _properties(
        self, rule: Rule, depth: int, mixed: bool = False, merged: bool = False
    ) -> dict[str, list[str]]:
        """A subject that is `merged` may have more values; one that is `mixed`, any values."""
        by_predicate: dict[str, list[tuple[str, Rule]]] = defaultdict(list)
        for member in declared_members(rule):
            by_predicate[member.iri].append((member.path[-1], member))
        found = {}
        for iri, fields in by_predicate.items():
            pairs = []
            if any(key in rule.view.required and _always_speaks(field) for key, field in fields):
                pairs.append(_sh("minCount", _ONE))
            if not mixed and iri not in self._open and iri.startswith(self._plan.vocabulary.base):
                if not merged and len(fields) == 1 and _is_single(fields[0][1]):
                    pairs.append(_sh("maxCount", _ONE))
                pairs += self._value_constraints([field for _, field in fields], depth)
                pairs += self._targets_of_keys(fields[0][1], depth) if len(fields) == 1 else []
            elif not mixed and iri not in self._open and len(fields) == 1:
                pairs += self._foreign_constraints(rule, fields[0][1], depth)
            if pairs:
                found[iri] = [_sh("path", f"<{iri}>"), *pairs]
        return found

    def _targets_of_keys(self, field: Rule, depth: int) -> list[str]:
        edges = field.key_link.edges if field.key_link and depth > 4 else None
        if edges is None or not (targets := self._values.of_edges(edges)):
            return []
        edge = [_sh("path", f"<{edges.iri}>"), *self._one_of(targets, depth - 2)]
        entry = [_sh("property", self._shared("key", edge, "PropertyShape"))]
        return [_sh("node", self._shared("entry", entry))]

    def _foreign_constraints(self, holder: Rule, field: Rule, depth: int) -> list[str]:
        """Labels, types and sources are written under well-known predicates beside the field's."""
        source = self._plan.classes[holder.owner].provenance
        is_written = field.iri.startswith("http://www.w3.org/") or (
            source and source[0] == field.iri
        )
        return [] if is_written else self._value_constraints([field], depth)

    def _named_properties(self, shape: str, constraints: dict[str, list[str]]) -> list[str]:
        pairs = []
        for iri, inner in constraints.items():
            name = iri.removeprefix(self._plan.vocabulary.base)
            term = f"{shape[:-1]}/{name if name != iri else escape_name(iri)}>"
            self._nodes[term] = [f"{TYPE}<{SH}PropertyShape>", *inner]
            pairs.append(_sh("property", term))
        return pairs

    def _value_constraints(self, fields: Sequence[Rule], depth: int) -> list[str]:
        possible: list[Value] = []
        for field in fields:
            values = self._values.of(field)
            if values is None:
                return []
            possible += values
        return self._one_of(possible, depth)

    def _one_of(self, possible: list[Value], depth: int) -> list[str]:
        if ANY_IRI in possible:
            possible = [value for value in possible if value.datatype or value == ANY_IRI]
        possible = list(dict.fromkeys(possible))
        lists = {value.one_of for value in possible}
        if len(possible) > 1 and len(lists) == 1 and None not in lists:
            return [_sh("in", self._list(possible[0].one_of or ()))]
        if len(possible) < 2:
            return [pair for value in possible for pair in self._constraints(value, depth - 2)]
        choices = [
            self._shared(
                local_name(v.datatype or v.of_class) or "iri", self._constraints(v, depth - 3)
            )
            for v in possible
        ]
        return [_sh("or", self._list(dict.fromkeys(choices)))]

    def _constraints(self, value: Value, depth: int) -> list[str]:
        pairs = [_sh("datatype", f"<{value.datatype}>") if value.datatype else _IS_IRI]
        if value.of_class:
            pairs.append(_sh("class", f"<{value.of_class}>"))
        if value.one_of is not None:
            pairs.append(_sh("in", self._list(dict.fromkeys(value.one_of))))
        if value.fields and depth > 0 and (nested := self._nested_shape(value.fields, depth)):
            pairs.append(_sh("node", nested))
        return pairs + [_sh(name, term) for name, term in value.facets]

    def _nested_shape(self, rule: Rule, depth: int) -> str | None:
        key = (rule.owner, rule.state(), depth)
        if key not in self._nested:
            constraints = self._properties(rule, depth)
            title = str(rule.view.annotation("title", "object") or "node")
            shape = self._name(title, [pair for inner in constraints.values() for pair in inner])
            if constraints and shape not in self._nodes:
                self._nodes[shape] = [f"{TYPE}<{SH}NodeShape>"]
                self._nodes[shape] += self._named_properties(shape, constraints)
            self._nested[key] = shape if constraints else None
        return self._nested[key]

    def _name(self, label: str, pairs: Iterable[str]) -> str:
        digest = hashlib.sha256("\n".join(pairs).encode()).hexdigest()[:8]
        return f"<{self._base}{escape_name(label)}:{digest}>"

    def _shared(self, label: str, pairs: list[str], kind: str = "NodeShape") -> str:
        shape = self._name(label, pairs)
        self._nodes.setdefault(shape, [f"{TYPE}<{SH}{kind}>", *pairs])
        return shape

    def _list(self, members: Iterable[str]) -> str:
        key = tuple(members)
        if key not in self._lists:
            name = "_:l" + hashlib.sha256("\n".join(key).encode()).hexdigest()[:10]
            cells = [f"{name}n{number}" for number in range(len(key))] + [f"<{RDF}nil>"]
            for cell, member, rest in zip(cells, key, cells[1:], strict=False):
                self._nodes[cell] = [f"<{RDF}first> {member}", f"<{RDF}rest> {rest}"]
            self._lists[key] = cells[0]
        return self._lists[key]


def _always_speaks(field: Rule) -> bool:
    """Whether a value that is there gives a triple: null, `[]` and `{}` give none."""
    types = field.view.types
    may_be_empty = "object" in types and (field.is_map or not field.view.required)
    return not (may_be_empty or field.no_values) and types.isdisjoint(("null", "array"))


def _is_single(field: Rule) -> bool:
    return "array" not in field.view.types and not field.is_map and field.tree is None
