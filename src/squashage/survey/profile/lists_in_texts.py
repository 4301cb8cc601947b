"""A text may list several values: `"a1, b2"`. Its parts are weighed as a field of their own."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from squashage.schemas.summary import Summary
from squashage.survey.likeness import share
from squashage.survey.profile.fields import Field

_SEPARATORS = ",;|-"
_LONGEST_PART = 40


def parts_of(text: str, separator: str) -> list[str]:
    return [part for part in map(str.strip, text.split(separator)) if part]


def regex_of_a_part(separator: str) -> str:
    """It finds what `parts_of` gives."""
    return f"(?<key>[^\\s{separator}](?:[^{separator}]*[^\\s{separator}])?)"


def lists_in_texts(fields: Iterable[Field]) -> Iterator[Field]:
    for field in fields:
        if set(field.summary.types) <= {"string", "null"} and _may_be_a_list(field):
            separator = next((one for one in _SEPARATORS if _parts_values(one, field)), "")
            if separator:
                yield replace(field, summary=_summary(field, separator), separator=separator)


def split_at_any_separator(field: Field) -> Iterator[Field]:
    """For a field that its user has called a link."""
    for separator in _SEPARATORS:
        if any(separator in value for value in field.values) and field.has_single_values:
            yield replace(field, summary=_summary(field, separator), separator=separator)


def _may_be_a_list(field: Field) -> bool:
    return field.array is None and not field.is_a_stubs_key


def _parts_values(separator: str, field: Field) -> bool:
    """Lists differ in length, and share their items. Dates and UUIDs do neither."""
    some = field.values[:: len(field.values) // 40 + 1]
    if 10 * sum(separator in text for text in some) < len(some):
        return False
    lists = [parts_of(text, separator) for text in some]
    parts = [part for one in lists for part in one]
    are_short = all(len(part) <= _LONGEST_PART for part in parts)
    lengths = set(map(len, lists))
    are_words = share(part.isalpha() and not part.isupper() for part in parts) > 0.3
    if separator == "-" and (max(lengths) < 3 or are_words):
        # `2-5` is a range, and `red-fox` a slug.
        return False
    return are_short and len(lengths) > 1 and len(set(parts)) < len(parts)


def _summary(field: Field, separator: str) -> Summary:
    """Texts of one part show nothing of what the separator means."""
    counts = Counter[str]()
    for text, count in field.summary.sample.items():
        if separator in str(text):
            counts.update(dict.fromkeys(parts_of(str(text), separator), count))
    parts = Summary()
    parts.types["string"], parts.sample_is_whole = counts.total(), field.summary.sample_is_whole
    parts.add_sample({**counts})
    parts.trim_sample()
    return parts
