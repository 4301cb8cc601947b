"""The `discriminator` for the kinds whose classes come from one field."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from squashage.classify.discriminator import sanitized
from squashage.config.jsonc import Noted
from squashage.model import pointers
from squashage.survey.classes.class_fields import Labelling
from squashage.survey.classes.kinds import Kind
from squashage.survey.classes.namesakes import keep_apart
from squashage.survey.classes.naming import Compounds
from squashage.survey.layouts.file_groups import globs_of
from squashage.survey.layouts.in_dump import groups_of
from squashage.survey.layouts.places import of_type
from squashage.survey.layouts.tables import Table
from squashage.survey.likeness import share
from squashage.text.names import type_name
from squashage.text.regexes import literal

_LAST_NAME = re.compile(r"[^:/#.\\]*$")
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*")
_MOST_NAMES_LISTED = 200


def discriminator(
    labelling: Labelling, kinds: Sequence[Kind], every: Sequence[Table], compounds: Compounds
) -> Noted:
    first, *others = map(pointers.spell, labelling.fields)
    config: dict[str, Any] = {"from": first, "fallback": others[0]} if others else {"from": first}
    values = [
        record.values.get(steps)
        for kind in kinds
        for record in kind.sample
        for steps in labelling.fields
    ]
    listed = [text for texts in of_type(tuple, values) for text in texts]
    if listed:
        config["everyItem"] = True
    types = sorted({*of_type(str, values), *listed})
    config |= _spelling(types, compounds)
    keep_apart(config, types)
    own = [one for kind in kinds for one in kind.tables]
    # A plain `type` may mean something else in the other tables.
    if len(own) < sum(not one.group.is_listing for one in every):
        config |= _scope(own, every)
    return Noted(config, f"Classes from the field {first}: {labelling.evidence}.")


def _spelling(texts: Sequence[str], compounds: Compounds) -> dict[str, Any]:
    """`schema:Book` and `shop.book` are Book, unless another namespace has a book too."""
    spaces = {text: _LAST_NAME.sub("", text, 1) for text in texts}
    shared = _LAST_NAME.sub("", os.path.commonprefix(list(spaces.values())), 1)
    config: dict[str, Any] = {}
    matched = {text: text for text in texts}
    if any(space.endswith((":", "/", "#")) for space in spaces.values()):
        config["match"] = "(?<class>[^:/#]+)$"
        matched = {text: re.split("[:/#]", text)[-1] for text in texts}
    elif shared:
        config["match"] = f"^(?:{literal(shared)})?(?<class>.+)$"
        matched = {text: text.removeprefix(shared) for text in texts}
    # A name such as `OpeningHours` is a class's already, and keeps its plural.
    if all(map(_CLASS_NAME.fullmatch, matched.values())):
        return config | {"sanitize": "pascalCase"}
    shortened = {} if config else _without_namespaces(spaces)
    names = {}
    for text, one in matched.items():
        name = compounds.parted(type_name(shortened.get(text, one)))
        if name != sanitized(one, "singular"):
            names[text] = name
    config["sanitize"] = "singular"
    return config | {"names": names} if 0 < len(names) <= _MOST_NAMES_LISTED else config


def _without_namespaces(spaces: dict[str, str]) -> dict[str, str]:
    """The texts that are clear without theirs. In `order.created` the last word is no noun."""
    last = {text: text.removeprefix(space) for text, space in spaces.items()}
    uses = Counter(map(type_name, last.values()))
    are_events = share(word.endswith("ed") for word in last.values()) >= 0.3
    if are_events or not all(spaces.values()) or share(n == 1 for n in uses.values()) < 0.9:
        return {}
    return {text: word for text, word in last.items() if uses[type_name(word)] == 1}


def _scope(own: Sequence[Table], every: Sequence[Table]) -> dict[str, Any]:
    mine, groups = groups_of(own), groups_of(every)
    scope: dict[str, Any] = {}
    if len(mine) < len(groups):
        scope["files"] = globs_of(mine, groups)
    counts = Counter(one.group for one in every)
    if sum(counts[group] for group in mine) > len(own):
        scope["records"] = sorted({one.pointer for one in own})
    return scope
