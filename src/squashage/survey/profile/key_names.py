"""What sort of key a unique field is, by its name and by the look of its values."""

import re
from collections import Counter
from enum import IntEnum
from functools import lru_cache

from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey import lexicon, other_languages
from squashage.survey.lexicon import joined, last_noun, nouns, plain
from squashage.survey.profile.class_names import ClassNames
from squashage.survey.profile.value_kinds import is_address, site_of

_PICTURE = re.compile(r"\.(jpe?g|png|gif|svg|webp|mp[34])(\?|$)", re.IGNORECASE)


_STARTS = {"id", *other_languages.CODES}
_OF = {"de", "del", "do", "da", "di", "du", "der"}
_ENDINGS = ("uuid", "id", "key", "code", "ref", *other_languages.ENDINGS_OF_CODES)


class KeyKind(IntEnum):
    """The likeliest identity first."""

    ADDRESS = 0
    ID = 1
    """`id`, `customer_id` in Customer, or the key that a record lies under."""
    CODE = 2
    """`slug`, `isbn`, `bom-ref`."""
    LABEL = 3
    ATTRIBUTE = 4
    """Unique, perhaps by accident: an e-mail address, a city."""
    FILE = 5


@lru_cache(maxsize=16384)
def split_key_name(name: str) -> tuple[str, str]:
    """`c_custkey` is cust and key. A name that does not end like a key's is all stem."""
    words = [word for word in nouns(name) if len(word) > 1] or list(nouns(name))
    if words and words[-1] in lexicon.IDS | lexicon.CODES:
        return "".join(words[:-1]), words[-1]
    if words[1:] and words[0] in _STARTS:
        return "".join(word for word in words[1:] if word not in _OF), words[0]
    whole = "".join(words)
    for ending in _ENDINGS:
        if whole.endswith(ending) and len(whole.encode()) >= len(ending) + 3:
            return whole.removesuffix(ending), ending
    return whole, ""


def kind_of_id(name: str, place: Summary, root: Summary, *, is_nested: bool) -> KeyKind:
    """For a field that is called an id or a URL, or that the layout says is an id."""
    if not all(map(is_address, place.sample)):
        return KeyKind.ID
    is_its_own = is_nested or plain(name) in lexicon.IDS or not _is_elsewhere(place, root)
    return KeyKind.ADDRESS if is_its_own else KeyKind.ATTRIBUTE


def kind_by_name(name: str, steps: Steps, owner: str, names: ClassNames) -> KeyKind | None:
    """For any other. `None` if it is no key of this class, however unique."""
    if plain(name) in lexicon.LABELS or plain(steps[0]) in lexicon.LABELS:
        return KeyKind.LABEL
    if last_noun(name) in ("", *lexicon.PROSE):
        return None
    if any(plain(step) in ("id", *lexicon.IDENTIFIERS) for step in steps[:-1]):
        return KeyKind.CODE
    stem, ending = split_key_name(name)
    if not ending:
        whose = re.sub("(name|title)$", "", stem)
        is_its_name = whose != stem and (_spells(whose, owner) or whose in lexicon.VAGUE)
        return KeyKind.LABEL if is_its_name else KeyKind.ATTRIBUTE
    # What is unique in many records does not refer to a class of one.
    idle = () if owner in names.of_one_record else names.of_one_record
    named = [one for one in names.called(stem) if stem and one not in idle]
    if named and owner not in named:
        return None
    if _spells(stem, owner):
        return KeyKind.ID
    # `valid` only looks as if it ended in `id`.
    is_a_word = ending in nouns(name) or ending in other_languages.ENDINGS_OF_CODES
    is_shared = not lexicon.ADDRESS_CODES.isdisjoint((stem, *nouns(name)))
    return KeyKind.CODE if is_a_word and not is_shared else KeyKind.ATTRIBUTE


def _spells(stem: str, owner: str) -> bool:
    """Whether it is the class's name, its last words, or its first letters."""
    is_short_for_it = joined(owner).startswith(stem) and stem not in nouns(owner)[:-1]
    return len(stem) >= 3 and (joined(owner).endswith(stem) or is_short_for_it)


def _is_elsewhere(place: Summary, root: Summary) -> bool:
    """Whether a URL is one that the record tells of, such as a homepage or a request's."""
    beside = set(map(plain, root.fields))
    if beside & lexicon.OF_A_REQUEST and beside.isdisjoint(lexicon.LABELS):
        return True
    return not is_a_page(place) and bool(beside & lexicon.IDS)


def is_a_page(place: Summary) -> bool:
    """Whether its URLs are mostly of one site, and are no pictures."""
    sites = Counter(map(site_of, place.sample))
    is_scattered = 2 * max(sites.values()) <= sites.total()
    texts = map(str, place.sample)
    return not is_scattered and not all(is_a_picture(t) or t.startswith("urn:uuid:") for t in texts)


def is_a_picture(url: str) -> bool:
    """Or a sound or a film."""
    return _PICTURE.search(url) is not None
