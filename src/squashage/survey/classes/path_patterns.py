"""The patterns of `classification.sourcePath` that give each part its name."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any

from squashage.records.names import type_name
from squashage.records.regexes import literal
from squashage.survey.classes.naming import Name
from squashage.survey.layouts.file_groups import ANY_NAME, EXACT, FileGroup
from squashage.survey.layouts.parts import Part

_WORTH_ONE_PATTERN = 10
_USUAL_PRIORITY, _LOWEST_PRIORITY = 35, 5
_OPEN = 0.5
"""The exactness of a level that takes any name for a class: just above a wildcard's."""

_Exactness = tuple[float, ...]


def path_patterns(
    named: Sequence[tuple[Part, Name]], every: Sequence[Part]
) -> list[dict[str, Any]]:
    groups = list({id(part.group): part.group for part in every}.values())
    tables = Counter(id(part.group) for part in every)
    if len(named) == len(every) and len({name.text for _, name in named}) == 1:
        return [{"className": named[0][1].text, "match": "^"}]
    wildcards = {
        _up_to(group, n)
        for group in groups
        for n, s in enumerate(group.segments)
        if s.exactness == ANY_NAME
    }
    alike: dict[tuple[str, str, str], list[tuple[Part, Name]]] = defaultdict(list)
    for part, name in named:
        origin = part.spot.pointer if tables[id(part.group)] > 1 else ""
        alike[(*_opened(part.group, name, wildcards), origin)].append((part, name))
    patterns: list[tuple[_Exactness, dict[str, Any]]] = []
    for (regex, class_name, origin), members in alike.items():
        records = {"records": origin} if origin else {}
        if regex and len(members) >= _WORTH_ONE_PATTERN:
            said = {"className": class_name} if class_name else {"sanitize": "singular"}
            exactness = list(_exactness(members[0][0].group))
            exactness[_open_level(members[0][0].group, members[0][1])] = _OPEN
            patterns.append((tuple(exactness), {"match": regex} | said | records))
            continue
        for part, name in members:
            regex = _regex([s.regex for s in part.group.segments]) if len(groups) > 1 else "^"
            patterns.append(
                (_exactness(part.group), {"className": name.text, "match": regex} | records)
            )
    return _ranked(patterns)


def _regex(levels: Sequence[str]) -> str:
    return "^" + "/".join(levels) + "$"


def _exactness(group: FileGroup) -> _Exactness:
    return tuple(segment.exactness for segment in group.segments)


def _up_to(group: FileGroup, depth: int) -> tuple[Any, ...]:
    return group.segments[:depth], depth == len(group.segments) - 1


def _open_level(group: FileGroup, name: Name) -> int:
    return len(group.segments) - 2 if group.is_listing else name.depth or 0


def _opened(group: FileGroup, name: Name, wildcards: set[tuple[Any, ...]]) -> tuple[str, str]:
    """A regex that takes any name at the level that names this group, and the class if it is fixed."""
    depth = _open_level(group, name)
    if (
        depth < 0
        or (name.depth is None and not group.is_listing)
        or _up_to(group, depth) in wildcards
    ):
        return "", ""
    levels = [segment.regex for segment in group.segments]
    if group.is_listing:
        levels[depth] = "[^/]+"
        return _regex(levels), name.text
    text = group.segments[depth].name
    if type_name(text) != name.text or literal(text) not in levels[depth]:
        return "", ""
    levels[depth] = levels[depth].replace(literal(text), "(?<class>[^/]+?)", 1)
    found = re.search(_regex(levels).replace("(?<class>", "(?P<class>"), group.files[0].name)
    return (_regex(levels), "") if found and found["class"] == text else ("", "")


def _ranked(patterns: list[tuple[_Exactness, dict[str, Any]]]) -> list[dict[str, Any]]:
    """Where two patterns of one depth may fit a file, the more exact gets the higher priority."""
    by_depth: dict[int, set[_Exactness]] = defaultdict(set)
    for exactness, _ in patterns:
        by_depth[len(exactness)].add(exactness)
    for exactness, pattern in patterns:
        rivals = sorted(by_depth[len(exactness)], reverse=True)
        if min(map(min, rivals)) < EXACT and (lower := rivals.index(exactness)):
            pattern["priority"] = max(_USUAL_PRIORITY - lower, _LOWEST_PRIORITY)
    return [pattern for _, pattern in patterns]
