"""The `classification` section. Each part's classes may come from a place of their own."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

from squashage.config.jsonc import Noted
from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.model.record import GENERIC
from squashage.survey.classes.class_fields import Labelling
from squashage.survey.classes.discriminators import discriminator
from squashage.survey.classes.kinds import Kind, kinds_of
from squashage.survey.classes.naming import Compounds, Name
from squashage.survey.classes.path_patterns import path_patterns
from squashage.survey.classes.sampling import Sampled
from squashage.survey.layouts.tables import Table

_URL_PRIORITY = 45
"""Above a path's, and below a field's."""


class Classes(NamedTuple):
    """What was guessed."""

    config: dict[str, Any]
    summary: str
    class_fields: frozenset[Steps]
    notes: list[str]
    discriminators: list[Noted]
    """Those in `config`."""
    superclasses: dict[Table, str]
    kinds: list[Kind]


def guess_classes(samples: Mapping[Table, list[Sampled]], dump: str, given: str | None) -> Classes:
    tables, kinds = list(samples), kinds_of(samples, dump, given)
    compounds = compounds_of(kinds)
    config: dict[str, Any] = {}
    by_fields: dict[tuple[Steps, ...], tuple[Labelling, list[Kind]]] = {}
    names: dict[Table, Name] = {}
    for kind in kinds:
        if kind.labelling is not None and kind.labelling.fields:
            by_fields.setdefault(kind.labelling.fields, (kind.labelling, []))[1].append(kind)
        elif kind.labelling is not None:
            config["urlPattern"] = _url_pattern(kind.labelling)
        if kind.needs_its_name:
            name = kind.name._replace(text=compounds.parted(kind.name.text))
            names |= dict.fromkeys(kind.tables, name)
    if fields := [discriminator(one, own, tables, compounds) for one, own in by_fields.values()]:
        config["discriminator"] = fields if fields[1:] else fields[0]
    if names:
        comment = "Records are named after the table, file or folder that they lie in."
        config["sourcePath"] = Noted({"patterns": path_patterns(names, tables)}, comment)
    class_fields = frozenset(steps for listed in by_fields for steps in listed)
    notes = [kind.note for kind in kinds if kind.note]
    if given and not any(any(kind.labelling.labels) for kind in kinds if kind.labelling):
        notes.append(
            f"no sampled record has a word at {given}, so --class-from names no class. Check the "
            "pointer, which starts at the record"
        )
    above = {table: kind.superclass for kind in kinds for table in kind.tables if kind.superclass}
    return Classes(config, _summary(kinds), class_fields, notes, fields, above, kinds)


def compounds_of(kinds: list[Kind]) -> Compounds:
    keys = {
        key for kind in kinds for record in kind.sample for steps in record.shape for key in steps
    }
    labels = {label for kind in kinds if kind.labelling for label in kind.labelling.labels if label}
    return Compounds({kind.name.text for kind in kinds} | labels, keys)


def url_regex(labelling: Labelling) -> str:
    before = "^(?:\\w+://[^/]*)?" + "/[^/]*" * labelling.url_depth
    return f"{before}/(?<class>[^/?#.]+)"


def _url_pattern(labelling: Labelling) -> Noted:
    pattern = {"match": url_regex(labelling), "sanitize": "singular", "priority": _URL_PRIORITY}
    return Noted({"patterns": [pattern]}, f"Classes from the URL: {labelling.evidence}.")


def _summary(kinds: list[Kind]) -> str:
    sources: Counter[str] = Counter()
    for kind in kinds:
        if kind.labelling is not None and kind.labelling.fields:
            sources[f"the field {pointers.spell(kind.labelling.fields[0])}"] += len(kind.sample)
        elif kind.labelling is not None:
            sources[f"segment {kind.labelling.url_depth + 1} of the URL"] += len(kind.sample)
        elif kind.name.text != GENERIC or len(kinds) == 1:
            sources[kind.name.source.value] += len(kind.sample)
    return "from " + ", ".join(source for source, _ in sources.most_common(3))
