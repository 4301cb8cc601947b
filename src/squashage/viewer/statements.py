"""A graph's statements, gathered by subject and then by predicate. Graph names are left out."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from squashage.rdf.namespaces import RDF, RDFS

TYPE = RDF + "type"
LABEL = RDFS + "label"
BLANK = "_:"


class Text(NamedTuple):
    """A literal."""

    value: str
    kind: str
    """What the page calls it, such as `integer` or `@en`. Empty for a plain string."""


Term = str | Text
"""A node is its IRI, or `_:` and a number."""

Triple = tuple[str, str, Term]

Description = dict[str, Sequence[Term]]
"""The objects of one subject, by predicate."""


class Statements:
    """A whole graph, in memory."""

    def __init__(self, triples: Iterable[Triple]) -> None:
        self.about: dict[str, Description] = {}
        """What is said of each subject, in the order of the file."""
        self.predicates: set[str] = set()
        self.count = 0
        last_subject = None
        description: Description = {}
        for subject, predicate, term in triples:
            self.count += 1
            # A subject's statements nearly always come together.
            if subject is not last_subject:
                last_subject = subject
                description = self.about.setdefault(subject, {})
            earlier = description.get(predicate)
            if earlier is None:
                # Most predicates have one object, and a tuple takes less memory than a list.
                description[predicate] = (term,)
            elif isinstance(earlier, list):
                earlier.append(term)
            else:
                description[predicate] = [*earlier, term]
        self.predicates.update(*self.about.values())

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
