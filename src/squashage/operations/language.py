"""`language`: tags texts with their language."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from squashage.config.section import Section
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.operations.effects import KEY, Conversion
from squashage.operations.operation import Effect, Mark, PerField, Refiner, Text, Vocabulary
from squashage.rdf.languages import checked_tag, language_tag
from squashage.rdf.namespaces import RDF
from squashage.rdf.triples import Term, tagged


class LanguageField(Section):
    """The language is what a field beside the text says."""

    pointer: Text = msgspec.field(name="from")


@dataclass(frozen=True)
class Tagged(Conversion):
    """With a fixed tag; else by the field beside the text that has it; else by a map's key."""

    tag: str | None = None
    neighbour: Steps | None = None
    reads_holder: bool = False
    datatype = f"{RDF}langString"
    warning = "LANGUAGE_NOT_APPLIED"

    def tag_for(self, holder: dict[str, Any], key: str | None) -> str | None:
        said = pointers.resolve(holder, self.neighbour) if self.neighbour else key
        return self.tag or (language_tag(said) if type(said) is str else None)

    def term(self, value: Any, holder: dict[str, Any], key: str | None) -> Term | None:
        tag = self.tag_for(holder, key)
        return tagged(value, tag) if tag and type(value) is str else None


BY_KEY = Tagged()


class Language(PerField):
    key = "language"
    settings = dict[str, Text | LanguageField]
    warnings = {
        Tagged.warning: "Values got no 'language', as they are not text or what names it is "
        "no language tag: {fields}."
    }

    def refine(self, refiner: Refiner, said: dict[str, Any]) -> None:
        super().refine(refiner, said)
        typed = set(map(_whole, refiner.refinement.get("datatype", ())))
        for field in said:
            if _whole(field) in typed:
                refiner.warn("WITH_DATATYPE", f"{field!r} has a datatype, and so gets no tag.")

    def check(self, refiner: Refiner, field: str, said: str | LanguageField) -> None:
        if isinstance(said, LanguageField):
            refiner.check_key(_whole(field)[:-1], said.pointer, f"beside {field!r}")
        elif said == KEY:
            refiner.make_nearest_map(field)
        else:
            checked_tag(said, f"language.{field}")

    def mark(self, field: str, said: str | LanguageField, vocabulary: Vocabulary) -> Iterator[Mark]:
        if isinstance(said, LanguageField):
            tags = Tagged(neighbour=pointers.parse_field(said.pointer), reads_holder=True)
        else:
            tags = BY_KEY if said == KEY else Tagged(checked_tag(said))
        yield Mark.at(field, Effect.CONVERSION, tags)


def _whole(field: str) -> Steps:
    return pointers.without_last_stars(pointers.parse_field(field))
