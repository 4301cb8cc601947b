"""From summaries to draft schemas."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import quote

import msgspec

from squashage.rdf.iris import escape_name
from squashage.schemas import evidence, keywords
from squashage.schemas.keywords import Schema
from squashage.schemas.sharing import Names, Shape, Use, find_shapes
from squashage.schemas.summary import WITHOUT_ZONE, Summary
from squashage.text.names import file_stem, name_key, type_name

DRAFT_ENDING = ".draft.json"


def id_base(vocabulary: str) -> str:
    """Where schemas' `$id`s start. An `$id` may have no fragment, and a vocabulary often does."""
    return quote(vocabulary.replace("#", "/"), safe="%/:?=&@+,;")


def class_stems(names: Sequence[str]) -> dict[str, str]:
    folded = Counter(name.casefold() for name in names)
    ends = {name: f"~{hashlib.sha256(name.encode()).hexdigest()[:6]}" for name in names}
    return {name: file_stem(name) + ends[name] * (folded[name.casefold()] > 1) for name in names}


def induce(
    roots: Mapping[str, Summary], vocabulary: str, taken: Sequence[str] = ()
) -> dict[str, Schema]:
    """Each draft, by its path below the folder of drafts. No shared shape gets a `taken` name."""
    return _Drafts(roots, id_base(vocabulary), taken).all


def renamed(draft: Schema, name: str, stem: str, vocabulary: str) -> Schema:
    """A class's draft, under another name."""
    base = id_base(vocabulary)
    return draft | {"$id": _id_of(base, stem), "title": name, keywords.CLASS: _iri_of(base, name)}


def _id_of(base: str, path: str) -> str:
    return f"{base}schemas/inferred/{quote(path)}{DRAFT_ENDING}"


def _iri_of(base: str, name: str) -> str:
    return base + quote(escape_name(name), safe="%")


def fingerprints(roots: Mapping[str, Summary]) -> dict[str, dict[str, list[str]]]:
    """The keys that at least half of each class's records have."""
    common = {
        name: sorted(
            key
            for key, count in root.presence.items()
            if 2 * count >= root.types["object"] and key != "_source"
        )
        for name, root in sorted(roots.items())
    }
    return {name: {"keys": keys} for name, keys in common.items() if keys}


class _Enum(msgspec.Struct):
    uses: set[Use] = set()
    references: list[Schema] = []


class _Drafts:
    def __init__(self, roots: Mapping[str, Summary], base: str, taken: Sequence[str]) -> None:
        self.all: dict[str, Schema] = {}
        self._base = base
        self._shapes = find_shapes(roots)
        self._enums: dict[tuple[str, tuple[str, ...]], _Enum] = {}
        names = Names([*roots, *taken, "IriString"])
        shapes = sorted(dict.fromkeys(self._shapes.values()), key=lambda s: -len(s.uses))
        for shape in shapes:
            shape.name = names.give(shape.uses, shape.places[0].fields)
        for name, stem in class_stems(sorted(roots)).items():
            body = self._object([roots[name]], {Use(name, "", "")})
            body[keywords.CLASS] = _iri_of(base, name)
            self._add(stem, name, body | {"additionalProperties": True})
        for shape in shapes:
            self._add(self._path_of(shape), shape.name, self._object(shape.places, shape.uses))
        for (_, values), enum in self._enums.items():
            self._add_enum(names.give(enum.uses), values, enum)

    def _path_of(self, shape: Shape) -> str:
        return f"objects/{file_stem(shape.name)}"

    def _add(self, path: str, title: str, body: Schema) -> str:
        head = {"$schema": keywords.DIALECT, "$id": _id_of(self._base, path), "title": title}
        self.all[path + DRAFT_ENDING] = head | body
        return _id_of(self._base, path)

    def _add_enum(self, name: str, values: tuple[str, ...], enum: _Enum) -> None:
        body: Schema = {"type": "string", "enum": list(values), keywords.OBSERVED: True}
        if len(values) == 1 and {name_key(use.owner) for use in enum.uses} == {name_key(values[0])}:
            body[keywords.DISCRIMINATOR] = True
        address = self._add(f"primitives/{file_stem(name)}", name, body)
        for reference in enum.references:
            reference["$ref"] = address

    def _object(self, places: list[Summary], uses: set[Use]) -> Schema:
        """`places` all have one shape, and so the same keys."""
        properties = {
            key: self._value(
                [place.fields[key] for place in places],
                key,
                {Use(use.owner, use.key, key) for use in uses},
                (),
            )
            for key in places[0].fields
        }
        required = evidence.required_keys(places[0])
        return {"type": "object", "properties": properties} | (
            {"required": required} if required else {}
        )

    def _value(
        self, places: list[Summary], key: str, uses: set[Use], inside: tuple[Summary, ...]
    ) -> Schema:
        first = places[0]
        kinds = evidence.json_types(first)
        if first in inside or kinds in ([], ["null"]):
            return {}
        seen = Summary()
        for place in dict.fromkeys(places):
            seen.absorb_values(place)
        seen.trim_sample()
        named: list[Schema] = []
        if first.fields:
            named.append({"$ref": _id_of(self._base, self._path_of(self._shapes[first]))})
            kinds.remove("object")
        if "string" in kinds and (primitive := self._primitive(seen, key, uses)):
            named.append(primitive)
            kinds.remove("string")
        rest: Schema = {"type": kinds[0] if len(kinds) == 1 else kinds} if kinds else {}
        if {"string", "integer", "number"} & set(kinds):
            rest |= _scalar_hints(seen, key)
        if first.items:
            items = [place.items for place in places if place.items]
            rest["items"] = self._value(items, key, uses, (*inside, first))
        if first.entry:
            entries = [place.entry for place in places if place.entry]
            rest["additionalProperties"] = self._value(entries, key, uses, (*inside, first))
            rest[keywords.MAP] = True
        branches = [*named, rest] if rest else named
        return branches[0] if len(branches) == 1 else {"anyOf": branches}

    def _primitive(self, seen: Summary, key: str, uses: set[Use]) -> Schema | None:
        if evidence.is_iri_candidate(seen):
            body = {"type": "string", keywords.IRI: True}
            return {"$ref": self._add("primitives/IriString", "IriString", body)}
        values = evidence.enum_of(seen, key)
        if values is None:
            return None
        # Its name depends on all of its uses, so the reference is filled in last.
        enum = self._enums.setdefault((type_name(key), tuple(values)), _Enum())
        enum.uses |= uses
        enum.references.append({"$ref": ""})
        return enum.references[-1]


def _scalar_hints(seen: Summary, key: str) -> Schema:
    hints: Schema = {}
    if formats := evidence.temporal_formats(seen):
        # The standard's `format` takes one name, and its times must have a zone.
        if len(formats) == 1 and WITHOUT_ZONE not in seen.formats:
            hints["format"] = formats[0]
        else:
            hints[keywords.FORMAT] = formats
    if bounds := evidence.bounds_of(seen, key):
        hints |= {"minimum": bounds[0], "maximum": bounds[1], keywords.OBSERVED: True}
    if values := evidence.few_values(seen, key):
        hints[keywords.DISTINCT] = values
    return hints
