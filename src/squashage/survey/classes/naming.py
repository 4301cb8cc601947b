"""The name that a table's records go by, unless a field of theirs says better."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from enum import Enum
from typing import NamedTuple

from squashage.survey import lexicon
from squashage.survey.classes.english import is_a_known_noun
from squashage.survey.classes.singulars import Singulars
from squashage.survey.layouts.in_dump import groups_of
from squashage.survey.layouts.tables import Table
from squashage.survey.name_worth import Says, how_much_says
from squashage.text.names import ends_in_a_sign, singular, type_name, words

_IDLE = {"child", "content", "data", "doc", "hit", "record", "result", "row"}
_SHORTEST_WORD = 4
_NUMBER = re.compile(r"[vV]?\d+s?")


class Source(Enum):
    """Where a name comes from, in the summary's words."""

    TABLE = "the table's name"
    FILE = "the file's name"
    FOLDER = "the folder's name"
    DUMP = "the dump's name"
    TREE = "the field that holds more like them"
    FIELDS = "their fields"


class Name(NamedTuple):
    """A class's name, and how far it can be trusted."""

    text: str
    says: Says
    source: Source
    depth: int | None = None
    """The level of the path that it comes from."""
    superclass: str = ""


def class_called(text: str, as_a_class: Callable[[str], str] = type_name) -> str:
    """`users_export_2` is User, and so is `UserDetailList`."""
    if ends_in_a_sign(text):
        return text
    parts = [word for word in words(text) if not _NUMBER.fullmatch(word)] or words(text)
    if [word.lower() for word in parts[1:][-2:]] == ["detail", "list"]:
        del parts[-2:]
    for end, idle in ((-1, lexicon.AFTER_A_NAME), (0, lexicon.BEFORE_A_NAME)):
        while len(parts) > 1 and parts[end].lower() in idle:
            del parts[end]
    return as_a_class(" ".join(parts))


def names_of(tables: Sequence[Table], dump: str, *, is_alone: bool) -> dict[Table, Name]:
    """Parents come before their children."""
    paths = [{segment.name for segment in group.segments[:-1]} for group in groups_of(tables)]
    # In `tea/base/` and `tin/base/`, the folder that all have tells nothing.
    everywhere = set.intersection(*paths) if paths[1:] else set()
    everywhere = {name for name in everywhere if how_much_says(name) < Says.THE_CLASS}
    headings = Counter(one.keys for one in tables if one.holds and one.place.count == 1)
    names: dict[Table, Name] = {}
    singulars = Singulars({key for table in tables for key in table.keys})
    for table in tables:
        parent = table.parent
        if parent is None or parent not in names:
            names[table] = _of_an_outer_table(table, dump, everywhere, singulars, is_alone=is_alone)
            continue
        above, name = names[parent], _by_its_key(table, singulars)
        is_a_heading = parent.has_a_file_each and parent.place.count == 1
        is_a_table = above.says is Says.THE_CLASS or headings[parent.keys] > 1
        is_a_table &= not table.is_grouped
        if name.says <= Says.LITTLE and is_a_heading and is_a_table and len(parent.holds) == 1:
            # `tools.json` has tools, whatever stands above them.
            name = above
        elif not name.says or name.text.lower() in lexicon.OF_ANYTHING:
            word = name.text if len(name.text) > 2 and name.text.lower() not in _IDLE else "Item"
            is_one_of_several = is_a_heading and len(parent.holds) > 1 and word != "Item"
            whose = above.text if above.says and not is_one_of_several else ""
            name = _by_its_fields(table) or name._replace(text=whose + word)
        if name.text == above.text and (
            is_a_heading or (parent.has_a_file_each and parent.key_field)
        ):
            whole = f"{name.text}Collection" if is_alone else "Collection"
            names[parent] = Name(whole, Says.SOMETHING, Source.TABLE)
        names[table] = name
    return names


def _by_its_key(table: Table, singulars: Singulars) -> Name:
    """`lessons/guided` has guided lessons."""
    key, says, steps = table.name, how_much_says(table.name), table.way or table.steps
    outer = steps[steps.index(key) - 1] if key in steps[1:] else ""
    if says is Says.SOMETHING and how_much_says(outer) is Says.THE_CLASS:
        both = class_called(f"{key} {outer}")
        return Name(both, Says.THE_CLASS, Source.TABLE, superclass=class_called(outer))
    return Name(class_called(key, singulars.class_name) or type_name(key), says, Source.TABLE)


def _by_its_fields(table: Table) -> Name | None:
    """Rows that start with a `form_name` of their own are forms."""
    first = next(iter(table.rows[0]), "") if table.rows[1:] else ""
    *stem, ending = lexicon.nouns(first) or [""]
    is_unique = len({str(row.get(first)) for row in table.rows}) == len(table.rows)
    is_a_noun = how_much_says(" ".join(stem)) and lexicon.NO_CLASS.isdisjoint(stem)
    if ending in ("id", "name") and is_unique and is_a_noun:
        return Name(type_name(" ".join(stem)), Says.SOMETHING, Source.FIELDS)
    keys = set(map(lexicon.plain, table.keys))
    names = (name for fields, name in lexicon.KNOWN_BY_FIELDS if keys.issuperset(fields))
    return next((Name(name, Says.LITTLE, Source.FIELDS) for name in names), None)


def _of_an_outer_table(
    table: Table, dump: str, idle: set[str], singulars: Singulars, *, is_alone: bool
) -> Name:
    """The nearest name that says most. Tables that share a file can only go by their keys."""
    own, segments = _by_its_key(table, singulars), table.group.segments
    if table.is_one_of_several and own.text and lexicon.plain(table.name) != "data":
        return own._replace(says=max(own.says, Says.LITTLE))
    paths = []
    for depth, segment in reversed(list(enumerate(segments))):
        source = Source.FILE if depth == len(segments) - 1 else Source.FOLDER
        name = Name(segment.name, how_much_says(segment.name), source, depth)
        has_the_records = is_alone and table.has_a_file_each and depth == len(segments) - 2
        if has_the_records and name.says is Says.SOMETHING and is_a_known_noun(segment.name):
            # `line/7.json` is a line, whatever the dump is called.
            name = name._replace(says=Says.THE_CLASS)
        # The folders on the way to a dump's only files say where it was put, and no more.
        if name.says and (not is_alone or source is Source.FILE or name.says is Says.THE_CLASS):
            paths.append(name)
    paths.sort(key=lambda name: name.source is Source.FOLDER and name.text in idle)
    has_a_record_a_file = table.has_a_file_each and table.place.count > 1
    folder_says_more = (
        paths[1:] and paths[0].source is Source.FILE and paths[1].says is Says.THE_CLASS
    )
    if has_a_record_a_file and folder_says_more:
        # Such a file is named after its record.
        del paths[0]
    if not paths and not is_alone and lexicon.is_plural(segments[-1].name):
        # Beside `races.json`, `results.json` does say something.
        paths.append(Name(segments[-1].name, Says.LITTLE, Source.FILE, len(segments) - 1))
    whole = Name(dump, how_much_says(dump), Source.DUMP)
    if whole.says is Says.SOMETHING:
        whole = whole._replace(says=Says.LITTLE)
    around = paths[0] if paths else whole
    if is_alone and around.says is Says.LITTLE and whole.says is Says.THE_CLASS:
        around = whole
    if own.says >= Says.SOMETHING or (own.says and around.says < Says.THE_CLASS):
        return own
    # Beside other tables, the name of the whole dump is not this one's.
    to_beat = Says.LITTLE if around.source is Source.DUMP and not is_alone else around.says
    if (by_fields := _by_its_fields(table)) and by_fields.says + table.is_grouped > min(
        to_beat, around.says
    ):
        around = by_fields
    return around._replace(text=class_called(around.text, singulars.class_name) or "Record")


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
