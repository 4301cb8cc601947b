"""A refinement's label: one field, a text in each language, or a name that comes in parts."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import Steps
from squashage.survey import lexicon
from squashage.survey.labels import Label
from squashage.survey.lexicon import plain
from squashage.survey.profile.store import StoredRecord

_ACCOUNT_NAMES = ("login", "username")
_WHOLE_OR_LAST = ("nom", "name", "naam")
"""Beside a given name, these are the family's."""
_WHOLE_OR_FIRST = ("nombre", "nome", "ad", "имя", "jméno", "jmeno")
_NOT_IN_A_TEMPLATE = frozenset("{}*")


def label_lines(
    label: Label | None, examples: Sequence[StoredRecord], language_maps: Iterable[Steps]
) -> dict[str, Any]:
    """`label` is the best single field, if any will do."""
    word = plain(label.steps[-1]) if label else ""
    is_whole = label and label.is_called_so and not label.steps[1:] and word not in _ACCOUNT_NAMES
    if not is_whole:
        in_languages = {plain(steps[0]): steps[0] for steps in language_maps if not steps[1:]}
        for name in (*lexicon.LABELS, *(f"{name}s" for name in lexicon.LABELS)):
            if name in in_languages:
                return {"rdfsLabel": pointers.spell([in_languages[name]])}
    if not is_whole or word in (*_WHOLE_OR_LAST, *_WHOLE_OR_FIRST):
        template = _usual_template(examples)
        if template and (not is_whole or "} {" in template):
            return {"add": [{"predicate": "rdfs:label", "text": template}]}
    if label is None:
        return {}
    is_bare = not label.steps[1:] and not label.steps[0].startswith("/")
    return {"rdfsLabel": label.steps[0] if is_bare else pointers.spell(label.steps)}


def _usual_template(examples: Sequence[StoredRecord]) -> str:
    """The one that at least half of them have. An example is decoded only if it could matter."""
    counts: Counter[str] = Counter()
    for record in examples:
        template = next(_templates(record.data, ()), "")
        counts[template] += 1
        if 2 * counts[template] > len(examples):
            return template
    return min((one for one in counts if 2 * counts[one] == len(examples)), default="")


def _templates(holder: dict[str, Any], path: Steps) -> Iterator[str]:
    """Ways to spell the name of a record, or of the object at `path` that is its name."""
    by_plain = {plain(key): key for key in reversed(holder) if _NOT_IN_A_TEMPLATE.isdisjoint(key)}

    def first_of(words: Iterable[str]) -> Iterator[str]:
        for key in filter(None, map(by_plain.get, words)):
            yield from _inside(holder[key], (*path, key))

    yield from first_of(lexicon.LABEL_FORMS if path else ())
    given = next(first_of(sorted(lexicon.GIVEN_NAMES)), "")
    family = next(first_of(sorted(lexicon.FAMILY_NAMES)), "")
    if given and not family:
        first = pointers.resolve(holder, pointers.parse(given[1:-1])[len(path) :])
        family = next(first_of(_WHOLE_OR_LAST), "") if _lacks(holder, by_plain, first) else ""
    elif family and not given:
        given = next(first_of(_WHOLE_OR_FIRST), "")
    if given and family:
        yield f"{given} {family}"
    for key in filter(None, map(by_plain.get, lexicon.LABELS)):
        if path or type(holder[key]) is not str:
            yield from _inside(holder[key], (*path, key))


def _lacks(holder: dict[str, Any], by_plain: dict[str, str], first: str) -> bool:
    """Whether the `nom` beside a `prenom` does not have that in it already."""
    return not any(
        first in str(holder[by_plain[word]]) for word in _WHOLE_OR_LAST if word in by_plain
    )


def _inside(value: Any, path: Steps) -> Iterator[str]:
    if type(value) is str and value:
        yield "{" + pointers.spell(path) + "}"
    elif type(value) is list and value:
        yield from _inside(value[0], (*path, "0"))
    elif type(value) is dict and len(path) < 4:
        yield from _templates(value, path)
