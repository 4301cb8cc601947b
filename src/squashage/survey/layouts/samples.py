"""What the sampled rows of a table show: their key, their texts, and how they repeat."""

from collections import Counter
from functools import cached_property
from itertools import islice
from typing import Any

from squashage.model.values import encode, key_text
from squashage.survey import lexicon
from squashage.survey.layouts.places import mostly, of_type
from squashage.survey.layouts.tables import Table
from squashage.survey.lexicon import joined, last_noun, plain
from squashage.survey.likeness import are_data, share, spread
from squashage.survey.profile.key_names import split_key_name
from squashage.survey.profile.value_kinds import ValueKind, usual_kind
from squashage.survey.weights import IsAThing, rising

_LIKE_CODES = (ValueKind.CODE, ValueKind.RANDOM, ValueKind.LETTERS, ValueKind.NUMBER)
_MOST_COLUMNS = 60


class RowSample:
    """`records` are the table's rows, as they will be read."""

    def __init__(self, table: Table, records: list[dict[str, Any]]) -> None:
        self.table = table
        self.records = records
        counts = Counter(key for record in records for key in record)
        self.fields = {key for key, count in counts.items() if 2 * count >= len(records)}
        usual = [key for key in islice(counts, _MOST_COLUMNS) if key in self.fields]
        columns = {key: [key_text(record.get(key)) for record in records] for key in usual}
        self.columns = {key: texts for key, texts in columns.items() if share(texts) >= 0.5}
        """The fields with texts or whole numbers."""
        self._kinds = {
            key: usual_kind(filter(None, spread(texts, 12))) for key, texts in self.columns.items()
        }
        self.texts = list(filter(self._is_a_text, self.columns))
        """Those that are a name or prose."""
        self.key_signs = {key: sign for key in self.columns if (sign := self._as_a_key(key))}
        self.key = max(self.key_signs, key=lambda key: self.key_signs[key].weight, default="")
        self.is_guessable = self._kinds.get(self.key, ValueKind.WORD).is_guessable
        names = (key for key in self.texts if last_noun(key) in lexicon.LABELS)
        self.key_or_name = self.key or next(names, "")
        self.keys = self.columns.get(self.key_or_name, [])

    def _is_a_text(self, key: str) -> bool:
        texts, word = self.columns[key], last_noun(key)
        if word == "value" or self._kinds[key] in (ValueKind.NUMBER, ValueKind.ADDRESS):
            return False
        is_wordy = any(text and " " in text and text[0].isalpha() for text in texts)
        is_called_so = word in lexicon.LABELS or word in lexicon.PROSE
        return is_called_so or (is_wordy and 2 * len(set(texts)) > len(texts))

    def _as_a_key(self, key: str) -> IsAThing | None:
        table, texts, (stem, ending) = self.table, self.columns[key], split_key_name(key)
        noun = joined(table.name)
        is_its_own = not stem or stem in lexicon.CODES or noun.endswith(stem) or stem in noun[:8]
        if share(texts) < 0.9:
            return None
        if key == table.key_field and key not in table.keys:
            return IsAThing.OWN_CODE if are_data([*filter(None, texts)]) else IsAThing.UNIQUE_FIELD
        if plain(key) in lexicon.IDS or (ending in lexicon.IDS and is_its_own):
            return IsAThing.OWN_ID
        is_a_code = ending and is_its_own and plain(key) not in ("ref", "reference", "fk")
        if is_a_code or key == table.key_field or (joined(key) == noun and self.count_up(texts)):
            return IsAThing.OWN_CODE
        return IsAThing.UNIQUE_FIELD if not ending and self._is_a_first_column(key) else None

    def _is_a_first_column(self, key: str) -> bool:
        """In any language, a key tends to come first."""
        texts, kind = self.columns[key], self._kinds[key]
        if key != next(iter(self.columns)) or kind not in _LIKE_CODES or key in self.texts:
            return False
        amounts = lexicon.AMOUNTS.intersection(lexicon.nouns(key))
        if "2" in texts and self.count_up(texts):
            return amounts <= lexicon.POSITIONS
        return not amounts and len(set(texts)) == len(texts) >= (
            5 if kind is ValueKind.NUMBER else 2
        )

    @property
    def longest_text(self) -> float:
        """The mean length of the field with the longest texts, in bytes."""
        sizes = (len("".join(filter(None, self.columns[key])).encode()) for key in self.texts)
        return max(sizes, default=0) / max(len(self.records), 1)

    def count_up(self, texts: list[str | None]) -> bool:
        """Whether they only number the rows of each parent."""
        positions = of_type(int, self.table.place.keys)
        return any(texts == [str(n + start) for n in positions] for start in (0, 1))

    @property
    def is_unique_in_parent(self) -> bool:
        pairs = {pair for pair in zip(self.table.place.holders, self.keys, strict=False) if pair[1]}
        are_short = all(len(text) <= 60 for text in self.keys if text)
        return are_short and len(pairs) >= 0.95 * len(self.keys) > 0

    @cached_property
    def repeats(self) -> tuple[float, float]:
        """How plainly the same rows come again; and the share of other rows whose key does."""
        keys = self.keys
        again = 1 - len(set(keys)) / len(keys) if keys else 0
        labels = [self.columns[name] for name in self.texts if name != self.key][:1]
        if self.key and (labels or not self.is_guessable):
            same = 1 - len(set(zip(keys, *labels, strict=True))) / len(keys)
            return rising(same, 0.02, 0.1), again - same
        # A word or a number proves nothing, so many whole rows must be equal.
        some = self.records[:100]
        return rising(1 - len(set(map(encode, some))) / len(some), 0.3, 0.6) if some else 0, again

    def copies(self) -> set[int]:
        """The positions of the rows that equal an earlier one with their key."""
        first: dict[str | None, int] = {}
        earlier = [first.setdefault(key, n) for n, key in enumerate(self.keys if self.key else ())]
        return {n for n, m in enumerate(earlier) if m < n and self.records[m] == self.records[n]}

    def labels(self) -> dict[str, str | None]:
        """Each key, with its row's first text."""
        texts = self.columns[self.texts[0]] if self.texts else [None] * len(self.keys)
        return {key: text for key, text in zip(self.keys, texts, strict=False) if key and self.key}

    def lists(self) -> set[str]:
        """The fields that hold lists of objects."""
        members = (pair for record in spread(self.records, 30) for pair in record.items())
        return {key for key, value in members if type(value) is list and mostly(dict, value[:3])}

    def mentions(self) -> set[str]:
        """The texts that may be references: not the key, and not in an inner table's rows."""
        records = spread(self.records, 100)
        values = [value for one in records for key, value in one.items() if key != self.key]
        values += [value for one in of_type(dict, values) for value in islice(one.values(), 60)]
        values += [item for items in of_type(list, values) for item in items[:20]]
        return {text.removeprefix("#") for text in of_type(str, values) if len(text) < 100}
