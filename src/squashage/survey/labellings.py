"""How a dump may say what its records are: by a field, a URL, a folder or a file name."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from squashage.records import pointers
from squashage.records.names import pascal_case, singular, type_name, words
from squashage.records.pointers import Steps
from squashage.records.regexes import literal
from squashage.survey.sampling import Sampled

MARKER, TYPE_FIELD, PATH, URL, OTHER_FIELD = range(5)
"""Where two predict the shape equally well, the earlier one is chosen."""

_MARKERS = {"_type", "@type", "__typename", "_class", "__type", "$type", "_table", "_kind"}
_MARKER_WORDS = {"resourcetype", "objecttype", "recordtype", "entitytype", "typename"}
_TYPE_WORDS = {"type", "kind", "class", "object", "model", "entity", "table", "event"}
_ENDINGS = re.compile(r"(\.(json|jsonl|ndjson|geojson))?(\.(gz|bz2|xz|zst))?$", re.IGNORECASE)
_NUMBERING = re.compile(r"(?<![A-Za-z])(?:[0-9a-f]{8,}(?![A-Za-z])|(?<!\d)\d+)|\d+$")
_NUMBER = "\0"
_SAYS_NOTHING = {
    "page",
    "part",
    "data",
    "chunk",
    "export",
    "batch",
    "dump",
    "file",
    "result",
    "response",
    "output",
}
_LISTING = r"_?(?:index|list|listing|manifest|meta|metadata|log|package|summary|sitemap)\.[^/]*$"
_MOST_CLASSES = 500


@dataclass
class Labelling:
    rank: int
    source: str
    """For people: 'the field /_type'."""
    labels: list[str | None]
    """The class of each sampled record."""
    config: Callable[[], dict[str, Any]]
    names_are_plural: bool = False


def similarity(first: Sequence[Sampled], second: Sequence[Sampled]) -> float:
    """Jaccard's index of two groups' usual keys."""
    one, other = usual_keys(first), usual_keys(second)
    return len(one & other) / (len(one | other) or 1)


def usual_keys(group: Sequence[Sampled]) -> set[Steps]:
    counts = Counter(key for record in group for key in record.keys)
    return {key for key, count in counts.items() if 2 * count >= len(group)}


def by_field(steps: Steps, sample: Sequence[Sampled]) -> Labelling:
    values = [
        value if type(value := record.scalars.get(steps)) is str else None for record in sample
    ]
    names = {
        v: v if re.fullmatch(r"[A-Z][a-z]\w*", v) and "_" not in v else type_name(v)
        for v in filter(None, values)
    }
    pointer, key = pointers.spell(steps), steps[-1]

    def config() -> dict[str, Any]:
        rules = [
            {
                "className": name,
                "priority": 60,
                "predicate": {"path": pointer, "equals": value},
                "reasons": [f"{pointer}={value}"],
            }
            for value, name in sorted(names.items())
            if name and name != pascal_case(value).strip()
        ]
        return {"discriminator": {"from": pointer, "sanitize": "pascalCase"}} | (
            {"structural": rules} if rules else {}
        )

    parts = [word.lower() for word in words(key)]
    rank = TYPE_FIELD if parts and parts[-1] in _TYPE_WORDS else OTHER_FIELD
    if len(steps) == 1 and (key in _MARKERS or "".join(parts) in _MARKER_WORDS):
        rank = MARKER
    return Labelling(
        rank, f"the field {pointer}", [value and names[value] for value in values], config
    )


def by_fields(sample: Sequence[Sampled]) -> Iterator[Labelling]:
    counts = Counter(
        s for record in sample for s, value in record.scalars.items() if type(value) is str
    )
    for steps, count in sorted(counts.items()):
        values = {value for record in sample if type(value := record.scalars.get(steps)) is str}
        is_wordy = all(
            len(value) <= 64 and "://" not in value and re.search(r"[^\W\d]", value)
            for value in values
        )
        if 2 * count >= len(sample) and len(values) <= _MOST_CLASSES and is_wordy:
            yield by_field(steps, sample)


def _patterns(names: dict[str, str], before: str, after: str) -> list[dict[str, Any]]:
    """One open pattern if every text's class is its PascalCase; else one for each class."""
    if all(pascal_case(text) == name for text, name in names.items()):
        return [{"match": f"{before}(?<class>[^/?#]+){after}", "sanitize": "pascalCase"}]
    return [
        {"className": name, "match": before + literal(text) + after}
        for text, name in sorted(names.items())
    ]


def by_url(sample: Sequence[Sampled]) -> Iterator[Labelling]:
    urls = [
        record.scalars.get(("_source", "url")) or record.scalars.get(("url",)) for record in sample
    ]
    paths = [
        re.sub(r"^\w+://[^/]*|[?#].*", "", url).split("/")[1:] if type(url) is str else []
        for url in urls
    ]
    for depth in range(5):
        texts = [path[depth] if len(path) > depth else None for path in paths]
        names = {text: type_name(re.sub(r"\.\w{2,5}$", "", text)) for text in filter(None, texts)}
        if 1 < len(names) <= _MOST_CLASSES and all(name[:1].isalpha() for name in names.values()):
            before = "^(?:\\w+://[^/]*)?" + "/[^/]*" * depth + "/"
            config = {"urlPattern": {"patterns": _patterns(names, before, "(?:[/?#]|$)")}}
            labels = [text and names[text] for text in texts]
            yield Labelling(URL, f"segment {depth + 1} of the URL", labels, config.copy)


def _by_path(
    source: str, patterns: list[dict[str, Any]], sample: Sequence[Sampled], texts: Sequence[str]
) -> Labelling:
    compiled = [
        (re.compile(p["match"].replace("(?<class>", "(?P<class>")), p.get("className"))
        for p in patterns
    ]

    def label(file: str) -> str | None:
        return next(
            (
                name or pascal_case(m["class"])
                for regex, name in compiled
                if (m := regex.search(file))
            ),
            None,
        )

    labels = {file: label(file) for file in {record.file for record in sample}}
    plural = sum(singular(text) != text for text in texts) >= 0.8 * len(texts)
    config = {"sourcePath": {"patterns": patterns}}
    return Labelling(PATH, source, [labels[record.file] for record in sample], config.copy, plural)


def _without_shared_words(texts: Sequence[str]) -> dict[str, list[str]]:
    split = {text: words(text) for text in texts}
    for end in (0, -1):
        while (
            len(split) > 1
            and all(len(w) > 1 for w in split.values())
            and len({w[end] for w in split.values()}) == 1
        ):
            for parts in split.values():
                del parts[end]
    return split


def _not_listings(files: Sequence[str], sample: Sequence[Sampled]) -> str:
    """A lookahead against files such as `index.json`, if they are few and unlike the rest."""
    listing = re.compile("(?:^|/)" + _LISTING)
    strays = [record for record in sample if listing.search(record.file)]
    others = [record for record in sample if not listing.search(record.file)]
    are_few = 2 * sum(listing.search(file) is not None for file in files) < len(files)
    return (
        f"(?!(?:.*/)?{_LISTING})"
        if strays and others and are_few and similarity(strays, others) < 0.5
        else ""
    )


def by_folders(files: Sequence[str], sample: Sequence[Sampled]) -> Iterator[Labelling]:
    paths = [file.split("/") for file in files]
    usual_depth, at_usual_depth = Counter(map(len, paths)).most_common(1)[0]
    for depth in range(min(usual_depth - 1, 6)):
        keeps_depth = at_usual_depth >= 0.7 * len(paths) and _others_are_strays(
            sample, depth, usual_depth
        )
        inside = [
            path
            for path in paths
            if (len(path) == usual_depth if keeps_depth else len(path) > depth + 1)
        ]
        folders = sorted({path[depth] for path in inside})
        if not 1 < len(folders) <= _MOST_CLASSES:
            continue
        split = _without_shared_words(folders)
        names = {folder: type_name(" ".join(parts)) for folder, parts in split.items()}
        if all(name[:1].isalpha() for name in names.values()):
            leads = {"/".join(path[:depth]) + "/" * bool(depth) for path in inside}
            before = (
                "^"
                + _not_listings(files, sample)
                + (literal(min(leads)) if len(leads) == 1 else "[^/]+/" * depth)
            )
            after = "/[^/]+" * (usual_depth - depth - 1) + "$" if keeps_depth else "/"
            texts = [parts[-1] for parts in split.values()]
            yield _by_path("the folder's name", _patterns(names, before, after), sample, texts)


def _others_are_strays(sample: Sequence[Sampled], depth: int, usual_depth: int) -> bool:
    """Whether files above or below the usual depth are unlike their folders' records."""
    groups: dict[str, tuple[list[Sampled], list[Sampled]]] = {}
    for record in sample:
        path = record.file.split("/")
        if len(path) > depth + 1:
            groups.setdefault(path[depth], ([], []))[len(path) == usual_depth].append(record)
    unusual = [(odd, usual) for odd, usual in groups.values() if odd]
    strays = [similarity(odd, usual) < 0.5 if usual else len(odd) < 3 for odd, usual in unusual]
    return bool(strays) and all(strays) and any(usual for _, usual in unusual)


def by_file_names(
    files: Sequence[str], sample: Sequence[Sampled], dump: str
) -> Iterator[Labelling]:
    stems = sorted(
        {_NUMBERING.sub(_NUMBER, _ENDINGS.sub("", file.rpartition("/")[2], 1)) for file in files}
    )
    if not 1 < len(stems) <= _MOST_CLASSES:
        return
    split = _without_shared_words([stem.replace(_NUMBER, " ") for stem in stems])
    has_hashes = any(not number.isdigit() for file in files for number in _NUMBERING.findall(file))
    number = "(?:[0-9a-f]{8,}|\\d+)" if has_hashes else "\\d+"
    endings = sorted({file[len(_ENDINGS.sub("", file, 1)) :] for file in files})
    ending = f"(?:{'|'.join(map(literal, endings))})$" if endings[1:] else f"{literal(endings[0])}$"
    patterns, texts = [], []
    for stem in stems:
        parts = split[stem.replace(_NUMBER, " ")]
        name = type_name(" ".join(parts))
        says_nothing = len(name) < 2 or " ".join(parts).lower() in _SAYS_NOTHING
        patterns.append(
            {
                "className": dump if says_nothing else name,
                "match": f"(?:^|/){literal(stem).replace(_NUMBER, number)}{ending}",
            }
        )
        texts += parts[-1:] or [""]
    yield _by_path("the file's name", patterns, sample, texts)


def by_origin(sample: Sequence[Sampled], origins: Sequence[str]) -> Iterator[Labelling]:
    names = {
        o: type_name(next((s for s in reversed(pointers.parse(o)) if s != "*"), ""))
        for o in origins
    }
    if len(set(names.values())) > 1 and all(names.values()):
        patterns = [
            {"className": name, "match": "", "records": origin} for origin, name in names.items()
        ]
        labels = [names.get(record.origin) for record in sample]
        plural = all(singular(origin.rstrip("/*")) != origin.rstrip("/*") for origin in origins)
        yield Labelling(
            PATH, "the array's name", labels, {"sourcePath": {"patterns": patterns}}.copy, plural
        )


def one_class(files: Sequence[str], sample: Sequence[Sampled], name: str) -> dict[str, Any]:
    return {
        "sourcePath": {
            "patterns": [{"className": name, "match": "^" + _not_listings(files, sample)}]
        }
    }
