"""`add`: more triples about a record, from templates."""

from collections.abc import Callable, Iterator
from typing import Any

import msgspec

from squashage.config.checking import convert
from squashage.config.section import Section
from squashage.errors import ConfigError
from squashage.model.record import own_url
from squashage.operations.effects import KEY, Statement
from squashage.operations.operation import Effect, Mark, Operation, Refiner, Text, View, Vocabulary
from squashage.rdf.datatypes import Retyping
from squashage.rdf.iris import absolute, escape_name
from squashage.rdf.languages import checked_tag, language_tag
from squashage.rdf.namespaces import RDF, XSD
from squashage.rdf.triples import Term, tagged
from squashage.text.templates import Template, pointers_in


class Addition(Section):
    """One more triple about each record."""

    predicate: Text
    text: Text | None = None
    iri: Text | None = None
    datatype: Text | None = None
    language: Text | None = None


class FromTemplate(Statement):
    """Fills one addition's template in from each record."""

    warning = "ADD_NOT_APPLIED"

    def __init__(self, addition: Addition, predicate: str, expand: Callable[[str], str]) -> None:
        _check(addition)
        self.predicate = predicate
        self.place = f"add {addition.predicate}"
        self._template = Template(addition.text or _expanded(addition.iri or "", expand))
        self._retyping = self._language = None
        self.datatype = "" if addition.iri else f"{XSD}string"
        if addition.iri:
            self.constant = self._template.constant
        if addition.datatype:
            self._retyping = Retyping(expand(addition.datatype), place=self.place)
            self.datatype = self._retyping.iri
        if addition.language:
            self._language = (
                KEY if addition.language == KEY else checked_tag(addition.language, self.place)
            )
            self.datatype = f"{RDF}langString"

    def terms(self, record: dict[str, Any]) -> Iterator[tuple[str, Term | None]]:
        is_whole, is_edge = self._template.is_one_value, not self.datatype
        for text, key in self._template.texts(
            record, escape_name if is_edge and not is_whole else str
        ):
            if is_edge:
                iri = absolute(text, own_url(record) if is_whole else None)
                yield text, iri.encode() if iri else None
            elif self._retyping is not None:
                yield text, self._retyping.term(text)
            elif self._language == KEY:
                tag = language_tag(key or "")
                yield text, tagged(text, tag) if tag else None
            else:
                yield text, tagged(text, self._language) if self._language else text


class Add(Operation):
    key = "add"
    settings = list[Addition]
    warnings = {
        FromTemplate.warning: "Templates gave no valid IRI, which is left out, or no value of "
        "their datatype or language, which stays a text: {fields}."
    }

    def refine(self, refiner: Refiner, said: list[Addition]) -> None:
        for addition in said:
            FromTemplate(addition, refiner.class_named(addition.predicate), refiner.iri)
            for pointer in pointers_in(addition.text or addition.iri or ""):
                refiner.check_in_record(pointer)
        refiner.schema[self.keyword] = msgspec.to_builtins(said)

    def marks(self, view: View, vocabulary: Vocabulary) -> Iterator[Mark]:
        for listed in view.annotations(self.keyword):
            for addition in convert(listed, self.settings, self.keyword):
                predicate = vocabulary.named_predicate(addition.predicate)
                statement = FromTemplate(addition, predicate, vocabulary.expand)
                yield Mark((), Effect.STATEMENT, statement)


def _expanded(template: str, expand: Callable[[str], str]) -> str:
    """What comes before the first pointer must be an IRI or a CURIE, unless it is nothing."""
    head, brace, rest = template.partition("{/")
    if head.endswith("://") or not head:
        return template
    return expand(head) + brace + rest


def _check(addition: Addition) -> None:
    kinds = [key for key in ("iri", "datatype", "language") if getattr(addition, key)]
    if (addition.text is None) == (addition.iri is None) or len(kinds) > 1:
        cause = f"the entry for {addition.predicate!r} does not say one kind of value"
        fix = "Give 'iri', or give 'text' with at most one of 'datatype' and 'language'."
        raise ConfigError("CONFIG_INVALID", cause, "add", fix)
