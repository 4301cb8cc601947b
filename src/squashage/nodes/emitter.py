"""The checked way for a plugin to add triples."""

from dataclasses import dataclass
from typing import Any

from squashage.errors import ConfigError, RecordError
from squashage.model.trees import exact
from squashage.model.values import excerpt
from squashage.rdf.datatypes import Retyping
from squashage.rdf.iris import is_iri
from squashage.rdf.languages import checked_tag
from squashage.rdf.triples import Term, literal, spelt, tagged
from squashage.schemas.vocabulary import Vocabulary


@dataclass(frozen=True)
class Iri:
    """An IRI, as against a string that looks like one."""

    value: str

    def __post_init__(self) -> None:
        if not isinstance(self.value, str) or not is_iri(self.value):
            cause = f"{self.value!r} is not an absolute IRI"
            raise RecordError("IRI_INVALID", cause, fix="Percent-encode what comes from data.")


@dataclass(frozen=True)
class Literal:
    """A text with a datatype, which is a CURIE or an IRI, or with a language."""

    text: str
    datatype: "str | Iri | None" = None
    language: str | None = None

    def term(self, vocabulary: Vocabulary) -> Term:
        if type(self.text) is not str or (self.datatype and self.language):
            cause = "a Literal is a string, with a datatype or a language but not both"
            raise RecordError("LITERAL_INVALID", cause)
        if self.language:
            return tagged(self.text, checked_tag(str(self.language), "Literal"))
        if not self.datatype:
            return self.text
        iri = self.datatype.value if isinstance(self.datatype, Iri) else self.datatype
        term = Retyping(vocabulary.expand(iri), place="Literal").term(self.text)
        if term is None:
            raise RecordError("LITERAL_INVALID", f"{excerpt(self.text)} is not a valid {iri}")
        return term


def predicate_iri(predicate: str | Iri, vocabulary: Vocabulary) -> str:
    try:
        iri = (
            predicate.value if isinstance(predicate, Iri) else vocabulary.named_predicate(predicate)
        )
    except ConfigError as error:
        raise RecordError(error.code, error.cause, fix=error.fix) from None
    # A plain string, since a plugin's own enum might not reach another process.
    return str.__str__(iri)


def object_term(value: Any, vocabulary: Vocabulary) -> Term:
    if isinstance(value, Iri):
        return value.value.encode()
    try:
        term = value.term(vocabulary) if isinstance(value, Literal) else literal(exact(value))
    except ConfigError as error:
        raise RecordError(error.code, error.cause, fix=error.fix) from None
    # Half a surrogate pair, or too many digits, must fail here, where it costs one record.
    spelt(term).encode()
    return term
