"""A field, or a segment of the URL, that tells the classes of one table's records apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from enum import IntEnum
from itertools import chain, combinations, permutations
from typing import Any, NamedTuple

from squashage.model.pointers import Steps
from squashage.rdf.languages import has_two_letters, language_tag
from squashage.survey import lexicon
from squashage.survey.classes.naming import Name, Source
from squashage.survey.classes.sampling import Sampled
from squashage.survey.likeness import share, similarity, spread, usual_keys
from squashage.survey.name_worth import Says, how_much_says
from squashage.survey.weights import Answer, SplitsAClass, rising

_AS_GOOD = 3
_PLAIN_TYPES = [(steps,) for steps in (("type",), ("kind",), ("object",), ("attributes", "type"))]
_WORDY = re.compile(r"(?=.*[^\W\d]).{1,120}")
_CLASS_NAME = re.compile(r"(.*[:/#])?[A-Z][a-z]\w*")


class Rank(IntEnum):
    """Where two predict the shape equally well, the lower is chosen."""

    MARKER = 0
    TYPE_FIELD = 1
    URL = 2
    OTHER_FIELD = 3


class Labelling(NamedTuple):
    """One way to class the sampled records."""

    rank: Rank
    fields: tuple[Steps, ...]
    """Tried in turn. None for the URL."""
    labels: list[str | None]
    url_depth: int = 0
    is_a_list: bool = False
    """The field lists classes, as in `"labels": ["Film"]`."""
    evidence: str = ""
    answer: Answer = Answer({SplitsAClass.MARKER: 1})

    @property
    def classes(self) -> set[str]:
        return set(filter(None, self.labels))


def by_field(steps: Steps, sample: Sequence[Sampled], rank: Rank = Rank.MARKER) -> Labelling:
    values = [record.values.get(steps) for record in sample]
    labels = [value[0] if type(value) is tuple else value for value in values]
    return Labelling(rank, (steps,), [label if type(label) is str else None for label in labels])


def _rank_of(steps: Steps, keys: Collection[str]) -> Rank:
    """`keys` are the records' own, as the lexicon spells them."""
    if len(steps) == 1 and steps[0] in lexicon.MARKERS:
        return Rank.MARKER
    named = [step for step in steps if lexicon.plain(step) not in lexicon.SAYS_NO_NOUN]
    *qualifier, last = lexicon.nouns(named[-1] if named else "") or [""]
    # `/geometry/type` is the geometry's, and `parent_type` beside `parent_id` the parent's.
    is_anothers = "".join(qualifier) + "id" in keys and qualifier != []
    if (
        last not in lexicon.TYPES
        or is_anothers
        or (named[1:] and lexicon.plain(named[0]) not in lexicon.OWN_OBJECTS)
    ):
        return Rank.OTHER_FIELD
    if len(steps) == 1 and lexicon.plain(steps[0]) in lexicon.MARKER_WORDS:
        return Rank.MARKER
    is_general = all(word in lexicon.VAGUE | lexicon.SAYS_NOTHING | {"event"} for word in qualifier)
    return Rank.TYPE_FIELD if is_general else Rank.OTHER_FIELD


def _by_fields(sample: Sequence[Sampled]) -> Iterator[Labelling]:
    values: dict[Steps, list[Any]] = defaultdict(list)
    for record in sample:
        for steps, value in record.values.items():
            if type(value) is not int:
                values[steps].append(value)
    keys = {lexicon.plain(steps[0]) for shape in {one.shape for one in sample} for steps in shape}
    for steps, found in sorted(values.items()):
        if _is_a_translation(steps, values):
            continue
        rank = _rank_of(steps, keys)
        texts = {text for value in found for text in (value if type(value) is tuple else [value])}
        is_listed = any(type(value) is tuple for value in found)
        if is_listed and (rank > Rank.TYPE_FIELD or not all(map(_CLASS_NAME.fullmatch, texts))):
            continue
        if rank is Rank.OTHER_FIELD and (
            2 * len(found) < len(sample) or any("://" in t for t in texts)
        ):
            continue
        if all(map(_WORDY.fullmatch, texts)) and any(how_much_says(text) for text in texts):
            yield by_field(steps, sample, rank)._replace(is_a_list=is_listed)


def _is_a_translation(steps: Steps, fields: Collection[Steps]) -> bool:
    """`/label/en`, beside `/label/de`, is a text for people to read."""
    if len(steps) < 2 or not language_tag(steps[-1]):
        return False
    beside = [other[-1] for other in fields if other[:-1] == steps[:-1]]
    return sum(has_two_letters(language_tag(key) or "") for key in beside) > 1


def _by_url(sample: Sequence[Sampled]) -> Iterator[Labelling]:
    urls = [r.values.get(("_source", "url")) or r.values.get(("url",)) for r in sample]
    paths = [
        re.sub(r"^\w+://[^/]*|[?#].*", "", url).split("/")[1:] if type(url) is str else []
        for url in urls
    ]
    for depth in range(5):
        labels = [
            path[depth].partition(".")[0] or None if len(path) > depth else None for path in paths
        ]
        if all(label[0].isalpha() for label in labels if label):
            yield Labelling(Rank.URL, (), labels, depth)


def _with_fallbacks(labellings: Sequence[Labelling]) -> Iterator[Labelling]:
    """Nodes may be classed by `labels`, and the edges between them by `type`."""
    typed = [one for one in labellings if one.rank <= Rank.TYPE_FIELD][:6]
    for first, second in permutations(typed, 2):
        labels = [a or b for a, b in zip(first.labels, second.labels, strict=True)]
        if labels != first.labels and None not in labels:
            yield Labelling(
                Rank.TYPE_FIELD, first.fields + second.fields, labels, is_a_list=first.is_a_list
            )


def _variation(group: Sequence[Sampled]) -> float:
    """The sum of squares, with each key a variable that is 1 where the record has it."""
    counts = Counter(chain.from_iterable(record.shape for record in group))
    return sum(count * (1 - count / len(group)) for count in counts.values())


def _predicts(groups: Mapping[str | None, list[Sampled]], total: float) -> float:
    """How far apart the groups' keys are, if the groups explain most of how the keys vary."""
    count = sum(map(len, groups.values()))
    if len(groups) < 2 or not total:
        return 0
    within = sum(map(_variation, groups.values()))
    # Adjusted, as a class for each record would otherwise explain everything.
    explained = 1 - within / max(count - len(groups), 1) / (total / (count - 1))
    # A status that brings one more key predicts the shape perfectly, and is still an attribute.
    shapes = [usual_keys([one.shape for one in group]) for group in spread([*groups.values()], 12)]
    pairs = list(combinations(shapes, 2))
    return rising(explained, 0.3, 0.55) * sum(1 - similarity(*two) for two in pairs) / len(pairs)


def _count_their_own_ids(groups: Sequence[Sequence[Sampled]]) -> bool:
    """Whether ids are unique within each group, and clash between them."""
    ids = [[r.values["id",] for r in group if ("id",) in r.values] for group in groups]
    every = [one for group in ids for one in group]
    clash = len(set(every)) < 0.8 * len(every)
    return clash and all(len(set(group)) == len(group) for group in ids)


def _splits(one: Labelling, sample: Sequence[Sampled], name: Name, total: float) -> Answer:
    groups: dict[str | None, list[Sampled]] = defaultdict(list)
    for label, record in zip(one.labels, sample, strict=True):
        groups[label].append(record)
    is_a_type, have_it = one.rank <= Rank.TYPE_FIELD, share(one.labels)
    is_open = lexicon.last_noun(name.text) in lexicon.OF_ANY_TYPE
    says_the_class = name.says is Says.THE_CLASS and not is_open
    # In a table of permissions, `object_type` is what each is about.
    is_a_marker = one.rank is Rank.MARKER and (
        not says_the_class or one.fields[0][0] in lexicon.MARKERS or one.classes == {name.text}
    )
    may_predict = (
        have_it >= 0.6
        and (len(one.classes) > 1 or not says_the_class)
        and (is_a_type or 1 < len(one.classes) <= len(sample) / 2)
    )
    # A file's name is the last resort, but `Feature` says less than `parks`.
    is_a_last_resort = name.says is Says.SOMETHING and name.source in (Source.FILE, Source.FOLDER)
    says_more = is_a_last_resort and how_much_says("".join(one.classes)) > Says.LITTLE
    is_one_type = len(one.classes) == 1 and (name.says <= Says.LITTLE or says_more)
    are_few = len(one.classes) <= max(len(sample) / 2, 1)
    named = [group for label, group in groups.items() if label]
    return Answer(
        {
            SplitsAClass.AT_FIRST: 1,
            SplitsAClass.MARKER: is_a_marker and have_it >= 0.5,
            SplitsAClass.NAMED_LIKE_A_TYPE: is_a_type,
            SplitsAClass.PREDICTS_KEYS: may_predict and _predicts(groups, total),
            SplitsAClass.OWN_IDS: is_a_type and may_predict and _count_their_own_ids(named),
            SplitsAClass.LISTS_CLASSES: one.is_a_list
            and have_it >= (0.6 if one.fields[1:] else 0.9)
            and not says_the_class,
            SplitsAClass.NAME_IS_OPEN: _is_plain_type(one)
            and (is_one_type or (is_open and are_few)),
            SplitsAClass.SPELLS_THE_NAME: _is_plain_type(one) and _spells_out(one.classes, name),
            SplitsAClass.NAME_SAYS_THE_CLASS: says_the_class,
        }
    )


def best_labelling(sample: Sequence[Sampled], name: Name) -> Labelling | None:
    """Of those that come close to the best, the plainest. If none will do, the nearest miss."""
    fields, total = list(_by_fields(sample)), _variation(sample)
    are_of_one_type = any(_is_plain_type(one) and len(one.classes) == 1 for one in fields)
    weighed = []
    for one in (*fields, *_with_fallbacks(fields), *_by_url(sample)):
        answer = _splits(one, sample, name, total)
        answer.strengths[SplitsAClass.OTHER_TYPE_FIELD] = (
            are_of_one_type and one.rank is Rank.OTHER_FIELD
        )
        weighed.append(one._replace(evidence="; ".join(answer.reasons()), answer=answer))
    best = max((one.answer.margin for one in weighed), default=0)
    if close := [one for one in weighed if one.answer and one.answer.margin >= best - _AS_GOOD]:
        return min(close, key=_plainness)
    misses = (one for one in weighed if len(one.fields) == 1 < len(one.classes))
    return max(misses, key=lambda one: one.answer.margin, default=None)


def _plainness(one: Labelling) -> tuple[int, ...]:
    leaves_some_out = one.labels.count(None) > 1
    return not one.is_a_list, one.rank, leaves_some_out, len(one.classes), len(one.fields)


def _is_plain_type(one: Labelling) -> bool:
    return one.fields in _PLAIN_TYPES and share(one.labels) >= 0.9


def _spells_out(types: Collection[str], name: Name) -> bool:
    """`ReplicaSet` for the records in `replicasets/`, and `PersistentVolume` for `pvs/`."""
    text = "".join(types)
    initials = "".join(filter(str.isupper, text)).lower()
    spellings = (text.lower(), initials, f"{initials}s")
    # The name is still a plural if its singular was not known, as that of `Marina__cs`.
    is_its_plural = lexicon.plain(name.text) == lexicon.plain(text) + "s"
    is_spelt_out = len(initials) > 1 and name.text.lower() in spellings
    return len(types) == 1 and (is_spelt_out or is_its_plural)
