"""The members that are about a request or a response, and say nothing of the data."""

from functools import lru_cache
from itertools import starmap
from typing import Any

from squashage.model.values import encode
from squashage.sources.shaping.credentials import is_credential
from squashage.survey import lexicon
from squashage.survey.layouts.places import Place, of_type
from squashage.survey.lexicon import plain
from squashage.survey.likeness import id_key


def collection_type(holder: dict[str, Any]) -> str:
    """Such as `FeatureCollection`, `Bundle` or `JobList`, if it calls itself so."""
    types = [value for key, value in holder.items() if lexicon.last_noun(key) in lexicon.TYPES]
    return next((t for t in of_type(str, types) if lexicon.COLLECTION.fullmatch(t.lower())), "")


def tells_of_pages(key: str, values: list[Any]) -> bool:
    """A book's `pages` do not, nor does the `next` that names an episode."""
    inside = [(name, [value]) for one in of_type(dict, values[:3]) for name, value in one.items()]
    if any(starmap(tells_of_pages, inside)):
        return True
    is_bare = plain(key) in ("next", "prev", "previous")
    return bool(lexicon.OTHER_PAGES.fullmatch(plain(key))) and not (
        is_bare and any(type(value) is not str or "=" not in value for value in values)
    )


@lru_cache(maxsize=4096)
def _is_called_so(key: str) -> bool:
    name = plain(key)
    return (
        lexicon.is_paging(key)
        or name in lexicon.ECHOES | lexicon.OF_A_RESPONSE_TOO
        or bool(lexicon.ABOUT_A_RESPONSE.fullmatch(name))
    )


def looks_like_a_page(holder: dict[str, Any]) -> bool:
    """Whether it is plainly a response, so that its `status` or `size` is the response's."""
    nested = [key for key in holder if holder[key] is None or type(holder[key]) in (dict, list)]
    has_rows = any(lexicon.joined(key) in lexicon.SAYS_NOTHING | lexicon.ROWS for key in nested)
    return has_rows or any(map(lexicon.is_paging, holder)) or bool(collection_type(holder))


def is_about_the_response(key: str, member: Place, is_a_page: bool = True) -> bool:
    """Its name must say so, and its values must bear that out."""
    values, name = member.values, plain(key)
    first = values[0]
    if is_credential(key, first) and not (type(first) is list and member.items.objects):
        return True
    if type(first) is dict and name not in lexicon.ECHOES:
        is_all_secret = all(starmap(is_credential, first.items()))
        return is_all_secret or (
            _is_called_so(key)
            and (
                any(lexicon.is_paging(name) or plain(name) in lexicon.ECHOES for name in first)
                or all(starmap(is_about_the_response, member.members.items()))
            )
        )
    says_ok = (
        name in ("status", "statuscode", "code", "message")
        and str(first).lower() in lexicon.ALL_IS_WELL
    )
    if not _is_called_so(key) or (name in lexicon.OF_A_RESPONSE_TOO and not (is_a_page or says_ok)):
        return False
    if type(first) is str and name in ("info", "meta", "metadata"):
        return False
    if type(first) is list:
        # A response's `links` or `errors` are no table, though a network's `links` are.
        rows = member.items.objects
        is_large = member.items.count >= 5 and member.above and member.size > member.above.size / 10
        if first == list(range(len(first))):
            return True
        return not (is_large or id_key(rows) or any("source" in row for row in rows[:1]))
    if lexicon.last_noun(key) in lexicon.TYPES or name in ("status", "code", "message"):
        return len(set(map(encode, values))) == 1
    # An invoice's total has cents.
    return type(first) in (str, bool, dict) or all(type(value) is int for value in values)


def says_much(rows: list[dict[str, Any]]) -> bool:
    """Such rows cannot be envelopes, whatever they hold. This spares the glance a closer look."""
    own = [key for key, value in rows[-1].items() if type(value) in (str, int)]
    return sum(not _is_called_so(key) and not is_credential(key, rows[-1][key]) for key in own) > 2
