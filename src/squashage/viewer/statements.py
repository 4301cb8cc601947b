"""A graph's statements, gathered by subject and then by predicate. Graph names are left out."""

from collections.abc import Sequence

import msgspec

from squashage.rdf.namespaces import RDF, RDFS

TYPE = RDF + "type"
LABEL = RDFS + "label"
BLANK = "_:"


class Text(msgspec.Struct, frozen=True, gc=False, rename={"value": "literal", "kind": "type"}):
    """A literal. As JSON it is in the form that the page reads."""

    value: str
    kind: str
    """What the page calls it, such as `integer` or `@en`. Empty for a plain string."""


Term = str | Text
"""A node is its IRI, or `_:` and a number."""

Description = dict[str, Sequence[Term]]
"""The objects of one subject, by predicate."""


class Statements:
    """A whole graph, in memory."""

    def __init__(self, about: dict[str, Description], count: int) -> None:
        self.about = about
        """What is said of each subject, in the order of the file."""
        self.count = count
        self.predicates: set[str] = set().union(*about.values())

    def types(self, subject: str) -> list[str]:
        terms = self.about[subject].get(TYPE, ())
        return [term for term in dict.fromkeys(terms) if isinstance(term, str)]

    def label(self, subject: str) -> str:
        """A minted link target has no `rdfs:label`, but usually the name from its stub."""
        description = self.about[subject]
        names = [name for name in description if name.endswith(("#name", "/name"))]
        for predicate in (LABEL, *names):
            for term in description.get(predicate, ()):
                if isinstance(term, Text) and term.value:
                    return term.value
        return ""
