"""A field, or a segment of the URL, that tells the classes of one table's records apart."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from enum import IntEnum
from itertools import combinations, permutations
from typing import Any, NamedTuple

from squashage.model.pointers import Steps
from squashage.rdf.languages import has_two_letters, language_tag
from squashage.survey import lexicon
from squashage.survey.classes.naming import Name
from squashage.survey.classes.sampling import Sampled
from squashage.survey.likeness import share, similarity, spread, usual_keys
from squashage.survey.name_worth import Says, how_much_says

_LEAST_EXPLAINED = 0.5
_AS_GOOD = 0.03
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
        or (named[1:] and lexicon.plain(named[0]) not in lexicon.ID_HOLDERS)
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
    keys = {lexicon.plain(steps[0]) for record in sample for steps in record.shape}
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
    counts = Counter(key for record in group for key in record.shape)
    return sum(count * (1 - count / len(group)) for count in counts.values())


def _explained(
    labelling: Labelling, sample: Sequence[Sampled], total: float, says: Says
) -> float | None:
    """How much of the variation in keys the classes explain; `None` if they are no classes."""
    groups = defaultdict(list)
    for label, record in zip(labelling.labels, sample, strict=True):
        groups[label].append(record)
    named = [group for label, group in groups.items() if label]
    is_a_type, spare = labelling.rank <= Rank.TYPE_FIELD, len(sample) - len(groups)
    if (
        len(groups) < 2
        or (len(named) < 2 and not is_a_type)
        or len(groups.get(None, ())) > 0.4 * len(sample)
    ):
        return None
    if spare < len(groups) and not is_a_type:
        return None
    within = sum(map(_variation, groups.values()))
    # Adjusted, as a class for each record would otherwise explain everything.
    explained = 1 - within / max(spare, 1) / (total / (len(sample) - 1)) if total else 0
    if is_a_type and says < Says.THE_CLASS and _count_their_own_ids(named):
        return max(explained, _LEAST_EXPLAINED)
    # A status that brings one more key predicts the shape perfectly, and is still an attribute.
    shapes = [
        usual_keys([record.shape for record in group])
        for group in spread(list(groups.values()), 12)
    ]
    pairs = list(combinations(shapes, 2))
    apart = sum(1 - similarity(*pair) for pair in pairs) / len(pairs)
    least_apart = 0.25 if is_a_type else 0.45
    if says is Says.THE_CLASS:
        least_apart = 0.6 if is_a_type else 0.75
    return explained if explained >= _LEAST_EXPLAINED and apart >= least_apart else None


def _count_their_own_ids(groups: Sequence[Sequence[Sampled]]) -> bool:
    """Whether ids are unique within each group, and clash between them."""
    ids = [[r.values["id",] for r in group if ("id",) in r.values] for group in groups]
    every = [one for group in ids for one in group]
    clash = len(set(every)) < 0.8 * len(every)
    return clash and all(len(set(group)) == len(group) for group in ids)


def best_labelling(sample: Sequence[Sampled], name: Name) -> Labelling | None:
    """The more the table's own name says, the more a field must show."""
    fields = list(_by_fields(sample))
    return (
        _by_a_marker(fields, name)
        or _by_shape(fields, sample, name.says)
        or _by_its_word(fields, sample, name)
    )


def _by_a_marker(fields: list[Labelling], name: Name) -> Labelling | None:
    for one in fields:
        # In a table of permissions, `object_type` is what each is about.
        is_trusted = name.says < Says.THE_CLASS or one.fields[0][0] in lexicon.MARKERS
        agrees = set(one.labels) == {name.text}
        if one.rank is Rank.MARKER and share(one.labels) >= 0.5 and (is_trusted or agrees):
            return one._replace(evidence="a key of that name holds a type")
    return None


def _by_shape(fields: list[Labelling], sample: Sequence[Sampled], says: Says) -> Labelling | None:
    """The labelling that best predicts the records' keys."""
    if any(_is_plain_type(one) and len(one.classes) == 1 for one in fields):
        # The dump says that they are of one type, so what else tells them apart is an attribute.
        fields = [one for one in fields if one.rank < Rank.OTHER_FIELD]
    total = _variation(sample)
    scored = [
        (explained, one)
        for one in (*fields, *_with_fallbacks(fields), *_by_url(sample))
        if (explained := _explained(one, sample, total, says)) is not None
    ]
    if not scored:
        return None
    best = max(explained for explained, _ in scored)
    close = [pair for pair in scored if pair[0] >= best - _AS_GOOD or pair[1].is_a_list]
    explained, chosen = min(close, key=lambda pair: _plainness(pair[1]))
    count = f"{len(sample):,} sampled records"
    return chosen._replace(evidence=f"it explains {explained:.0%} of how the keys of {count} vary")


def _plainness(one: Labelling) -> tuple[int, ...]:
    leaves_some_out = one.labels.count(None) > 1
    return not one.is_a_list, one.rank, leaves_some_out, len(one.classes), len(one.fields)


def _by_its_word(
    fields: list[Labelling], sample: Sequence[Sampled], name: Name
) -> Labelling | None:
    """A type field that the shapes do not bear out, where the table's own name says less."""
    for one in fields:
        if one.is_a_list and share(one.labels) >= 0.9 and name.says < Says.THE_CLASS:
            return one._replace(evidence="it lists names of classes")
        if _is_plain_type(one) and len(one.classes) == 1 and name.says <= Says.LITTLE:
            return one._replace(evidence="all the records have one type there")
        are_few = len(one.classes) <= len(sample) / 5
        if _is_plain_type(one) and are_few and name.text.lower() in lexicon.OF_ANY_TYPE:
            return one._replace(evidence="the table's name leaves the type open")
    return None


def _is_plain_type(one: Labelling) -> bool:
    return one.fields[0] in (("type",), ("kind",), ("object",)) and share(one.labels) >= 0.9
