"""Links inside Markdown and HTML that lead to records."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from squashage.config.jsonc import Noted
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.places import places
from squashage.survey.profile.profile import Profile
from squashage.text import regexes

# Not a name in the dump's vocabulary, where a field might have it too.
PREDICATE = "dct:references"
# What comes before an address, in the config's dialect of regexes, which Python's reads alike.
_OPENINGS = {"Markdown": r"\]\(", "HTML": r"""href=["']"""}
_ADDRESS = r"""[^\s"'()<>#]"""
_LEAST_TARGETS = 3
_LEAST_CHARACTERS = 20


class _Field(NamedTuple):
    """A field whose texts have links of one syntax."""

    owner: str
    steps: Steps
    syntax: str


def rules_for_texts(profile: Profile, identities: Mapping[str, Key | None]) -> list[Noted]:
    addresses = dict(_addresses_in_texts(profile))
    holders = _keys_that_hold(profile, {one for found in addresses.values() for one in found})
    rules = []
    for field, found in addresses.items():
        by_pointer: dict[str, dict[str, list[Key]]] = defaultdict(lambda: defaultdict(list))
        for address in sorted(found):
            for key in holders.get(address, ()):
                by_pointer[key.pointer][address].append(key)
        hits = max(by_pointer.values(), key=len, default={})
        start = os.path.commonprefix(list(hits))
        # Links to other sites would only dangle, so the rule looks for this one's.
        start = start[: start.rfind("/") + 1]
        alike = [address for address in found if address.startswith(start)]
        if len(hits) >= _LEAST_TARGETS and 2 * len(hits) >= len(alike):
            keys = list(dict.fromkeys(key for held in hits.values() for key in held))
            said = f"{len(hits):,} of {len(alike):,} sampled {field.syntax} links lead to records."
            rules.append(Noted(_rule(field, start, keys, identities), said))
    return rules


def _rule(
    field: _Field, start: str, keys: list[Key], identities: Mapping[str, Key | None]
) -> dict[str, Any]:
    rule = {
        "from": pointers.spell(field.steps),
        "in": [field.owner],
        "match": f"{_OPENINGS[field.syntax]}(?<key>{regexes.literal(start)}{_ADDRESS}+)",
        "to": sorted({key.owner for key in keys}),
        "predicate": PREDICATE,
        "selfLinks": False,
    }
    if any(identities.get(key.owner) is not key for key in keys):
        rule["by"] = keys[0].pointer
    return rule


def _addresses_in_texts(profile: Profile) -> Iterator[tuple[_Field, set[str]]]:
    for owner, root in sorted(profile.roots.items()):
        examples = [
            one for one in profile.examples(owner) if b"](" in one.text or b"href=" in one.text
        ]
        for steps, place in places(root) if examples else ():
            strings = place.types["string"]
            # A long text is not in the sample, and the examples show those.
            is_long = strings and place.characters >= _LEAST_CHARACTERS * strings
            has_links = any("](" in str(text) or "href=" in str(text) for text in place.sample)
            if not has_links and not (is_long and not place.sample_is_whole):
                continue
            if place.web_addresses == strings:
                continue
            values = [pointers.find_all(one.data, steps) for one in examples]
            text = "\n".join(value for found in values for value in found if type(value) is str)
            for syntax, opening in _OPENINGS.items():
                if found := set(re.findall(f"{opening}({_ADDRESS}+)", text)):
                    yield _Field(owner, steps, syntax), found


def _keys_that_hold(profile: Profile, addresses: set[str]) -> dict[str, list[Key]]:
    """A bare number or word in a link is too common to be evidence."""
    wanted = {address for address in addresses if "/" in address or "." in address}
    holders: dict[str, list[Key]] = defaultdict(list)
    for keys in profile.keys.values() if wanted else ():
        for key in keys:
            is_like_one = any("/" in str(one) or "." in str(one) for one in key.summary.sample)
            # A field that merely holds an address, such as an image's, does not name its record.
            if is_like_one and key.kind < KeyKind.ATTRIBUTE and key.is_unique:
                for (values,) in profile.store.rows(key.owner, key.steps):
                    for address in wanted.intersection(values):
                        holders[address].append(key)
    return holders
