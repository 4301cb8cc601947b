"""Reading a record for the triples that it must have given.

This is the mapping a second time, and on purpose. It takes its rules from the plan and its links
from the index, and uses nothing of the engine's walk or writers, whose work it is there to check.
"""

from typing import Any, NamedTuple

from squashage.checking.claims import canonical, text
from squashage.checking.value_claims import LABEL, TYPE, ValueClaims, has_a_tag
from squashage.engine.scalars import coordinates, skolem_fields
from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.index import AMBIGUOUS
from squashage.linking.keys import field_mark
from squashage.linking.resolver import Link
from squashage.model import pointers
from squashage.model.record import Inside, Record, own_url
from squashage.model.trees import values_in
from squashage.model.values import is_number, key_text, text_of
from squashage.operations.effects import KEY, EntityRule, SkolemRule
from squashage.operations.language import BY_KEY
from squashage.plan.class_plan import ClassPlan
from squashage.plan.nested_labels import nested_labels
from squashage.plan.rule import Rule
from squashage.rdf import iris
from squashage.rdf.namespaces import RDF, SKOS, SQUASHAGE

_CONTAINERS = (dict, list)


class Found(NamedTuple):
    """A term, and how many of the dump's values a triple with it carries."""

    term: str
    values: int = 0


class RecordClaims(ValueClaims):
    """`at` is the IRI that a value has if it is a node, and `node` is the term that holds it."""

    def read(self, record: Record, of: ClassPlan, subject: str, anchor: str) -> None:
        self.record, self.subject, self.key = record, subject.encode(), None
        self.claims.record = record.place
        node = f"<{subject}>"
        for iri in self._types(of):
            self.claims.claim(node, TYPE, f"<{iri}>", "its class")
        self._members(f"{anchor}#", node, record.data, of.root())
        self._additions(node, of)

    def edges_from_parent(self, record: Record, inside: Inside, subject: str) -> None:
        parent, array, position = inside.parent, inside.array, inside.position
        if not parent.subject or parent.is_a_copy:
            return
        self.claims.record, field = record.place, "the edge from its parent"
        edge, seq = self.plan.vocabulary.edge_and_order(inside.edge)
        self.claims.claim(f"<{parent.subject}>", edge, f"<{subject}>", field)
        if type(position) is int:
            steps = [iris.escape_name(str(step)) for step in array]
            steps += [f"~{parent.copy}"] * (parent.copy > 1)
            order = f"<{_shortened(f'{parent.anchor}#/' + '/'.join(steps))}>"
            self.claims.claim(f"<{parent.subject}>", seq, order, field)
            self.claims.claim(order, f"{RDF}_{position + 1}", f"<{subject}>", field)

    def _types(self, of: ClassPlan) -> list[str]:
        types = list(of.types)
        for name in self.plan.listed_classes(self.record):
            other = self.plan.classes[name]
            if name != of.name:
                types += other.types if other.is_known else [self.plan.vocabulary.class_iri(name)]
        return types

    def _additions(self, node: str, of: ClassPlan) -> None:
        data, claim = self.record.data, self.claims.claim
        for statement in of.statements:
            for said, term in statement.terms(data):
                if term is not None or statement.datatype:
                    spelling = text(said) if term is None else canonical(term)
                    claim(node, statement.predicate, spelling, statement.place)
        for steps, _, label in of.nested_labels:
            for one in nested_labels(data, of.root(), steps):
                claim(node, label.decode(), canonical(one), pointers.spell(steps))
        if of.provenance is not None:
            predicate, steps = of.provenance
            for source in pointers.find_all(data, steps):
                if type(source) is str and source:
                    iri = iris.absolute(source, own_url(data))
                    claim(
                        node, predicate, f"<{iri}>" if iri else text(source), pointers.spell(steps)
                    )
        for engine in of.prose:
            for key in engine.fields:
                for target in engine.mentions(self.plan.targets.index, data.get(key)):
                    if target is not AMBIGUOUS and target.subject != self.subject:
                        claim(node, engine.predicate, f"<{target.subject.decode()}>", f"/{key}")

    def _members(self, at: str, node: str, members: dict[str, Any], holder: Rule) -> None:
        outer = self.holder
        for key, value in members.items():
            rule = holder.member(key)
            if rule.plain_text and type(value) is str:
                self.claims.claim(node, rule.iri, text(value), self.fields[rule], 1)
            elif rule.dropped:
                self.claims.leave_out(value, "drop")
            elif not self.claims.is_nothing(value, rule.no_values):
                self.holder = members
                terms = self._field(at, node, value, rule)
                self.holder = members
                self._beside(node, value, rule, terms)
        self.holder = outer

    def _field(self, at: str, node: str, value: Any, rule: Rule) -> list[str]:
        inside = at + rule.step.decode()
        if rule.skolem is not None:
            return self._claim_each(node, rule, [self._skolem(at, value, rule, rule.skolem)])
        if rule.tree is not None:
            leaves = dict(enumerate(self._tree(inside, node, value, rule, rule.tree, None)))
            return self._claim_items(
                f"{inside}/~leaves", node, leaves, rule, rule.ordered is not False
            )
        return self._values(inside, node, value, rule)

    def _beside(self, node: str, value: Any, rule: Rule, terms: list[str]) -> None:
        for term in terms if rule.inverse else ():
            if term.startswith("<"):
                self.claims.claim(term, rule.inverse or "", node, self.fields[rule])
        if rule.also:
            self.labels(node, value, rule, terms)
        if rule.text_links:
            self.links_inside(node, value, rule)

    def _claim_each(self, node: str, rule: Rule, found: list[Found]) -> list[str]:
        terms: dict[str, None] = {}
        for term, values in found:
            if term in terms:
                self.claims.left_out["repeat"] += values
            else:
                terms[term] = None
                self.claims.claim(node, rule.iri, term, self.fields[rule], values)
        return list(terms)

    def _values(self, at: str, node: str, value: Any, rule: Rule) -> list[str]:
        """Claims the rule's predicate for each of the value's terms, and returns those."""
        if type(value) is dict and rule.is_map:
            return self._claim_each(node, rule, self._entries(at, node, value, rule, rule))
        if type(value) is not list or _as_one_literal(value):
            return self._claim_each(node, rule, [self._term(at, node, value, rule)])
        items = self._items(at, node, value, rule)
        # Only nodes that are named by their positions can do without a sequence.
        has_positions = all(item.term == f"<{at}/{n}>" for n, item in items.items())
        are_plain = set(map(type, value)) == {dict} and rule.has_plain_items() and has_positions
        is_ordered = not are_plain if rule.ordered is None else rule.ordered
        if not is_ordered and not has_positions and len(items) > 1:
            self.claims.lost_order[f"{rule.owner} {self.fields[rule]}"] += 1
        return self._claim_items(at, node, items, rule, is_ordered)

    def _claim_items(
        self, at: str, node: str, items: dict[int, Found], rule: Rule, is_ordered: bool
    ) -> list[str]:
        if not (is_ordered and items):
            return self._claim_each(node, rule, list(items.values()))
        order = self._sequence(at, items, rule)
        self.claims.claim(node, rule.seq.decode(), order, self.fields[rule])
        return self._claim_each(node, rule, [Found(item.term) for item in items.values()])

    def _items(self, at: str, node: str, array: list[Any], rule: Rule) -> dict[int, Found]:
        """By their positions."""
        found, names = {}, set()
        for position, item in enumerate(array):
            step = str(position)
            if rule.item_key and type(item) is dict:
                name = key_text(pointers.resolve(item, rule.item_key))
                if name is not None and name not in names:
                    names.add(name)
                    step = f"{iris.escape_name(rule.item_key[-1])}={iris.escape_name(name)}"
            if not self.claims.is_nothing(item, rule.item().no_values):
                found[position] = self._term(f"{at}/{step}", node, item, rule.item())
        return found

    def _sequence(self, at: str, items: dict[int, Found], rule: Rule) -> str:
        node = f"<{_shortened(at)}>"
        for position, (term, values) in items.items():
            self.claims.claim(node, f"{RDF}_{position + 1}", term, self.fields[rule], values)
        return node

    def _term(self, at: str, node: str, value: Any, rule: Rule) -> Found:
        if type(value) not in _CONTAINERS:
            return Found(self.single(value, rule), 1)
        if type(value) is list:
            if literal := _as_one_literal(value):
                return Found(literal, values_in(value))
            return Found(self._sequence(at, self._items(at, node, value, rule), rule))
        if rule.is_map:
            own = f"<{_shortened(at)}>"
            for term, values in self._entries(at, own, value, rule, rule.entry()):
                self.claims.claim(own, f"{RDF}value", term, self.fields[rule], values)
            return Found(own)
        return self._reference(at, node, value, rule) or Found(self._object(at, value, rule))

    def _entries(
        self, at: str, node: str, members: dict[str, Any], holder: Rule, field: Rule
    ) -> list[Found]:
        """`field` has the predicates that lead from `node` to them."""
        rule, outer = holder.entry(), self.key
        found: list[Found] = []
        for key, value in members.items():
            self.key, inside = key, f"{at}/{iris.escape_name(key)}"
            texts: list[Any] = value if type(value) is list else [value]
            is_by_key = rule.language == BY_KEY and not rule.resolver and self.language(rule)
            if is_by_key and all(one is None or type(one) is str for one in texts):
                said = {
                    position: Found(f"{text(one)}@{str(is_by_key).lower()}", 1)
                    for position, one in enumerate(texts or [value])
                    if not self.claims.is_nothing(one)
                }
                if said and type(value) is list and rule.ordered is not False:
                    order = self._sequence(inside, said, rule)
                    self.claims.claim(node, field.seq.decode(), order, self.fields[rule])
                    said = {position: Found(one.term) for position, one in said.items()}
                found += said.values()
            else:
                self.link_of_key(f"<{_shortened(inside)}>", key, holder)
                found.append(Found(self._entry(inside, key, value, rule)))
        self.key = outer
        return found

    def _entry(self, at: str, key: str, value: Any, rule: Rule) -> str:
        at = _shortened(at)
        node, field = f"<{at}>", self.fields[rule]
        self.claims.claim(node, f"{SQUASHAGE}key", text(key), field)
        is_its_own = type(value) is dict and not (rule.is_map or rule.entity or rule.href)
        is_nothing = self.claims.is_nothing(value, rule.no_values)
        if is_its_own and not any(stub.key in value for stub in rule.stubs):
            if rule.node_type:
                self.claims.claim(node, TYPE, f"<{rule.node_type}>", field)
            self._members(at, node, value, rule)
        elif not is_nothing:
            self._values(f"{at}/~value", node, value, rule)
        return node

    def _object(self, at: str, members: dict[str, Any], rule: Rule) -> str:
        paired = rule.entity.pairing if rule.entity else frozenset()
        own = {key: value for key, value in members.items() if key not in paired}
        node = entity = self._entity(own, rule, rule.entity) if rule.entity else None
        if node is None:
            at = _shortened(at)
            node = f"<{at}>"
            self._members(at, node, members, rule)
        for iri in filter(None, (rule.node_type, rule.entity and rule.entity.iri)):
            self.claims.claim(node, TYPE, f"<{iri}>", self.fields[rule])
        if entity and paired:
            at = _shortened(at)
            node = f"<{at}>"
            self.claims.claim(node, f"{RDF}value", entity, self.fields[rule])
            self._members(at, node, {key: members[key] for key in members if key in paired}, rule)
        return node

    def _entity(self, members: dict[str, Any], rule: Rule, entity: EntityRule) -> str | None:
        def value_at(steps: pointers.Steps) -> Any:
            return self.key if steps == (KEY,) else pointers.resolve(members, steps)

        keys = [key_text(value_at(steps)) or "" for steps in entity.keys]
        if not all(keys):
            return None
        tail = "/".join(map(iris.escape_name, keys)) if keys[1:] else iris.escape_subject(keys[0])
        node, first = f"<{iris.without_dot_segments(entity.prefix + tail)}>", len(self.claims.rows)
        self._members(self._by_content(entity.name, members), node, members, rule)
        if entity.label:
            label = value_at(entity.label)
            own = self.claims.terms_since(first, node, rule.member(entity.label[0]).iri)
            labels = list(filter(has_a_tag, own))
            if not labels and (is_number(label) or (type(label) is str and label)):
                labels = [text(text_of(label))]
            for one in labels:
                self.claims.claim(node, LABEL, one, self.fields[rule])
        return node

    def _by_content(self, name: str, members: dict[str, Any]) -> str:
        return hashed_subject(self.plan.vocabulary.instances, content_digest(name, members)) + "#"

    def _tree(
        self, at: str, node: str, value: Any, rule: Rule, tree: EntityRule, parent: str | None
    ) -> list[Found]:
        """Returns the leaves."""
        if self.claims.is_nothing(value):
            return []
        if type(value) is list:
            return [
                leaf
                for position, item in enumerate(value)
                for leaf in self._tree(f"{at}/{position}", node, item, rule.item(), tree, parent)
            ]
        own = {k: v for k, v in value.items() if k != tree.children} if type(value) is dict else {}
        branch = self._entity(own, rule, tree) if type(value) is dict else None
        if branch is None:
            return [self._term(at, node, value, rule)]
        self.claims.claim(branch, TYPE, f"<{tree.iri}>", self.fields[rule])
        if parent is not None:
            self.claims.claim(branch, f"{SKOS}broader", parent, self.fields[rule])
        if tree.children not in value or self.claims.is_nothing(value[tree.children]):
            return [Found(branch)]
        inner = rule.member(tree.children or "")
        return self._tree(at + inner.step.decode(), node, value[tree.children], inner, tree, branch)

    def _skolem(self, at: str, value: Any, rule: Rule, skolem: SkolemRule) -> Found:
        node = f"<{at}{'' if at.endswith('#') else ':'}{skolem.fragment}>"
        self.claims.claim(node, TYPE, f"<{skolem.iri}>", self.fields[rule])
        inside = at + rule.step.decode()
        if members := skolem_fields(value, skolem):
            self._members(inside, node, members, rule)
        else:
            self._values(inside, node, value, rule.entry())
        return Found(node)

    def _reference(self, at: str, node: str, members: dict[str, Any], rule: Rule) -> Found | None:
        """If the object stands for another record."""
        for stub in rule.stubs:
            value = members.get(stub.key)
            if value is not None and type(value) not in _CONTAINERS:
                link = self.link(stub.resolver, value, members)
                if link.collapse is None:
                    return None
                rest = {key: other for key, other in members.items() if key != stub.key}
                self._rest_of_stub(at, node, rest, rule, rule.member(stub.key), link)
                return Found(f"<{link.term.decode()}>", 1)
        if rule.href is None:
            return None
        key = next((k for k in members if rule.member(k).iri == rule.href.href_predicate), None)
        if key is None or type(members[key]) is not str:
            return None
        target = rule.href.find(self.plan.targets.index, members[key], own_url(self.record.data))
        if target is None or target is AMBIGUOUS:
            return None
        self.claims.left_out["drop"] += values_in(members) - 1
        return Found(f"<{target.subject.decode()}>", 1)

    def _rest_of_stub(
        self, at: str, node: str, rest: dict[str, Any], rule: Rule, reference: Rule, link: Link
    ) -> None:
        target, field = f"<{link.term.decode()}>", self.fields[rule]
        said = {key: value for key, value in rest.items() if value not in (None, [], {})}
        listed = {key: value for key, value in said.items() if key in (link.collapse or ())}
        if link.fields is not None:
            listed = {k: v for k, v in listed.items() if link.fields.get(k) == field_mark(v)}
        else:
            self._members(self._by_content(target, listed), target, listed, rule)
        if any(key not in listed and not rule.member(key).dropped for key in said):
            detail = f"<{_shortened(at)}>"
            self.claims.claim(node, f"{SQUASHAGE}linkDetail", detail, field)
            self.claims.claim(detail, f"{SQUASHAGE}property", f"<{rule.iri}>", field)
            self.claims.claim(detail, f"{SQUASHAGE}target", target, field)
            self.claims.claim(detail, reference.iri, target, field)
            self._members(_shortened(at), detail, rest, rule)
            return
        for key, value in rest.items():
            is_on_the_target = key in listed and link.fields is None
            if not is_on_the_target and not self.claims.is_nothing(value):
                self.claims.leave_out(value, "repeat" if key in listed else "drop")


def _as_one_literal(array: list[Any]) -> str | None:
    literal = coordinates(array) if type(array[0]) is list else None
    return literal and canonical(literal)


def _shortened(at: str) -> str:
    if len(at) * 4 <= iris.LONGEST_TAIL:
        return at
    anchor, _, path = at.partition("#")
    return f"{anchor}#{iris.shorten(path)}"
