"""The patterns of `classification.sourcePath` that give each table its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from squashage.survey.classes.naming import Name
from squashage.survey.layouts.paths import Exactness, FileGroup, Segment
from squashage.survey.layouts.tables import Table
from squashage.text.names import type_name
from squashage.text.regexes import literal

_WORTH_ONE_PATTERN = 10
_USUAL_PRIORITY, _LOWEST_PRIORITY = 35, 5


class _Pattern(NamedTuple):
    levels: tuple[tuple[str, Exactness], ...]
    """The regex of each level of the path. None at all stands for every file."""
    class_name: str
    """Empty where a group of the regex gives it."""
    origin: str | None


def path_patterns(names: Mapping[Table, Name], every: Sequence[Table]) -> list[dict[str, Any]]:
    texts = {name.text for name in names.values()}
    if len(names) == len(every) and len(texts) == 1:
        return [{"className": texts.pop(), "match": "^"}]
    counts = Counter(table.group for table in every)
    taken = {
        _level(group, depth)
        for group in counts
        for depth, segment in enumerate(group.segments)
        if segment.exactness is Exactness.ANY_NAME
    }
    by_open_form: dict[_Pattern, list[_Pattern]] = defaultdict(list)
    for table in filter(names.__contains__, every):
        levels = (
            tuple((s.regex, s.exactness) for s in table.group.segments) if len(counts) > 1 else ()
        )
        exact = _Pattern(
            levels, names[table].text, table.pointer if counts[table.group] > 1 else None
        )
        by_open_form[_opened(exact, table.group, names[table], taken) or exact].append(exact)
    patterns = []
    for opened, exact_ones in by_open_form.items():
        patterns += [opened] if len(exact_ones) >= _WORTH_ONE_PATTERN else exact_ones
    return _with_priorities(patterns)


def _level(group: FileGroup, depth: int) -> tuple[tuple[Segment, ...], bool]:
    """A folder's files, or its folders."""
    return group.segments[:depth], depth == len(group.segments) - 1


def _regex(pattern: _Pattern) -> str:
    return "^" + "/".join(regex for regex, _ in pattern.levels) + "$" if pattern.levels else "^"


def _opened(exact: _Pattern, group: FileGroup, name: Name, taken: set[Any]) -> _Pattern | None:
    """The pattern with any name at the level that names the class, or holds the listing."""
    depth = len(group.segments) - 2 if group.is_listing else name.depth
    # The name may come from a namesake that lies deeper.
    if depth is None or not 0 <= depth < len(group.segments):
        return None
    if not exact.levels or _level(group, depth) in taken:
        return None
    text, levels = group.segments[depth].name, list(exact.levels)
    if group.is_listing:
        levels[depth] = ("[^/]+", Exactness.ANY_CLASS)
        return exact._replace(levels=tuple(levels))
    levels[depth] = (
        levels[depth][0].replace(literal(text), "(?<class>[^/]+?)", 1),
        Exactness.ANY_CLASS,
    )
    opened = _Pattern(tuple(levels), "", exact.origin)
    if type_name(text) != name.text or literal(text) not in exact.levels[depth][0]:
        return None
    found = re.search(_regex(opened).replace("(?<class>", "(?P<class>"), group.files[0].name)
    return opened if found and found["class"] == text else None


def _with_priorities(patterns: list[_Pattern]) -> list[dict[str, Any]]:
    """Where two patterns of one depth may fit a file, the more exact gets the higher priority."""
    exactnesses = [tuple(exactness for _, exactness in pattern.levels) for pattern in patterns]
    distinct = sorted(set(exactnesses), reverse=True)
    configs = []
    for pattern, exactness in zip(patterns, exactnesses, strict=True):
        config: dict[str, Any] = {"className": pattern.class_name, "match": _regex(pattern)}
        if not pattern.class_name:
            config = {"match": _regex(pattern), "sanitize": "singular"}
        if pattern.origin is not None:
            config["records"] = pattern.origin
        if lower := [other for other in distinct if len(other) == len(exactness)].index(exactness):
            config["priority"] = max(_USUAL_PRIORITY - lower, _LOWEST_PRIORITY)
        configs.append(config)
    return configs
