"""Where the records are: in an envelope's array, as against a record that merely has an array."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from squashage.records import pointers
from squashage.records.pointers import ANY, Steps
from squashage.records.values import encode, is_number, key_text
from squashage.sources.envelopes import Unwrapping
from squashage.sources.tables import Route, Table
from squashage.survey.guess import Guess
from squashage.survey.sampling import Top

_TYPE_KEYS = ("type", "@type", "kind", "object", "resourceType")
_COLLECTION = re.compile(
    r".*(collection|collectionpage|list|listresponse|bundle|listing|feed)", re.IGNORECASE
)
_PAGING = re.compile(
    r"(odata)?(next|prev|previous)(page|cursor|url|link|offset)?(token|url)?|has(more|next)(page)?|cursor"
    r"|page(s|size|number|info|count)?|paging|pagination|(per|current|last)page|offset|startat"
    r"|total(count|results|items|pages|records|rows|hits|elements)"
)
_ABOUT_THE_RESPONSE = re.compile(
    r"count|total|limit|size|skip|meta(data)?|links?|info|status(code)?|code|ok|success|message|errors?"
    r"|warnings?|took|timedout|shards|maxscore|(api)?version|kind|object|etag|query|requestid|schema"
    r"|(odata)?context|(generated|exported|fetched)(at|on)?|incompleteresults|jsonapi|extensions|crs|bbox"
)
_OWN_ID = {"id", "uuid", "guid", "slug"}
_OWN_NAME = {"name", "title", "url"}
_WRAPPERS = ("resource", "node", "doc", "_source", "record", "item", "data")
_LONG = 10


def _plain(key: str) -> str:
    return re.sub(r"[\W_]", "", key).lower()


def _is_about_the_response(key: str) -> bool:
    return bool(_PAGING.fullmatch(_plain(key)) or _ABOUT_THE_RESPONSE.fullmatch(_plain(key)))


def _arrays(value: dict[str, Any], path: Steps = ()) -> Iterator[tuple[Steps, list[Any]]]:
    for key, member in value.items():
        if key == ANY or _is_about_the_response(key):
            continue
        if (
            type(member) is list
            and member
            and 2 * sum(type(i) is dict for i in member) > len(member)
        ):
            yield (*path, key), member
        elif type(member) is dict and len(path) < 4 and _OWN_ID.isdisjoint(map(_plain, member)):
            yield from _arrays(member, (*path, key))


def _others(value: dict[str, Any], paths: Sequence[Steps]) -> Iterator[tuple[str, Any]]:
    """What unwrapping would leave out."""
    for key, member in value.items():
        below = [path[1:] for path in paths if path[0] == key]
        if not below and member not in (None, [], {}):
            yield key, member
        elif below and all(below):
            yield from _others(member, below)


def _says_collection(value: dict[str, Any]) -> bool:
    return any(
        type(value.get(key)) is str and _COLLECTION.fullmatch(value[key]) for key in _TYPE_KEYS
    )


def _contents(value: Any, varying: set[str], is_large: bool) -> list[tuple[Steps, list[Any]]]:
    """The arrays of records in a value, if it is an envelope."""
    arrays = list(_arrays(value)) if type(value) is dict else []
    if not arrays:
        return []
    others = dict(_others(value, [path for path, _ in arrays]))
    keys = set(map(_plain, others))
    longest = max(len(array) for _, array in arrays)
    if _says_collection(value) and (len(keys & varying) < 3 or "name" not in keys):
        return arrays
    data = {key for key in others if not _is_about_the_response(key)}
    if (keys & _OWN_ID and not is_large) or {_plain(key) for key in data} & varying:
        return []
    if any(map(_PAGING.fullmatch, keys)) and not keys & {"name", "title"}:
        return arrays
    holds_the_bulk = len(encode([array for _, array in arrays])) > 2 * len(encode(others))
    is_about_something = keys & _OWN_NAME or _has_an_amount(others, [a for _, a in arrays])
    return (
        arrays
        if not data or (holds_the_bulk and (longest >= _LONG or not is_about_something))
        else []
    )


def _has_an_amount(others: dict[str, Any], arrays: Sequence[list[Any]]) -> bool:
    """With no paging, an envelope's total counts its items. An invoice's total does not."""
    lengths = [*map(len, arrays), sum(map(len, arrays))]
    return any(
        _plain(key) == "total" and is_number(n) and n not in lengths for key, n in others.items()
    )


def _varying_keys(values: Sequence[Any]) -> set[str]:
    """Keys whose values differ between values are data, which unwrapping would lose."""
    seen: dict[str, set[bytes]] = {}
    for value in values:
        for key, member in value.items() if type(value) is dict else ():
            if type(member) is not list:
                seen.setdefault(_plain(key), set()).add(encode(member)[:200])
    return {key for key, texts in seen.items() if len(texts) > 1}


def _pointer(path: Steps, items: list[Any]) -> str:
    """Into a thin wrapper such as a bundle's `resource`, if what it wraps has an id of its own."""
    objects = [item for item in items[:-1] or items if type(item) is dict]
    for key in _WRAPPERS:
        inner = [item.get(key) for item in objects]
        is_thin = all(len(item) <= 5 and "id" not in item for item in objects) or key == "doc"
        if is_thin and all(
            type(record) is dict and {"id", "_id"} & record.keys() for record in inner
        ):
            return pointers.spell((*path, ANY, key))
    return pointers.spell((*path, ANY))


def _is_keyed_by_id(value: Any) -> bool:
    """An object of records, each of which repeats its key, so that nothing is lost."""
    return (
        type(value) is dict
        and len(value) > 1
        and all(type(r) is dict and key in map(key_text, r.values()) for key, r in value.items())
    )


def _fits(value: Any, chosen: list[str]) -> bool:
    walk = Unwrapping()
    return (
        next(
            walk.records(
                value,
                tuple(Route(pointers.parse(p), Table(p, pointers.parse(p))) for p in chosen),
                "",
            ),
            None,
        )
        is not None
    )


def guess_records(sample: Sequence[Top]) -> Guess | None:
    units = [
        [((ANY,), item) for item in value[:20]] if type(value) is list else [((), value)]
        for top in sample
        for value in top.values
    ]
    varying = _varying_keys([value for unit in units for _, value in unit])
    is_large = len(units) == 1 and len(units[0]) == 1 and sample[0].is_large
    found: Counter[str] = Counter()
    envelopes, plain, declared = 0, [], False
    for value, unit in zip([v for top in sample for v in top.values], units, strict=True):
        contents = [(lead, _contents(inner, varying, is_large)) for lead, inner in unit]
        if _is_keyed_by_id(value):
            found["/*"] += 1
        elif contents and all(arrays for _, arrays in contents):
            found.update(
                _pointer(lead + path, items) for lead, arrays in contents for path, items in arrays
            )
            declared |= type(value) is dict and _says_collection(value)
        else:
            plain.append(value)
            continue
        envelopes += 1
    if not envelopes or (3 * envelopes < len(units) and not declared):
        return None
    chosen = [p for p in found if not any(p.startswith(other + "/") for other in found)]
    evidence = f"{envelopes} of {len(units)} sampled top-level values wrap their records"
    doubtful = any(_fits(value, chosen) for value in plain)
    if doubtful:
        evidence += ", but others that look like records have the same array"
    return Guess(
        chosen[0] if len(chosen) == 1 else chosen, f"at {', '.join(chosen)}", evidence, doubtful
    )
