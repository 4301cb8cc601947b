"""Choosing the labelling that best predicts the records' shapes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations

from squashage.records import pointers
from squashage.records.names import type_name
from squashage.survey import labellings
from squashage.survey.guess import Guess
from squashage.survey.labellings import MARKER, PATH, TYPE_FIELD, Labelling
from squashage.survey.sampling import Sampled, spread

_LEAST_EXPLAINED = 0.5
_AS_GOOD = 0.03
_GENERIC_ARRAYS = {
    "Result",
    "Data",
    "Item",
    "Record",
    "Row",
    "Entry",
    "Value",
    "Hit",
    "Edge",
    "Feature",
    "Object",
    "Resource",
    "Node",
    "Doc",
    "Source",
}


def _variation(group: Sequence[Sampled]) -> float:
    """The sum of squares, with each key a variable that is 1 where the record has it."""
    counts = Counter(key for record in group for key in record.keys)
    return sum(count * (1 - count / len(group)) for count in counts.values())


def _groups(labelling: Labelling, sample: Sequence[Sampled]) -> dict[str | None, list[Sampled]]:
    groups = defaultdict(list)
    for label, record in zip(labelling.labels, sample, strict=True):
        groups[label or None].append(record)
    return groups


def _explained(labelling: Labelling, sample: Sequence[Sampled], total: float) -> float | None:
    """How much of the variation in keys the classes explain; `None` if they are no classes."""
    groups = _groups(labelling, sample)
    named = [group for label, group in groups.items() if label]
    if len(named) < 2 or len(groups.get(None, ())) > 0.4 * len(sample):
        return None
    within = sum(map(_variation, groups.values()))
    spare = len(sample) - len(groups)
    # Adjusted, as a class for each record would otherwise explain everything.
    share = 1 - within / max(spare, 1) / (total / (len(sample) - 1)) if total else 0
    if labelling.names_are_plural:
        return max(share, _LEAST_EXPLAINED)
    if spare < len(groups) and labelling.rank not in (TYPE_FIELD, PATH):
        return None
    # A status that brings one more key predicts the shape perfectly, and is still an attribute.
    pairs = list(combinations(spread(named, 12), 2))
    apart = sum(1 - labellings.similarity(*pair) for pair in pairs) / len(pairs)
    least_apart = 0.25 if labelling.rank in (TYPE_FIELD, PATH) else 0.45
    is_one_each = labelling.rank == PATH and spare < len(groups) and len(groups) > 3
    return share if share >= _LEAST_EXPLAINED and apart >= least_apart and not is_one_each else None


def guess_classes(
    sample: Sequence[Sampled],
    files: Sequence[str],
    origins: Sequence[str],
    name: str,
    given: str | None,
) -> Guess:
    if given is not None:
        config = labellings.by_field(pointers.parse(given), sample).config()
        return Guess(config, f"from the field {given}", "as --class-from says")
    fields = list(labellings.by_fields(sample))
    for marker in (labelling for labelling in fields if labelling.rank == MARKER):
        count = sum(label is not None for label in marker.labels)
        evidence = f"{count} of {len(sample)} sampled records name their type there"
        return Guess(marker.config(), f"from {marker.source}", evidence)
    dump = _name_of_all(name, origins)
    total = _variation(sample)
    scored = [
        (share, labelling)
        for labelling in (
            *fields,
            *labellings.by_origin(sample, origins),
            *labellings.by_folders(files, sample),
            *labellings.by_file_names(files, sample, dump),
            *labellings.by_url(sample),
        )
        if (share := _explained(labelling, sample, total)) is not None
    ]
    if not scored:
        evidence = "no field, URL, folder or file name tells records of different shapes apart"
        return Guess(labellings.one_class(files, sample, dump), "named after the dump", evidence)
    best = max(share for share, _ in scored)
    close = [pair for pair in scored if pair[0] >= best - _AS_GOOD]
    share, chosen = min(close, key=lambda pair: (pair[1].rank, len(set(pair[1].labels))))
    evidence = (
        f"it explains {share:.0%} of the variation in the keys of {len(sample)} sampled records"
    )
    if chosen.names_are_plural and share == _LEAST_EXPLAINED:
        evidence = "the names are different plurals"
    return Guess(chosen.config(), f"from {chosen.source}", evidence)


def _name_of_all(name: str, origins: Sequence[str]) -> str:
    """The dump's name; or its one array's, such as `users`, if that says what the records are."""
    keys = [step for origin in origins for step in pointers.parse(origin) if step != pointers.ANY]
    array = type_name(keys[-1]) if len(origins) == 1 and keys else ""
    dump = type_name(name)
    if dump in ("Dump", "Data", "Export", "") and array and array not in _GENERIC_ARRAYS:
        return array
    return dump or "Record"
