"""One level of a path, as a regex, as globs, and as the name that it may give a class."""

import re
from collections.abc import Iterator, Sequence

from squashage.sources.formats import stem_of
from squashage.survey.layouts.clusters import Cluster
from squashage.survey.layouts.families import NUMBER, NUMBERING, Family
from squashage.survey.layouts.paths import Exactness, Segment
from squashage.text.names import words
from squashage.text.regexes import literal


def segments_of(clusters: list[Cluster]) -> Iterator[tuple[Segment, Cluster]]:
    """The largest cluster of instances gets the wildcard, and so next month's new ones."""
    kinds = [cluster for cluster in clusters if len(cluster) == 1]
    names = _without_shared_words([family.name for (family,) in kinds])
    for cluster, name in zip(kinds, names, strict=True):
        yield _segment_of(cluster[0])._replace(name=name), cluster
    instances = sorted((cluster for cluster in clusters if len(cluster) > 1), key=len, reverse=True)
    for cluster in instances:
        name = _shared_words([family.name for family in cluster])
        if cluster is instances[0]:
            yield Segment("[^/]+", ("*",), Exactness.ANY_NAME, name), cluster
        else:
            parts = list(map(_segment_of, cluster))
            regex = f"(?:{'|'.join(part.regex for part in parts)})"
            globs = tuple(glob for part in parts for glob in part.globs)
            yield Segment(regex, globs, Exactness.SOME_NAMES, name), cluster


def escaped_for_glob(text: str) -> str:
    return re.sub(r"[*?[]", r"[\g<0>]", text)


def _segment_of(family: Family) -> Segment:
    """`users-1.json` stands for `users-2.json` too, which next month may bring."""
    names = list(family.members)
    if len(names) == 1 and (NUMBER not in family.stem or family.stem == NUMBER):
        return Segment(literal(names[0]), (escaped_for_glob(names[0]),), Exactness.ONE_NAME)
    numbers = [number for name in names for number in NUMBERING.findall(stem_of(name))]
    digits = "\\d+" if all(map(str.isdigit, numbers)) else "[0-9a-f-]+"
    endings = sorted({name[len(stem_of(name)) :] for name in names})
    ending = f"(?:{'|'.join(map(literal, endings))})" if endings[1:] else literal(endings[0])
    stem = escaped_for_glob(family.stem).replace(NUMBER, "[0-9]*" if digits == "\\d+" else "?*")
    return Segment(
        literal(family.stem).replace(NUMBER, digits) + ending,
        tuple(stem + ending for ending in endings),
        Exactness.SOME_NAMES if NUMBER in family.stem else Exactness.ONE_NAME,
    )


def _without_shared_words(names: Sequence[str]) -> list[str]:
    """`prod_users` and `prod_posts` are users and posts. A name of one word keeps it."""
    split = list(map(words, names))
    for end in (0, -1):
        while (
            sum(len(parts) > 1 for parts in split) > 1
            and all(split)
            and len({parts[end] for parts in split}) == 1
        ):
            for parts in split:
                if len(parts) > 1:
                    del parts[end]
    return [
        name if words(name) == parts else " ".join(parts)
        for name, parts in zip(names, split, strict=True)
    ]


def _shared_words(names: Sequence[str]) -> str:
    """`cards` for `cards-core` and `cards-genesis`."""
    first, *others = map(words, names)
    return " ".join(word for word in first if all(word in parts for parts in others))
