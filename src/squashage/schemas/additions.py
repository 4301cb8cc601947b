"""The refinement `add`: more triples about a record, from templates."""

from collections.abc import Iterator, Mapping
from typing import Any

from squashage.config.refinement import KEY, Addition
from squashage.errors import ConfigError
from squashage.model.record import own_url
from squashage.rdf.datatypes import Retyping
from squashage.rdf.iris import absolute, escape_name
from squashage.rdf.languages import checked_tag, language_tag
from squashage.rdf.namespaces import RDF, XSD, expand
from squashage.rdf.triples import Term, tagged
from squashage.text.templates import Template


class AdditionRule:
    """One entry of `add`."""

    def __init__(self, addition: Addition, predicate: str, prefixes: Mapping[str, str]) -> None:
        _check(addition)
        self.predicate = predicate
        self.place = f"add {addition.predicate}"
        self.is_edge = addition.iri is not None
        self._template = Template(addition.text or _expanded(addition.iri or "", prefixes))
        self._retyping = self._language = None
        self.datatype = "" if self.is_edge else f"{XSD}string"
        """Of its literals."""
        if addition.datatype:
            self._retyping = Retyping(expand(addition.datatype, prefixes), place=self.place)
            self.datatype = self._retyping.iri
        if addition.language:
            self._language = (
                KEY if addition.language == KEY else checked_tag(addition.language, self.place)
            )
            self.datatype = f"{RDF}langString"
        self.constant = self._template.constant if self.is_edge else None
        """The IRI, if it is the same for every record."""

    def terms(self, data: dict[str, Any]) -> Iterator[tuple[str, Term | None]]:
        """Each text, with its term; or with `None`, if it cannot be what was asked for."""
        is_whole = self._template.is_one_value
        for text, key in self._template.texts(
            data, escape_name if self.is_edge and not is_whole else str
        ):
            if self.is_edge:
                iri = absolute(text, own_url(data) if is_whole else None)
                yield text, iri.encode() if iri else None
            elif self._retyping is not None:
                yield text, self._retyping.term(text)
            elif self._language == KEY:
                tag = language_tag(key or "")
                yield text, tagged(text, tag) if tag else None
            else:
                yield text, tagged(text, self._language) if self._language else text


def _expanded(template: str, prefixes: Mapping[str, str]) -> str:
    """What comes before the first pointer must be an IRI or a CURIE, unless it is nothing."""
    head, brace, rest = template.partition("{/")
    if head.endswith("://") or not head:
        return template
    return expand(head, prefixes, "add") + brace + rest


def _check(addition: Addition) -> None:
    kinds = [key for key in ("iri", "datatype", "language") if getattr(addition, key)]
    if (addition.text is None) == (addition.iri is None) or len(kinds) > 1:
        cause = f"the entry for {addition.predicate!r} does not say one kind of value"
        fix = "Give 'iri', or give 'text' with at most one of 'datatype' and 'language'."
        raise ConfigError("CONFIG_INVALID", cause, "add", fix)
