"""The checked way for a plugin to add triples."""

from dataclasses import dataclass
from typing import Any

from squashage.errors import ConfigError, RecordError
from squashage.model.values import exact
from squashage.plan.vocabulary import Vocabulary
from squashage.rdf.iris import is_iri
from squashage.rdf.triples import Term, literal


@dataclass(frozen=True)
class Iri:
    """An IRI, as against a string that looks like one."""

    value: str

    def __post_init__(self) -> None:
        if not isinstance(self.value, str) or not is_iri(self.value):
            cause = f"{self.value!r} is not an absolute IRI"
            raise RecordError("IRI_INVALID", cause, fix="Percent-encode what comes from data.")


def predicate_iri(predicate: str | Iri, vocabulary: Vocabulary) -> str:
    if isinstance(predicate, Iri):
        return predicate.value
    try:
        return vocabulary.named_predicate(predicate)
    except ConfigError as error:
        raise RecordError(error.code, error.cause, fix=error.fix) from None


def object_term(value: Any) -> Term:
    if isinstance(value, Iri):
        return value.value.encode()
    term = literal(exact(value))
    # Half a surrogate pair, or too many digits, must fail here, where it costs one record.
    str(term).encode()
    return term
