"""Each part's classes, and the `classification` section that says so."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from squashage.classify.discriminator import sanitized
from squashage.classify.proposal import GENERIC
from squashage.config.jsonc import Noted
from squashage.records import pointers
from squashage.records.names import type_name
from squashage.records.regexes import literal
from squashage.survey import lexicon
from squashage.survey.classes.class_fields import (
    Labelling,
    Rank,
    best_labelling,
    by_field,
    by_plain_type,
)
from squashage.survey.classes.naming import (
    DUMP,
    FILE,
    FOLDER,
    TABLE,
    Compounds,
    Name,
    class_called,
    name_of,
)
from squashage.survey.classes.path_patterns import path_patterns
from squashage.survey.classes.sampling import Sampled
from squashage.survey.layouts.parts import Part, globs_of
from squashage.survey.layouts.spots import of_type
from squashage.survey.likeness import share, similarity, usual_keys
from squashage.survey.name_worth import Says, how_much_says

_NAMESPACED = re.compile(r"(.*[:/#.\\])([^:/#.\\]+)")
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9]*[a-z][A-Za-z0-9]*")
_URL_PRIORITY = 45
_MOST_NAMES_LISTED = 200


@dataclass
class _Kind:
    """The parts that go by one name, and what their records say of themselves."""

    name: Name
    parts: list[Part]
    sample: list[Sampled]
    labelling: Labelling | None = None


class Classes(NamedTuple):
    """What was guessed."""

    config: dict[str, Any]
    summary: str
    class_fields: frozenset[pointers.Steps]
    doubts: list[str]


def guess_classes(
    parts: Sequence[Part], samples: Sequence[list[Sampled]], dump: str, given: str | None
) -> Classes:
    kinds = _kinds(parts, samples, dump)
    for kind in kinds:
        kind.labelling = _labelling(kind, given)
    keys = {
        step for kind in kinds for record in kind.sample for steps in record.shape for step in steps
    }
    labels = {label for kind in kinds if kind.labelling for label in kind.labelling.labels if label}
    compounds = Compounds([*(kind.name.text for kind in kinds), *sorted(labels)], keys)

    config: dict[str, Any] = {}
    sources: Counter[str] = Counter()
    by_fields: dict[tuple[pointers.Steps, ...], list[_Kind]] = defaultdict(list)
    named: list[tuple[Part, Name]] = []
    for kind in kinds:
        if kind.labelling is not None and kind.labelling.fields:
            by_fields[kind.labelling.fields].append(kind)
            sources[f"the field {pointers.spell(kind.labelling.fields[0])}"] += len(kind.sample) + 1
        elif kind.labelling is not None:
            config["urlPattern"] = _url_pattern(kind.labelling)
            sources[f"segment {kind.labelling.url_depth + 1} of the URL"] += len(kind.sample)
        if _needs_its_name(kind):
            name = kind.name._replace(text=compounds.parted(kind.name.text))
            named += [(part, name) for part in kind.parts]
            sources[name.source] += (
                len(kind.sample) if kind.labelling is None and name.text != GENERIC else 0
            )
    discriminators = [
        _discriminator(fields, own, parts, compounds, is_given=given is not None)
        for fields, own in by_fields.items()
    ]
    if discriminators:
        config["discriminator"] = discriminators if discriminators[1:] else discriminators[0]
    order = {id(part): number for number, part in enumerate(parts)}
    named.sort(key=lambda pair: order[id(pair[0])])
    if named:
        comment = "Records are named after the table, file or folder that they lie in."
        config["sourcePath"] = Noted({"patterns": path_patterns(named, parts)}, comment)
    summary = ", ".join(
        source for source, count in sources.most_common(3) if count or len(sources) == 1
    )
    class_fields = frozenset(steps for fields in by_fields for steps in fields)
    return Classes(
        config, f"from {summary or 'nothing'}", class_fields, list(filter(None, map(_doubt, kinds)))
    )


def _kinds(parts: Sequence[Part], samples: Sequence[list[Sampled]], dump: str) -> list[_Kind]:
    kinds: dict[tuple[str, str], _Kind] = {}
    is_alone = sum(not part.group.is_listing for part in parts) == 1
    names = [name_of(part, dump, is_alone=is_alone) for part in parts]
    if len({name.text for name in names if name.says}) > 1:
        # Beside other tables, `equipment` and `items` are classes, and not topics.
        names = [name._replace(says=Says.THE_CLASS) if _is_a_noun(name) else name for name in names]
    named = list(zip(parts, samples, names, strict=True))
    # Of unlike tables with one name, it goes to a file before a folder, and then to the fullest.
    named.sort(key=lambda one: (one[2].source == FOLDER, -len(one[0].spot.rows[0])))
    for part, sample, name in named:
        if part.group.is_listing:
            name = Name(GENERIC, Says.THE_CLASS, FILE)
        elif len(parts) == 1 and name.says <= Says.LITTLE and (tree := _tree_key(part)):
            name = Name(type_name(tree), Says.THE_CLASS, "the field that holds more like them")
        told = part.spot.class_field or (part.format.class_field if part.format else "")
        other = kinds.get((name.text, told))
        if other and not told and name.text != GENERIC and _are_unlike(other.sample, sample):
            name = _second_name(part, name, other.name)
        kind = kinds.setdefault((name.text, told), _Kind(name, [], []))
        kind.parts.append(part)
        kind.sample += sample
    return list(kinds.values())


def _second_name(part: Part, name: Name, first: Name) -> Name:
    """`sets.json` holds the sets, whatever the files in `sets/` hold."""
    if name.source == FOLDER != first.source:
        return name._replace(text=name.text + "Item", depth=None)
    file = part.group.segments[-1].name
    if name.source == TABLE and how_much_says(file) > Says.LITTLE:
        return Name(class_called(file), name.says, FILE)
    return name


def _is_a_noun(name: Name) -> bool:
    is_of_a_table = name.source != DUMP
    return is_of_a_table and (
        name.says is Says.SOMETHING or name.text.lower() in lexicon.VAGUE_NOUNS
    )


def _tree_key(part: Part) -> str:
    key = part.spot.tree_key
    return key if how_much_says(key) is Says.THE_CLASS else ""


def _are_unlike(one: Sequence[Sampled], other: Sequence[Sampled]) -> bool:
    shapes = [usual_keys([record.shape for record in sample]) for sample in (one, other)]
    return bool(one and other) and similarity(*shapes) < 0.4


def _labelling(kind: _Kind, given: str | None) -> Labelling | None:
    part = kind.parts[0]
    if given is not None:
        return by_field(pointers.parse(given), kind.sample)._replace(
            evidence="as --class-from says"
        )
    if kind.name.text == GENERIC:
        return None
    if part.spot.class_field:
        return by_field((part.spot.class_field,), kind.sample)._replace(
            evidence="it holds the name of the record's table"
        )
    if part.format and part.format.class_field:
        steps = pointers.parse(part.format.class_field)
        return by_field(steps, kind.sample)._replace(
            evidence=f"that is where {part.format.name} has it"
        )
    best = best_labelling(kind.sample, kind.name) if kind.sample else None
    if best is None and kind.name.text.lower() in lexicon.OF_ANY_TYPE:
        return by_plain_type(kind.sample)
    return best


def _needs_its_name(kind: _Kind) -> bool:
    """A few records with neither a type nor an id, such as a closing line, stay `Generic`."""
    if kind.labelling is None:
        return True
    untyped = [
        r for r, label in zip(kind.sample, kind.labelling.labels, strict=True) if label is None
    ]
    have_ids = (
        share(any(lexicon.plain(steps[-1]) in lexicon.IDS for steps in r.shape) for r in untyped)
        >= 0.5
    )
    return have_ids or len(untyped) > 0.2 * len(kind.sample)


def _url_pattern(labelling: Labelling) -> Noted:
    before = "^(?:\\w+://[^/]*)?" + "/[^/]*" * labelling.url_depth
    pattern = {
        "match": f"{before}/(?<class>[^/?#.]+)",
        "sanitize": "singular",
        "priority": _URL_PRIORITY,
    }
    return Noted({"patterns": [pattern]}, f"Classes from the URL: {labelling.evidence}.")


def _discriminator(
    fields: tuple[pointers.Steps, ...],
    kinds: list[_Kind],
    every: Sequence[Part],
    compounds: Compounds,
    *,
    is_given: bool,
) -> Noted:
    sample = [record for kind in kinds for record in kind.sample]
    labelling = kinds[0].labelling
    assert labelling is not None
    config: dict[str, Any] = dict(
        zip(("from", "fallback"), map(pointers.spell, fields), strict=False)
    )
    values = [record.values.get(steps) for record in sample for steps in fields]
    lists = [value for value in values if type(value) is tuple]
    if lists:
        config["everyItem"] = True
    texts = sorted({*of_type(str, values), *(text for listed in lists for text in listed)})
    config |= _names(texts, compounds)
    own = [part for kind in kinds for part in kind.parts]
    # A marker such as `_type` means the same wherever it turns up. A plain `type` may not.
    is_everywhere = is_given or (
        labelling.rank is Rank.MARKER and fields[0][0] in lexicon.MARKERS - {"_type"}
    )
    if len(own) < len([part for part in every if not part.group.is_listing]) and not is_everywhere:
        config |= _scope(own, every)
    return Noted(config, f"Classes from the field {config['from']}: {labelling.evidence}.")


def _names(texts: Sequence[str], compounds: Compounds) -> dict[str, Any]:
    """`schema:Book` and `shop.book` are Book, unless another namespace has a book too."""
    config: dict[str, Any] = {}
    split = {
        text: found.groups() if (found := _NAMESPACED.fullmatch(text)) else ("", text)
        for text in texts
    }
    spaces = {space for space, _ in split.values()}
    expected = dict(zip(texts, texts, strict=True))
    if any(space.endswith((":", "/", "#")) for space in spaces):
        config["match"] = "(?<class>[^:/#]+)$"
        expected = {text: re.split("[:/#]", text)[-1] for text in texts}
    elif shared := re.sub(r"[^.\\]*$", "", os.path.commonprefix(list(spaces))):
        config["match"] = f"^(?:{literal(shared)})?(?<class>.+)$"
        expected = {text: text.removeprefix(shared) for text in texts}
    # A name such as `OpeningHours` is a class's already, and keeps its plural.
    are_names = all(_CLASS_NAME.fullmatch(text) for text in expected.values())
    sanitize = config["sanitize"] = "pascalCase" if are_names else "singular"
    uses = Counter(type_name(local) for _, local in split.values())
    # In `order.created` and `user.created` the last word is no noun.
    are_events = share(local.endswith("ed") for _, local in split.values()) >= 0.3
    are_distinct = share(count == 1 for count in uses.values()) >= 0.9
    drops_spaces = "match" not in config and all(spaces) and are_distinct and not are_events
    names = {}
    for text, (_, local) in split.items():
        is_clear = drops_spaces and uses[type_name(local)] == 1
        name = sanitized(local if is_clear else expected[text], sanitize)
        name = name if are_names else compounds.parted(name)
        if name != sanitized(expected[text], sanitize):
            names[text] = name
    return config | ({"names": names} if 0 < len(names) <= _MOST_NAMES_LISTED else {})


def _scope(own: Sequence[Part], every: Sequence[Part]) -> dict[str, Any]:
    groups = {id(part.group): part.group for part in every}
    mine = {id(part.group): part.group for part in own}
    scope: dict[str, Any] = {}
    if len(mine) < len(groups):
        scope["files"] = globs_of(list(mine.values()), list(groups.values()))
    if sum(id(part.group) in mine for part in every) > len(own):
        scope["records"] = sorted({part.spot.pointer for part in own if part.spot.steps})
    return scope


def _doubt(kind: _Kind) -> str:
    """One class for records of very different shapes is a guess that fell back."""
    if kind.labelling is not None or kind.name.text == GENERIC or len(kind.sample) < 10:
        return ""
    usual = usual_keys([record.shape for record in kind.sample], 0.6)
    if share(similarity(record.shape, usual) < 0.3 for record in kind.sample) < 0.5:
        return ""
    return (
        f"the records of {kind.name.text} differ much in shape, and nothing was found that tells "
        "them apart. If a field does, try --class-from /that_field"
    )
