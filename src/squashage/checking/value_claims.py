"""The term that each single value must be, by docs/mapping.md and the plan's rules."""

from typing import Any

from squashage.checking.claims import Claims, canonical, plain_literal, text
from squashage.checking.written_values import says_the_same
from squashage.linking.resolver import Link, Resolver
from squashage.model import pointers
from squashage.model.on_demand import OnDemand
from squashage.model.record import Record, own_url
from squashage.model.values import text_of
from squashage.operations.datatype import Retyped
from squashage.plan.nested_labels import is_a_label
from squashage.plan.plan import Plan
from squashage.plan.rule import Rule
from squashage.rdf import temporal
from squashage.rdf.iris import absolute, escape_name
from squashage.rdf.languages import language_tag
from squashage.rdf.namespaces import RDF, RDFS, XSD

TYPE, LABEL = f"{RDF}type", f"{RDFS}label"


class ValueClaims:
    """Knows where in which record the reading is."""

    def __init__(self, plan: Plan, claims: Claims) -> None:
        self.plan = plan
        self.claims = claims
        self.record = Record("", 0, None, "", None)
        self.subject = b""
        self.holder: dict[str, Any] = {}
        """The object that has the field at hand."""
        self.key: str | None = None
        """Of the nearest entry of a map."""
        self.fields: dict[Any, str] = OnDemand(lambda rule: pointers.spell(rule.path))  # type: ignore[attr-defined]

    def link(self, resolver: Resolver, value: Any, holder: dict[str, Any]) -> Link:
        return resolver.resolve(value, holder, self.record, self.subject)

    def single(self, value: Any, rule: Rule) -> str:
        if rule.plain_text:
            return plain_literal(value)
        if rule.resolver and (target := self.link(rule.resolver, value, self.holder).term):
            return f"<{target.decode()}>"
        if rule.term_class is not None:
            term = f"<{rule.term_class.term_prefix}{escape_name(text_of(value))}>"
            self.claims.claim(term, TYPE, f"<{rule.term_class.iri}>", self.fields[rule])
            self.claims.claim(term, LABEL, text(text_of(value)), self.fields[rule])
            return term
        if rule.conversion is not rule.language and rule.conversion is not None:
            # A conversion is a function of one value, which its own tests hold to the standard.
            if (made := rule.conversion.term(value, self.holder, self.key)) is not None:
                return self._converted(value, canonical(made), rule)
        elif type(value) is str and (tag := self.language(rule)):
            return f"{text(value)}@{tag.lower()}"
        if type(value) is not str:
            return plain_literal(value)
        if rule.promoted:
            iri = absolute(value, own_url(self.record.data))
            return f"<{iri}>" if iri else text(value)
        found = temporal.format_of(value) if rule.formats else None
        return f"{text(value)}^^<{XSD}{temporal.FORMATS[found]}>" if found else text(value)

    def _converted(self, value: Any, term: str, rule: Rule) -> str:
        """A value that was written otherwise is due as it was, unless the term says all of it."""
        source = rule.conversion.source if isinstance(rule.conversion, Retyped) else None
        if source is None or (type(value) is not str and source[0].isdigit()):
            return term
        if not says_the_same(text_of(value), term.split('"')[1], source):
            return plain_literal(value)
        self.claims.respelt[f"{rule.owner} {self.fields[rule]} ({source})"] += 1
        return term

    def language(self, rule: Rule) -> str | None:
        if rule.language is None or rule.language.tag:
            return rule.language.tag if rule.language else None
        neighbour = rule.language.neighbour
        said = pointers.resolve(self.holder, neighbour) if neighbour else self.key
        return language_tag(said) if type(said) is str else None

    def links_inside(self, node: str, value: Any, rule: Rule) -> None:
        strings = [one for one in pointers.find_all(value, ("**",)) if type(one) is str]
        for text_link in rule.text_links:
            for mention in [found for one in strings for found in text_link.resolver.mentions(one)]:
                if target := self.link(text_link.resolver, mention, self.holder).term:
                    edge = f"<{target.decode()}>"
                    self.claims.claim(node, text_link.edges.iri, edge, self.fields[rule])

    def link_of_key(self, node: str, key: str, rule: Rule) -> None:
        if rule.key_link and (target := self.link(rule.key_link.resolver, key, self.holder).term):
            edge = rule.key_link.edges.iri
            self.claims.claim(node, edge, f"<{target.decode()}>", self.fields[rule])

    def labels(self, node: str, value: Any, rule: Rule, terms: list[str]) -> None:
        """`terms` are what the field gave."""
        if any(map(has_a_tag, terms)):
            texts = [term for term in terms if has_a_tag(term) or term.endswith('"')]
        else:
            items = value if type(value) is list else [value]
            texts = [text(text_of(item)) for item in items if is_a_label(item)]
        for predicate in rule.also:
            for one in texts:
                self.claims.claim(node, predicate.decode(), one, self.fields[rule])


def has_a_tag(term: str) -> bool:
    return term.startswith('"') and not term.endswith(('"', ">"))
