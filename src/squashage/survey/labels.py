"""What a class's records are called."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.lexicon import joined, nouns, plain

_ACCOUNT_NAMES = ("login", "username")


def label_key(holder: Summary, owner: str = "") -> str | None:
    """The member that is an object's name, where that is plain text."""
    by_plain = {plain(key): key for key in reversed(holder.fields)}
    own = [
        key
        for key in holder.fields
        if nouns(key)[-1:] in (("name",), ("title",)) and _is_of(key, owner)
    ]
    for key in (*filter(None, map(by_plain.get, lexicon.LABELS)), *own):
        types = holder.fields[key].types
        if 2 * types["string"] >= holder.types["object"] and set(types) <= {
            "string",
            "null",
            "object",
        }:
            return key
    return None


def _is_of(key: str, owner: str) -> bool:
    """`product_name` in Product is its own, and so is `c_name`. `brand_name` is not."""
    stem = "".join(nouns(key)[:-1])
    return len(stem) == 1 or (bool(stem) and joined(owner).endswith(stem))


def label_of(
    owner: str, root: Summary, examples: Iterable[dict[str, Any]], language_maps: Iterable[Steps]
) -> dict[str, Any]:
    """The lines of the class's refinement."""
    key = label_key(root, owner)
    if key is None or plain(key) in _ACCOUNT_NAMES or _is_a_persons_title(key, owner, root):
        in_languages = {plain(steps[0]): steps[0] for steps in language_maps if not steps[1:]}
        for name in (*lexicon.LABELS, *(f"{name}s" for name in lexicon.LABELS)):
            if name in in_languages:
                return {"rdfsLabel": pointers.spell([in_languages[name]])}
        counts = Counter(next(_templates(record, ()), "") for record in examples)
        template, count = min(counts.items(), key=lambda pair: (-pair[1], pair[0]), default=("", 0))
        if template and 2 * count >= counts.total():
            return {"add": [{"predicate": "rdfs:label", "text": template}]}
    if key is None:
        return {}
    return {"rdfsLabel": pointers.spell([key]) if key.startswith("/") else key}


def _is_a_persons_title(key: str, owner: str, root: Summary) -> bool:
    """`Dr` or `Sales Manager`. A book's title, beside its author's names, does not repeat."""
    if lexicon.last_noun(key) != "title":
        return False
    if lexicon.last_noun(owner) in lexicon.PEOPLE:
        return True
    keys, sample = set(map(plain, root.fields)), root.fields[key].sample
    has_both_names = bool(keys & lexicon.GIVEN_NAMES and keys & lexicon.FAMILY_NAMES)
    return has_both_names and sum(sample.values()) >= 2 * len(sample) > 0


def _templates(holder: dict[str, Any], path: Steps) -> Iterator[str]:
    """Ways to spell the name of a record, or of the object at `path` that is its name."""
    by_plain = {plain(key): key for key in reversed(holder) if not {"{", "}", "*"} & set(key)}
    for key in filter(None, map(by_plain.get, lexicon.LABEL_FORMS if path else ())):
        yield from _inside(holder[key], (*path, key))
    parts = [
        next(
            (
                found
                for name in sorted(names)
                if name in by_plain
                for found in _inside(holder[by_plain[name]], (*path, by_plain[name]))
            ),
            None,
        )
        for names in (lexicon.GIVEN_NAMES, lexicon.FAMILY_NAMES)
    ]
    if all(parts):
        yield " ".join(filter(None, parts))
    for key in filter(None, map(by_plain.get, lexicon.LABELS)):
        if path or type(holder[key]) is not str:
            yield from _inside(holder[key], (*path, key))


def _inside(value: Any, path: Steps) -> Iterator[str]:
    if type(value) is str and value:
        yield "{" + pointers.spell(path) + "}"
    elif type(value) is list and value:
        yield from _inside(value[0], (*path, "0"))
    elif type(value) is dict and len(path) < 4:
        yield from _templates(value, path)
