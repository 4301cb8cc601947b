"""The name that a part's records go by, unless a field of theirs says better."""

from collections import Counter
from collections.abc import Collection, Iterable
from enum import Enum
from typing import NamedTuple

from squashage.survey import lexicon
from squashage.survey.layouts.parts import Part
from squashage.survey.name_worth import Says, how_much_says
from squashage.text.names import ends_in_a_sign, singular, type_name, words

_SHORTEST_WORD = 4


class Source(Enum):
    """Where a name comes from, in the summary's words."""

    TABLE = "the table's name"
    FILE = "the file's name"
    FOLDER = "the folder's name"
    DUMP = "the dump's name"
    TREE = "the field that holds more like them"


class Name(NamedTuple):
    """A class's name, and how far it can be trusted."""

    text: str
    says: Says
    source: Source
    depth: int | None = None
    """The level of the path that it comes from."""


def class_called(text: str) -> str:
    """`users_export_2` is User."""
    if ends_in_a_sign(text):
        return text
    parts = [word for word in words(text) if not word.isdigit()] or words(text)
    while len(parts) > 1 and parts[-1].lower() in lexicon.AFTER_A_NAME:
        del parts[-1]
    return type_name(" ".join(parts))


def name_of(part: Part, dump: str, *, is_alone: bool) -> Name:
    """The nearest name that says most. Tables that share a file can only go by their keys."""
    key, segments = part.spot.name, part.group.segments
    table = Name(key, how_much_says(key), Source.TABLE)
    if part.spot.is_one_of_several and type_name(key) and lexicon.plain(key) != "data":
        return table._replace(
            text=class_called(key) or type_name(key), says=max(table.says, Says.LITTLE)
        )
    paths = []
    for depth, segment in reversed(list(enumerate(segments))):
        source = Source.FILE if depth == len(segments) - 1 else Source.FOLDER
        name = Name(segment.name, how_much_says(segment.name), source, depth)
        # The folders on the way to a dump's only files say where it was put, and no more.
        if name.says and (
            not is_alone or depth == len(segments) - 1 or name.says is Says.THE_CLASS
        ):
            paths.append(name)
    if not paths and not is_alone and lexicon.is_plural(segments[-1].name):
        # Beside `races.json`, `results.json` does say something.
        paths.append(Name(segments[-1].name, Says.LITTLE, Source.FILE, len(segments) - 1))
    whole = Name(dump, how_much_says(dump), Source.DUMP)
    if whole.says is Says.SOMETHING:
        whole = whole._replace(says=Says.LITTLE)
    around = paths[0] if paths else whole
    if is_alone and around.says is Says.LITTLE and whole.says is Says.THE_CLASS:
        around = whole
    if table.says >= Says.SOMETHING or (table.says and around.says < Says.THE_CLASS):
        around = table
    return around._replace(text=class_called(around.text) or "Record")


class Compounds:
    """Parts the words of a name such as `devicetype`, by the words that the dump itself uses."""

    def __init__(self, names: Collection[str], keys: Iterable[str]) -> None:
        self._in_keys = {noun for key in keys for noun in lexicon.nouns(key)}
        self._classes = {lexicon.joined(name) for name in names}
        in_names = {noun for name in names for noun in lexicon.nouns(name)}
        # What several names add to another name is a word: `template`, in `porttemplate`.
        endings = Counter(
            n[cut:] for n in in_names for cut in range(4, len(n) - 2) if n[:cut] in in_names
        )
        self._known = {word for word in self._in_keys | in_names if len(word) >= _SHORTEST_WORD}
        self._known |= {ending for ending, count in endings.items() if count > 1}
        splits = [split for noun in in_names if (split := self._split(noun))]
        # In a dump that often runs words together, one known word in a name is enough.
        self._firsts = self._known if len(splits) >= 5 else {split[0] for split in splits}
        self._lasts = {split[-1] for split in splits}
        if len(splits) >= 5:
            self._lasts |= {word for word in self._known if len(word) > _SHORTEST_WORD}

    def parted(self, name: str) -> str:
        if not name.isalnum():
            return name
        *firsts, last = [part for word in words(name) for part in self._parted_word(word)] or [name]
        # `posts_tags` joins posts and tags, and `sales_orders` is no class of sales.
        firsts = [
            singular(word) if singular(word).lower() in self._classes else word for word in firsts
        ]
        return "".join([*firsts, last])

    def _parted_word(self, word: str) -> list[str]:
        lower = word.lower()
        if lower in self._in_keys or not word[1:].islower():
            return [word]
        parts = self._split(lower) or self._half_known(lower)
        if len(parts) == 1:
            return [word]
        return [piece for part in parts for piece in self._parted_word(part.capitalize())]

    def _split(self, word: str) -> list[str]:
        """Into known words only; empty if it cannot be."""
        for cut in range(_SHORTEST_WORD, len(word) - 2):
            if word[:cut] in self._known:
                rest = self._split(word[cut:]) or [word[cut:]] * (word[cut:] in self._known)
                if rest:
                    return [word[:cut], *rest]
        return []

    def _half_known(self, word: str) -> list[str]:
        for cut in range(2, len(word) - _SHORTEST_WORD + 1):
            first, last = word[:cut], word[cut:]
            if last in self._lasts and len(word) >= 7 and (cut >= _SHORTEST_WORD or len(last) >= 5):
                return [*self._half_known(first), last]
            if first in self._firsts and cut >= _SHORTEST_WORD:
                return [first, last]
        return [word]
