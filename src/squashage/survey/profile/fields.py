"""Every field that has strings or whole numbers in it, at any depth, and what its name says."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from math import gcd

from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.schemas import evidence
from squashage.schemas.structure import reachable
from squashage.schemas.summary import Summary
from squashage.sources.formats import ENDINGS
from squashage.survey import lexicon, other_languages
from squashage.survey.lexicon import nouns, plain
from squashage.survey.profile.key_names import split_key_name
from squashage.survey.profile.store import Column
from squashage.survey.profile.value_kinds import is_address, numbers_in

_SAYS_KEY = lexicon.IDS | lexicon.CODES | lexicon.ADDRESSES
_MOSTLY_AMOUNTS = lexicon.CODES & lexicon.AMOUNTS


@dataclass(eq=False)
class Field:
    """One place in one class's records."""

    owner: str
    steps: Steps
    summary: Summary
    holder: Summary
    """The object that has the field, or has the array or map that it is an item of."""
    array: Summary | None = None
    is_of_keys: bool = False
    """Its values are the keys of the objects at its place."""
    separator: str = ""
    """If it has one, its values are the parts of the texts at its place."""

    @cached_property
    def keys(self) -> list[str]:
        return [step for step in self.steps if step not in (ANY, ANY_DEPTH)]

    @cached_property
    def column(self) -> Column:
        """As a key it would be this one. The key in `"id": [1]` is the list's first item."""
        return Column(self.owner, tuple("0" if step == ANY else step for step in self.steps))

    @cached_property
    def values(self) -> list[str]:
        """A sample of its different values, as text."""
        texts = {str(value) for value in self.summary.sample if value != ""}
        return sorted(texts, key=lambda text: (len(text), text))

    @cached_property
    def numbers(self) -> list[int]:
        """Those of its sampled values that are whole numbers."""
        return numbers_in(self.values)

    def neighbours_of(self, numbers: list[int]) -> list[str]:
        """Those that it might as well have had. Amounts in tens have no odd neighbours."""
        step = (gcd(*self.numbers) if len(self.numbers) > 2 else 1) or 1
        return [str(number + way) for number in numbers for way in (-step, step)]

    @cached_property
    def may_hold_paths(self) -> bool:
        texts = self.values if self.has_texts else ()
        return any(text.partition("#")[0].endswith(ENDINGS) for text in texts)

    @cached_property
    def has_texts(self) -> bool:
        return str in map(type, self.summary.sample)

    @property
    def is_nested(self) -> bool:
        """Whether it is a member of an object inside the record."""
        return len(self.steps) > 1 and self.steps[-1] != ANY and self.has_single_values

    @property
    def has_single_values(self) -> bool:
        """Whether a link can take the place of each."""
        return not (self.is_of_keys or self.separator)

    @cached_property
    def is_a_stubs_key(self) -> bool:
        """`/author/id` and `/team/name` are. `/cost/item` is a link of its own."""
        return (
            self.is_nested and len(self.keys) > 1 and plain(self.keys[-1]) in lexicon.SAYS_NO_NOUN
        )

    @cached_property
    def name(self) -> str:
        """The last key that says what is pointed at: `author` in `/author/data/id`."""
        telling = [key for key in self.keys if plain(key) not in lexicon.SAYS_NO_NOUN]
        return (telling or self.keys)[-1]

    @cached_property
    def says_key(self) -> bool:
        """Whether it is named as `user_id`, `dest-uuid` and `idBoard` are."""
        words = nouns(self.keys[-1])
        if not words or words[-1] in _MOSTLY_AMOUNTS:
            return False
        ending = split_key_name(self.keys[-1])[1]
        is_a_word = ending in words or ending in other_languages.ENDINGS_OF_CODES
        return words[-1] in _SAYS_KEY or is_a_word

    @cached_property
    def nouns(self) -> tuple[str, ...]:
        """Its name's words, without those that only say that it holds a key."""
        found = nouns(self.name)
        while found and found[-1] in _SAYS_KEY and (found[-1] not in _MOSTLY_AMOUNTS or found[1:]):
            found = found[:-1]
        found = found[1:] if found[1:] and found[0] in other_languages.CODES else found
        return tuple(word for word in found if len(word) > 1 and word not in ("fk", "id"))

    @property
    def is_an_end(self) -> bool:
        """Whether it is named like the end of an edge."""
        return bool(self.nouns) and lexicon.ENDS.issuperset(self.nouns)

    @property
    def is_own_address(self) -> bool:
        """Whether it is named like a URL of the record itself, with no array on the way."""
        is_called_so = plain(self.keys[-1]) in (*lexicon.ADDRESSES, "id") or "self" in self.keys
        is_its_own = len(self.steps) == 1 or plain(self.steps[0]) in lexicon.ID_HOLDERS
        return is_called_so and is_its_own and self.keys == list(self.steps)

    @cached_property
    def has_an_address_beside(self) -> bool:
        """In such a stub the address is the reference, if there is one."""
        places = [
            self.holder.fields[key]
            for key in islice(self.holder.fields, 20)
            if plain(key) in lexicon.ADDRESSES
        ]
        return self.is_a_stubs_key and any(
            is_address(next(iter(place.sample), "")) for place in places
        )


def fields_of(roots: Mapping[str, Summary]) -> Iterator[Field]:
    for owner in sorted(roots):
        root = roots[owner]
        ways_in = Counter(
            inner
            for place in reachable(root)
            for inner in (*place.fields.values(), place.items, place.entry)
        )
        seen: set[tuple[Summary, Steps]] = set()
        waiting = [Field(owner, (key,), place, root) for key, place in root.fields.items()]
        for field in waiting:
            place, steps = field.summary, field.steps
            if ways_in[place] > 1 and (place.fields or place.items or place.entry):
                # A recursive shape lies at any depth below its key.
                last = max(
                    n for n, step in enumerate(steps) if step not in (ANY, ANY_DEPTH) or not n
                )
                steps = (ANY_DEPTH, *steps[last:][:3])
            if (place, steps) in seen or not field.keys:
                continue
            seen.add((place, steps))
            if field.values and not place.has_fractions and not evidence.temporal_formats(place):
                yield field
            for key, inner in place.fields.items():
                if key not in (ANY, ANY_DEPTH):
                    waiting.append(Field(owner, (*steps, key), inner, place))
            if place.items:
                waiting.append(Field(owner, (*steps, ANY), place.items, field.holder, place))
            if place.entry:
                waiting.append(Field(owner, (*steps, ANY), place.entry, field.holder))
