"""Whether the rows inside a record are things: records of their own, that links may lead to."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from itertools import islice
from typing import Any

from squashage.model.pointers import ANY
from squashage.model.values import encode, key_text
from squashage.survey import lexicon
from squashage.survey.layouts.holders import Holder
from squashage.survey.layouts.places import mostly, of_type
from squashage.survey.layouts.tables import Table
from squashage.survey.layouts.wrappers import as_records
from squashage.survey.lexicon import joined, last_noun, plain
from squashage.survey.likeness import are_data, share, similarity, spread
from squashage.survey.literals import find_no_values
from squashage.survey.profile.key_names import split_key_name
from squashage.survey.profile.value_kinds import ValueKind, numbers_in, usual_kind
from squashage.survey.weights import Answer, IsAThing, Question, rising

_TOO_LARGE = 4 << 20
_LIKE_CODES = (ValueKind.CODE, ValueKind.RANDOM, ValueKind.LETTERS, ValueKind.NUMBER)


class Rows:
    """What a table's sample shows. It keeps little, since every table of the dump has one."""

    def __init__(self, table: Table) -> None:
        self.table = table
        records = as_records(table)
        if no_value := find_no_values(records):
            table.lines["noValue"] = no_value
        counts = Counter(key for record in records for key in record)
        self.fields = {key for key, count in counts.items() if 2 * count >= len(records)}
        columns = {
            key: [key_text(record.get(key)) for record in records]
            for key in list(counts)[:60]
            if key in self.fields
            and key not in table.lines.get("add", {}).keys() - {table.key_field}
        }
        self._columns = {key: texts for key, texts in columns.items() if share(texts) >= 0.5}
        self._holders = table.place.holders
        self._kinds = {
            key: usual_kind(filter(None, spread(texts, 12))) for key, texts in self._columns.items()
        }
        self._texts = [key for key in self._columns if self._is_a_text(key)]
        table.own_key, self._key_sign = self._key()
        keys = self._columns.get(table.own_key, [])
        labels = self._columns[self._texts[0]] if self._texts else [None] * len(keys)
        self.known = {key: label for key, label in zip(keys, labels, strict=False) if key}
        """Each key, with its row's first text."""
        first: dict[str | None, int] = {}
        self.copies = {
            n
            for n, key in enumerate(keys)
            if key and first.setdefault(key, n) < n and records[first[key]] == records[n]
        }
        """The positions of the rows that equal an earlier one with their key."""
        self.is_guessable = self._kinds.get(table.own_key, ValueKind.WORD).is_guessable
        self.lists = {
            key
            for record in spread(records, 30)
            for key, value in record.items()
            if type(value) is list and mostly(dict, value[:3])
        }
        """The fields that hold lists of objects."""
        self.mentions = _texts_in(spread(records, 100), table.own_key)
        self.signs = self._signs(records)
        self.claim = table.place.size / max(table.place.count, 1) * (1 if table.parent else 2)
        """Of two tables with the same things, the one with the greater claim has them whole."""
        del self._columns

    def _is_a_text(self, key: str) -> bool:
        texts, word = self._columns[key], last_noun(key)
        if word == "value" or self._kinds[key] in (ValueKind.NUMBER, ValueKind.ADDRESS):
            return False
        is_called_so = word in lexicon.LABELS or word in lexicon.PROSE
        is_wordy = any(text and " " in text and text[0].isalpha() for text in texts)
        return is_called_so or (is_wordy and 2 * len(set(texts)) > len(texts))

    def _key(self) -> tuple[str, Question | None]:
        ranks: dict[str, Question] = {}
        own = joined(self.table.name)
        for key, texts in self._columns.items():
            stem, ending = split_key_name(key)
            is_its_own = not stem or stem in lexicon.CODES or own.endswith(stem) or stem in own[:8]
            if share(texts) < 0.9:
                continue
            if key == self.table.key_field and key not in self.table.keys:
                ranks[key] = (
                    IsAThing.OWN_CODE
                    if are_data(list(filter(None, texts)))
                    else IsAThing.UNIQUE_FIELD
                )
            elif plain(key) in lexicon.IDS or (ending in lexicon.IDS and is_its_own):
                ranks[key] = IsAThing.OWN_ID
            elif (
                key == self.table.key_field
                or (ending and is_its_own and plain(key) not in _REFS)
                or (joined(key) == own and self._only_counts(texts))
            ):
                ranks[key] = IsAThing.OWN_CODE
            elif (
                key == next(iter(self._columns)) and not ending and self._kinds[key] in _LIKE_CODES
            ):
                fewest = 5 if self._kinds[key] is ValueKind.NUMBER else 2
                is_unique = len(set(texts)) == len(texts) >= fewest and key not in self._texts
                is_an_amount = not lexicon.AMOUNTS.isdisjoint(lexicon.nouns(key))
                if (is_unique and not is_an_amount) or (
                    "2" in texts
                    and self._only_counts(texts)
                    and (not is_an_amount or last_noun(key) in _PLACES)
                ):
                    ranks[key] = IsAThing.UNIQUE_FIELD
        best = max(ranks, key=lambda key: ranks[key].weight, default="")
        return best, ranks.get(best)

    def _only_counts(self, texts: list[str | None]) -> bool:
        """Whether they number the rows of each parent."""
        positions = of_type(int, self.table.place.keys)
        return any(texts == [str(n + start) for n in positions] for start in (0, 1))

    def _signs(self, records: list[dict[str, Any]]) -> dict[Question, float]:
        names = [key for key in self._texts if last_noun(key) in lexicon.LABELS]
        key = self.table.own_key or next(iter(names), "")
        keys = self._columns.get(key, [])
        shared, repeated = self._repeats(records, key)
        has_lists = bool(self.lists)
        said = [name for name in self.fields - {key} if last_noun(name) not in lexicon.TYPES]
        signs: dict[Question, float] = {
            IsAThing.AT_FIRST: 1,
            IsAThing.OWN_TEXT: (1 + min(len(self._texts), 2)) / 2 if self._texts else 0,
            IsAThing.HOLDS_LISTS: has_lists * (1 - shared) * (1 if key else 0.5),
            IsAThing.ONLY_AMOUNTS: bool(records) and not self._texts and len(self.fields) < 8,
            IsAThing.BARE: bool(self.table.own_key) and not said and not has_lists,
            IsAThing.SHARED: shared,
        }
        pairs = {pair for pair in zip(self._holders, keys, strict=False) if pair[1]}
        is_short = all(len(text) <= 60 for _, text in pairs if text)
        if self.table.parent and key and is_short and len(pairs) >= 0.95 * len(keys):
            self.table.key_in_parent = key
        if self._key_sign:
            is_local = self._only_counts(keys) or (repeated > 0.05 and shared < 1)
            signs[IsAThing.KEY_IN_PARENT if is_local and self.table.parent else self._key_sign] = 1
        return signs

    def _repeats(self, records: list[dict[str, Any]], key: str) -> tuple[float, float]:
        """How plainly the same rows come again, and the share of rows whose key does."""
        keys = self._columns.get(key, [])
        repeated = 1 - len(set(keys)) / len(keys) if keys else 0
        labels = [self._columns[name] for name in self._texts if name != key][:1]
        if self.table.own_key and (labels or not self.is_guessable):
            same = 1 - len(set(zip(keys, *labels, strict=True))) / len(keys)
            return rising(same, 0.02, 0.1), repeated - same
        # A word or a number proves nothing, so many whole rows must be equal.
        sample = records[:100]
        return rising(1 - len(set(map(encode, sample))) / max(len(sample), 1), 0.3, 0.6) * bool(
            sample
        ), repeated

    def weigh_in(self, parent: "Rows", holder: Holder) -> None:
        """Adds the signs that its parent gives."""
        place, table = holder.place, self.table
        bulk = rising(table.place.size / max(place.size, 1), 0.3, 0.6)
        held = sum(one.place.size for one in holder.all_tables)
        tables = rising(
            held / (held + sum(place.members[key].size for key in holder.own)), 0.2, 0.4
        )
        tables = max(tables, self._key_sign is IsAThing.OWN_ID)
        has_an_id = IsAThing.OWN_ID in parent.signs and bool(holder.own)
        is_thin = len(holder.own) <= 2 or (parent.table.has_a_file_each and place.count == 1)
        is_a_heading = is_thin and not has_an_id and not parent.table.parent
        if not parent.table.has_a_file_each:
            # One of many rows, such as a week with its matches. A bare list is a record's own.
            is_wider = 0 < len(holder.own) < len(self.fields)
            is_a_heading = is_a_heading and is_wider and not self.signs[IsAThing.SHARED]
        # A small list in some corner of the heading is a part of that.
        if table not in holder.main_tables:
            tables = rising(table.place.size / place.size, 0.02, 0.1)
        # In one of many records, what looks like a header may be a matrix's first row.
        columns = table.lines.get("columns")
        is_named = type(columns) is str and not (place.is_in_rows and columns.endswith("/0"))
        # The outline has only the start of a long array.
        is_in_a_large_file = parent.table.has_a_file_each and any(
            file.size > _TOO_LARGE for file in table.group.files
        )
        self.signs |= {
            IsAThing.ALL_THERE_IS: max(is_a_heading * tables, bool(holder.paging) * bulk),
            IsAThing.FULLER: (not parent.table.parent)
            * bulk
            * (1 - self.signs[IsAThing.SHARED])
            * rising(len(self.fields) - len(holder.own), 1.5, 5),
            IsAThing.NAMED_COLUMNS: is_named or "byColumn" in table.lines,
            IsAThing.ONE_FOR_EACH: ANY not in table.way and "byColumn" not in table.lines,
            IsAThing.TOO_LARGE: is_in_a_large_file and bulk > 0,
        }

    @cached_property
    def has_gaps(self) -> bool:
        """Whether its keys are numbers that another table would not have by counting."""
        numbers = numbers_in(self.known)
        return len(numbers) > 2 and max(numbers) - min(numbers) >= 1.3 * self.table.place.count


_PLACES = ("number", "num", "index", "position", "order", "seq", "sequence", "step", "rank")
_REFS = ("ref", "reference", "fk")


def _texts_in(records: list[dict[str, Any]], own_key: str) -> set[str]:
    """Those that may be references: not a row's own key, and not in the rows of an inner table."""
    values = [value for record in records for key, value in record.items() if key != own_key]
    values += [value for inner in of_type(dict, values) for value in islice(inner.values(), 60)]
    values += [item for items in of_type(list, values) for item in items[:20]]
    return {text.removeprefix("#") for text in of_type(str, values) if len(text) < 100}


def decide(every: Sequence[Rows]) -> None:
    """With the signs that only other tables can give. Parents come before their children."""
    with_key: dict[str, list[Rows]] = defaultdict(list)
    by_name: dict[str, list[Rows]] = defaultdict(list)
    mentions = Counter(text for rows in every for text in rows.mentions)
    for rows in every:
        by_name[joined(rows.table.name)].append(rows)
        for key in rows.known:
            if len(with_key[key]) < 20:
                with_key[key].append(rows)
    order = {rows: -number for number, rows in enumerate(every)}
    for rows in reversed(every):
        if rows.table.parent is None:
            continue
        namesakes = by_name[joined(rows.table.name)][:20]
        rivals = {other for key in list(rows.known)[:30] for other in with_key[key]}
        fuller = [
            other
            for other in rivals.union(namesakes)
            if (other.claim, order[other]) > (rows.claim, order[rows])
        ]
        others = (
            mentions[key] - sum(key in one.mentions for one in namesakes) for key in rows.known
        )
        is_a_number = all(key.isdigit() for key in rows.known)
        referred = 0 if is_a_number else rising(share(count > 0 for count in others), 0.02, 0.2)
        rows.signs |= {
            IsAThing.STUB: max(
                (_stands_for(rows, one, one in namesakes) for one in fuller), default=0
            ),
            IsAThing.REFERRED_TO: referred * (1 - rows.signs[IsAThing.SHARED]),
        }
    for rows in reversed(every):
        table = rows.table
        if table.parent is not None:
            # One class may lie in several groups of files. Its largest table speaks for all.
            twins = [
                one
                for one in by_name[joined(table.name)][:50]
                if one.table.way == table.way and similarity(one.fields, rows.fields) >= 0.6
            ]
            signs = max(twins, key=lambda one: one.table.place.count, default=rows).signs
            # Rows that are barely things, or in few of their parents, make no things of those.
            sure = [
                rising(one.is_a_thing.margin, 0, 5)
                * rising(one.place.count / table.place.count, 0, 0.2)
                for one in table.holds
            ]
            table.is_a_thing = Answer({**signs, IsAThing.HOLDS_THINGS: max(sure, default=0)})


def _stands_for(stub: Rows, whole: Rows, is_a_namesake: bool) -> float:
    if is_a_namesake and whole.table.parent is None and stub.fields < whole.fields:
        return 1
    both = stub.known.keys() & whole.known.keys()
    labels = [stub.known[key] == whole.known[key] for key in both if stub.known[key]]
    # Every table has a row 1, so for such keys something more must agree.
    has_its_name = is_a_namesake and IsAThing.KEY_IN_PARENT not in stub.signs
    has_its_gaps = whole.has_gaps and len(both) > 0.8 * min(len(stub.known), len(whole.known))
    agree = share(labels) > 0.5 if labels else has_its_name or has_its_gaps
    if not both or (stub.is_guessable and not agree):
        return 0
    # With lists of objects that the other lacks, it says more of the same things.
    adds_much = not stub.lists <= whole.fields
    overlap = rising(len(both) / min(len(stub.known), len(whole.known)), 0.1, 0.5)
    return overlap * (0.4 if adds_much else 1)
