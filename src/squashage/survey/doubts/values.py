"""Doubts about datatypes: values that can be read in two ways."""

from collections.abc import Iterator

from squashage.schemas.summary import Summary
from squashage.survey.datatypes import Typed
from squashage.survey.doubts.asking import doubt
from squashage.survey.guesses import Doubt, as_typed
from squashage.survey.profile.places import given, place_at


def datatype_doubts(owner: str, root: Summary, typed: Typed) -> Iterator[Doubt]:
    field, place = as_typed(typed.steps), place_at(root, typed.steps)
    for choice in typed.choices[:2]:
        said = {"type": choice} if isinstance(choice, str) else choice
        datatype, way = said["type"].removeprefix("xsd:"), said.get("from")
        how = f", written as {way}" if way else ""
        yield from doubt(
            f"Is {owner} {field} of the type {datatype}{how}?",
            ["type", owner, field, datatype, *(["--from", way] if way else [])],
            (["every value can be read so"], [f"{typed.example!r} can be read in another way too"]),
            is_so=False,
            chance=0.25,
            touches=given(place) if place else 0,
        )
