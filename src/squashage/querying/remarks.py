"""What a user should know beside an answer."""

from typing import Any, NamedTuple

from pyoxigraph import Literal

from squashage.querying.numbers import is_text, number_of
from squashage.rdf.namespaces import local_name

_LONGEST_QUOTED = 60


class Remark(NamedTuple):
    code: str
    message: str

    def __str__(self) -> str:
        return f"{self.message} [{self.code}]"


def excerpt(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTED else text[: _LONGEST_QUOTED - 1] + "…"


def described(term: Any) -> str:
    if not isinstance(term, Literal):
        return f"the IRI {term}"
    if is_text(term):
        return f"the text {excerpt(str(term))}"
    kind = "number" if number_of(term) else local_name(term.datatype.value)
    return f"the {kind} {excerpt(term.value)}"
