"""Whether the rows inside a record are things: records of their own, that links may lead to."""

from collections import Counter, defaultdict
from collections.abc import Sequence

from squashage.model.pointers import ANY
from squashage.survey import lexicon
from squashage.survey.layouts.holders import Holder
from squashage.survey.layouts.samples import RowSample
from squashage.survey.layouts.tables import Table
from squashage.survey.lexicon import joined, last_noun
from squashage.survey.likeness import share, similarity
from squashage.survey.profile.value_kinds import numbers_in
from squashage.survey.weights import Answer, IsAThing, Question, rising

_TOO_LARGE = 4 << 20
_MOST_RIVALS = 20


class Weighing:
    """One table's signs so far, and the little of its sample that other tables are held against."""

    def __init__(self, sample: RowSample) -> None:
        self.table = table = sample.table
        self.fields, self.lists = sample.fields, sample.lists()
        self.labels, self.mentions = sample.labels(), sample.mentions()
        self.is_guessable = sample.is_guessable
        self.passages = _passages(sample)
        self.has_ids = sample.key_signs.get(sample.key) is IsAThing.OWN_ID
        self.claim = table.place.size / max(table.place.count, 1) * (1 if table.parent else 2)
        """Of two tables with the same things, the one with the greater claim has them whole."""
        self.signs = _signs_of_its_rows(sample, has_lists=bool(self.lists))
        table.own_key = sample.key
        if table.parent and sample.is_unique_in_parent:
            table.key_in_parent = sample.key_or_name

    def add_signs_of_its_parent(self, parent: "Weighing", holder: Holder) -> None:
        place, table, lines = holder.place, self.table, self.table.lines
        bulk = rising(table.place.size / max(place.size, 1), 0.3, 0.6)
        wider = rising(len(self.fields) - len(holder.own), 1.5, 5) * (not parent.table.parent)
        # In one of many records, what looks like a header may be a matrix's first row.
        names = lines.get("columns")
        is_named = type(names) is str and not (place.is_in_rows and names.endswith("/0"))
        # The outline has only the start of a long array.
        is_large = parent.table.has_a_file_each and table.group.largest > _TOO_LARGE
        under_a_heading = self._lie_under_a_heading(parent, holder)
        self.signs |= {
            IsAThing.ALL_THERE_IS: max(under_a_heading, bool(holder.paging) * bulk),
            IsAThing.FULLER: wider * bulk * (1 - self.signs[IsAThing.SHARED]),
            IsAThing.PASSAGE: self.passages * rising(table.place.count / place.count, 5, 20),
            IsAThing.NAMED_COLUMNS: is_named or "byColumn" in lines,
            IsAThing.ONE_FOR_EACH: ANY not in table.way and "byColumn" not in lines,
            IsAThing.TOO_LARGE: is_large and bulk > 0,
        }

    def _lie_under_a_heading(self, parent: "Weighing", holder: Holder) -> float:
        place, own = holder.place, len(holder.own)
        if parent.table.has_a_file_each:
            is_thin = own <= 2 or place.count == 1
        else:
            # Such as a week with its matches. A bare list, such as a chat's, is a record's own.
            is_thin = 0 < own < min(len(self.fields), 3) and not self.signs[IsAThing.SHARED]
        if not is_thin or parent.table.parent or (own and parent.has_ids):
            return 0
        if self.table not in holder.main_tables:
            # A small list in some corner of the heading is a part of that.
            return rising(self.table.place.size / place.size, 0.02, 0.1)
        held = sum(one.place.size for one in holder.all_tables)
        heading = sum(place.members[key].size for key in holder.own)
        return max(rising(held / (held + heading), 0.2, 0.4), self.has_ids)

    def stands_for(self, whole: "Weighing") -> float:
        is_a_namesake = joined(self.table.name) == joined(whole.table.name)
        if is_a_namesake and whole.table.parent is None and self.fields < whole.fields:
            return 1
        both = self.labels.keys() & whole.labels.keys()
        overlap = len(both) / max(min(len(self.labels), len(whole.labels)), 1)
        labels = [self.labels[key] == whole.labels[key] for key in both if self.labels[key]]
        # Every table has a row 1, so for such keys something more must agree.
        numbers = numbers_in(whole.labels)
        has_gaps = numbers[2:] and max(numbers) - min(numbers) >= 1.3 * whole.table.place.count
        has_its_name = is_a_namesake and IsAThing.KEY_IN_PARENT not in self.signs
        agree = share(labels) > 0.5 if labels else has_its_name or (has_gaps and overlap > 0.8)
        if self.is_guessable and not agree:
            return 0
        # With lists of objects, or many fields, that the other lacks, it is no mere stub.
        says_more = rising(len(self.fields - whole.fields) - len(whole.fields), 1, 5)
        return rising(overlap, 0.1, 0.5) * (
            1 - 0.6 * max(says_more, bool(self.lists - whole.fields))
        )


def _passages(sample: RowSample) -> float:
    """Such as a law's articles. One text in many languages is a field."""
    is_a_translation = not {"language", "lang", "locale"}.isdisjoint(map(joined, sample.fields))
    return 0 if is_a_translation else rising(sample.longest_text, 60, 120)


def _signs_of_its_rows(sample: RowSample, *, has_lists: bool) -> dict[Question, float]:
    (shared, again), texts = sample.repeats, sample.texts
    said = [name for name in sample.fields - {sample.key} if last_noun(name) not in lexicon.TYPES]
    signs: dict[Question, float] = {
        IsAThing.AT_FIRST: 1,
        IsAThing.OWN_TEXT: (1 + min(len(texts), 2)) / 2 if texts else 0,
        IsAThing.HOLDS_LISTS: has_lists * (1 - shared) * (1 if sample.key_or_name else 0.5),
        IsAThing.ONLY_AMOUNTS: bool(sample.records) and not texts and len(sample.fields) < 8,
        IsAThing.BARE: bool(sample.key) and not said and not has_lists,
        IsAThing.SHARED: shared,
    }
    if sample.key:
        is_local = sample.count_up(sample.keys) or (again > 0.05 and shared < 1)
        is_local = is_local and sample.table.parent is not None
        signs[IsAThing.KEY_IN_PARENT if is_local else sample.key_signs[sample.key]] = 1
    return signs


def decide(every: Sequence[Weighing]) -> None:
    """Gives each inner table its answer. Parents come before their children."""
    by_name: dict[str, list[Weighing]] = defaultdict(list)
    for one in every:
        by_name[joined(one.table.name)].append(one)
    inner = {one: by_name[joined(one.table.name)][:50] for one in every if one.table.parent}
    if inner:
        _add_signs_of_other_tables(inner, every)
    for one, namesakes in reversed(inner.items()):
        table = one.table
        # One class may lie in several groups of files. Its largest table speaks for all.
        twins = [other for other in namesakes if other.table.way == table.way]
        twins = [other for other in twins if similarity(other.fields, one.fields) >= 0.6]
        signs = max(twins, key=lambda other: other.table.place.count, default=one).signs
        # Rows that are barely things, or in few of their parents, make no things of those.
        sure = [
            rising(held.is_a_thing.margin, 0, 5)
            * rising(held.place.count / table.place.count, 0, 0.2)
            for held in table.holds
        ]
        table.is_a_thing = Answer({**signs, IsAThing.HOLDS_THINGS: max(sure, default=0)})
    for one in inner:
        _add_sign_of_its_neighbours(one.table)


def _add_sign_of_its_neighbours(table: Table) -> None:
    """A graph has edges beside its nodes. Lying in no array of graphs, they would be records."""
    parent = table.parent
    if parent and parent.parent is None and parent.place.count == 1 and not parent.has_a_file_each:
        is_a_list = table.way[1:] == (ANY,) and len(parent.holds) > 1
        strength = is_a_list * rising(table.place.size / parent.place.size, 0.005, 0.02)
        table.is_a_thing.strengths[IsAThing.BESIDE_THINGS] = strength


def _add_signs_of_other_tables(
    inner: dict[Weighing, list[Weighing]], every: Sequence[Weighing]
) -> None:
    with_key: dict[str, list[Weighing]] = defaultdict(list)
    for one in every:
        for key in one.labels:
            with_key[key].append(one)
    mentions = Counter(text for one in every for text in one.mentions)
    rank = {one: (one.claim, -number) for number, one in enumerate(every)}
    stands_for: dict[Weighing, dict[Table, float]] = {}
    for one, namesakes in inner.items():
        rivals = {other for key in list(one.labels)[:30] for other in with_key[key][:_MOST_RIVALS]}
        fuller = (other for other in rivals.union(namesakes) if rank[other] > rank[one])
        stands_for[one] = {other.table: one.stands_for(other) for other in fuller}
    # What lies in a stub, or is alone in its parent, gives no records to stand for.
    stubs = {one.table for one in inner if max(stands_for[one].values(), default=0) > 0.5}
    lost = {
        one.table
        for one in inner
        if one.signs[IsAThing.ONE_FOR_EACH] or not stubs.isdisjoint(one.table.tables_above())
    }
    for one, namesakes in inner.items():
        keys = list(one.labels)
        strengths = (strength for table, strength in stands_for[one].items() if table not in lost)
        one.signs[IsAThing.STUB] = max(strengths, default=0)
        if not all(map(str.isdigit, keys)):
            used = share(
                mentions[key] > sum(key in its.mentions for its in namesakes) for key in keys
            )
            one.signs[IsAThing.REFERRED_TO] = rising(used, 0.02, 0.2) * (
                1 - one.signs[IsAThing.SHARED]
            )
