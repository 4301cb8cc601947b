"""Different types that would get one class's name, such as `auth/Account` and `billing/Account`."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from squashage.classify.discriminator import ClassField
from squashage.config.checking import convert
from squashage.config.classification import Discriminator
from squashage.model import pointers
from squashage.schemas.summary import Summary
from squashage.survey.layouts.places import of_type
from squashage.survey.profile.places import place_at
from squashage.text.names import class_name, ends_in_a_sign, singular, type_name

_SCHEME = re.compile(r"\Ahttps?://(www\.)?")
_BETWEEN_WORDS = re.compile(r"[-_\s]+")


def _meaning(text: str) -> str:
    """What the spellings of one type have in common: `egg-groups` and `EggGroup`."""
    return singular(_BETWEEN_WORDS.sub("", _SCHEME.sub("", class_name(text))).casefold())


def types_in(roots: Mapping[str, Summary], config: dict[str, Any]) -> Iterator[str]:
    """All that a discriminator met in the dump."""
    said = convert(config, Discriminator, "the survey")
    field = ClassField(said, "the survey")
    for owner, root in roots.items():
        for pointer in filter(None, (said.pointer, said.fallback)):
            place = place_at(root, pointers.parse(pointer)) or Summary()
            for text in of_type(str, [*place.sample, *(place.items.sample if place.items else ())]):
                # In another table this field may mean something else.
                if field.class_of(text) == owner or not (said.files or said.records):
                    yield text


def keep_apart(config: dict[str, Any], types: Iterable[str]) -> bool:
    """Adds to a discriminator's `names` what these types need. True if they needed any."""
    field = ClassField(convert(config, Discriminator, "the survey"), "the survey")
    by_class: dict[str, set[str]] = defaultdict(set)
    for text in types:
        by_class[field.class_of(text)].add(text)
    names: dict[str, str] = {}
    for name, texts in sorted(by_class.items()):
        is_shared = bool(name) and len(set(map(_meaning, texts))) > 1
        given: dict[str, str] = {}
        for text in sorted(texts):
            if is_shared or ends_in_a_sign(text):
                taken = {*by_class, *names.values()} - {name}
                names[text] = given.setdefault(_meaning(text), _own_name(text, taken))
    names = {text: name for text, name in names.items() if name != field.class_of(text)}
    if names:
        config["names"] = config.get("names", {}) | names
    return bool(names)


def _own_name(text: str, taken: Collection[str]) -> str:
    """With its namespace. Where letters alone do not tell it from the others, as it was written."""
    name = type_name(_SCHEME.sub("", text))
    return name if name and name not in taken and not ends_in_a_sign(text) else text.strip()
