"""The families of one folder, sorted into kinds and instances.

`users` and `admins` are kinds: each is a cluster to itself, whatever its shape. `north` and
`south` are instances of one thing, and are one cluster.
"""

from collections.abc import Sequence
from typing import Any

from squashage.sources.formats import stem_of
from squashage.survey.layouts.families import Family, glance_at, outer_shape
from squashage.survey.layouts.outlines import Outlines
from squashage.survey.likeness import are_kinds, share, similarity, spread
from squashage.survey.name_worth import Says, how_much_says

Cluster = list[Family]

_ALL_LOOKED_AT = 200
"""Of more families than this, a sample is looked at first. If it is of one shape, that will do."""
_MOST_KINDS = 12_000
_MOST_LONE_RECORDS = 20
_MOST_COMPARED = 100


def clusters_of(families: list[Family], reader: Outlines) -> list[Cluster]:
    families = [part for family in families for part in _split_if_unlike(family, reader)]
    if len(families) < 2:
        return [families] if families else []
    if len(families) > _ALL_LOOKED_AT:
        largest = sorted(families, key=lambda family: -family.files[0].size)[:10]
        sample = list(dict.fromkeys((*spread(families, 60), *largest)))
        *odd, usual = sorted(_clusters(sample, reader), key=len)
        if len(usual) >= 0.7 * len(sample):
            apart = {family for cluster in odd for family in cluster}
            return [[family for family in families if family not in apart], *odd]
        if len(families) > _MOST_KINDS:
            return [families]
    return _clusters(families, reader)


def _split_if_unlike(family: Family, reader: Outlines) -> list[Family]:
    """`table1` and `table2` are no family if their records have little in common."""
    if not 1 < len(family.members) <= _MOST_KINDS or not family.name:
        return [family]
    parts = [
        Family(stem_of(name), family.is_folder, {name: files})
        for name, files in family.members.items()
    ]
    first, *others = sample = spread(parts, 4)
    for part in sample:
        glance_at(part, reader)
    if any(not part.rows or part.is_one_record for part in sample):
        return [family]
    are_unlike = all(similarity(first.shape(), other.shape()) <= 0.5 for other in others)
    return parts if are_unlike else [family]


def _clusters(families: list[Family], reader: Outlines) -> list[Cluster]:
    by_shape = []
    for alike in _by_similarity(families, [outer_shape(family, reader) for family in families]):
        for family in alike:
            glance_at(family, reader)
        # A file with no rows is of the kind that most of its like are of.
        empty = [family for family in alike if not family.rows]
        full = [family for family in alike if family.rows]
        found = _by_similarity(full, [family.shape() for family in full]) or [[]]
        max(found, key=len).extend(empty)
        by_shape += found
    lone = [first for first, *others in by_shape if not others and first.is_one_record]
    if len(lone) > _MOST_LONE_RECORDS:
        # Documents with no schema. A class for each would say nothing.
        by_shape = [
            lone,
            *(cluster for cluster in by_shape if cluster[1:] or not cluster[0].is_one_record),
        ]
    verdicts = list(map(_are_kinds, by_shape))
    kinds = sum(
        len(cluster) for cluster, verdict in zip(by_shape, verdicts, strict=True) if verdict
    )
    clusters = []
    for cluster, verdict in zip(by_shape, verdicts, strict=True):
        if verdict or (len(cluster) <= kinds and _differ_as_kinds_do(cluster)):
            clusters += [[family] for family in cluster]
        else:
            clusters.append(cluster)
    return clusters


def _by_similarity(families: list[Family], shapes: Sequence[frozenset[Any]]) -> list[Cluster]:
    """Each joins the cluster whose first member is most like it, or starts one."""
    clusters: list[tuple[frozenset[Any], Cluster]] = []
    by_shape: dict[frozenset[Any], Cluster] = {}
    for family, shape in zip(families, shapes, strict=True):
        if shape not in by_shape:
            # One record shows only some of its class's keys, so less will do for it.
            least = 0.3 if family.is_one_record else 0.55
            if family.has_a_record_a_file and _folder_says_the_class(family):
                least = 0.15
            near = [
                (similarity(shape, keys), members) for keys, members in clusters[:_MOST_COMPARED]
            ]
            likeness, members = max(near, key=lambda pair: pair[0], default=(0, []))
            if likeness < least:
                members = []
                clusters.append((shape, members))
            by_shape[shape] = members
        by_shape[shape].append(family)
    return [members for _, members in clusters]


def _folder_says_the_class(family: Family) -> bool:
    folder = "" if family.is_folder else "".join(family.files[0].name.split("/")[-2:-1])
    return how_much_says(folder) is Says.THE_CLASS


def _may_be_kinds(cluster: Cluster) -> bool:
    if share(family.is_one_record for family in cluster) >= 0.5:
        return False
    return share(how_much_says(family.name) for family in cluster) >= 0.6


def _are_kinds(cluster: Cluster) -> bool:
    if len(cluster) < 2:
        return True
    # Many like files in `sets/` are sets, though they be called `legends` and `visions`.
    are_of_one_thing = len(cluster) >= 8 and _folder_says_the_class(cluster[0])
    tables = {family.name: family.rows for family in cluster}
    return _may_be_kinds(cluster) and bool(are_kinds(tables, are_of_one_thing=are_of_one_thing))


def _differ_as_kinds_do(cluster: Cluster) -> bool:
    """Among many kinds, a few names with records not quite alike are kinds too."""
    return (
        _may_be_kinds(cluster) and len({family.shape(0.9) for family in cluster}) > len(cluster) / 2
    )
