"""URLs that name no record in the dump, though their pattern does in other fields."""

from collections.abc import Iterator, Sequence

from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form, Way, readings
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import is_address
from squashage.survey.weights import NamesAKey

_KNOWN = NamesAKey.KNOWN_PATTERN.shown(2)


def _folder(url: str) -> str:
    return url.rstrip("/").rpartition("/")[0]


def _root(url: str) -> str:
    """`https://e.org` or `/api`."""
    return "/".join(url.split("/")[: 3 if "://" in url else 2])


def by_known_patterns(
    fields: Sequence[Field], sure: Sequence[Candidate], profile: Profile
) -> Iterator[Candidate]:
    with_classes = {link.way: link.target for link in sure if link.way.form is Form.CLASS_AND_KEY}
    folders: dict[object, tuple[Way, Key]] = {}
    for link in sure:
        for value in link.hits if link.target.kind is KeyKind.ADDRESS else ():
            folders.setdefault(_folder(value), (link.way, link.target))
            if link.field.is_a_stubs_key and not link.way.lead and "://" not in value:
                folders.setdefault((link.field.keys[-1], _root(value)), (link.way, link.target))
    folders.pop("", None)

    def expected(value: str, field: Field) -> tuple[Way, Key] | None:
        for reading in readings(value):
            if reading.way in with_classes:
                for name in profile.names.called(reading.class_text):
                    same = [
                        key
                        for key in profile.keys[name]
                        if key.steps == with_classes[reading.way].steps
                    ]
                    return (reading.way, same[0]) if same else None
        if not is_address(value):
            return None
        return folders.get(_folder(value)) or folders.get((field.keys[-1], _root(value)))

    for field in fields if sure else ():
        if "string" not in field.summary.types or field.is_own_address or field.separator:
            continue
        found = list(filter(None, (expected(value, field) for value in field.values)))
        if 2 * len(found) > len(field.values) and not _names_its_record(field, found[0], profile):
            way = found[0][0]
            targets = tuple(dict.fromkeys(key for other, key in found if other == way))
            yield Candidate(field, targets, {}, field.values, way, signs=[_KNOWN])


def _names_its_record(field: Field, found: tuple[Way, Key], profile: Profile) -> bool:
    """A field that was turned down for naming its own record has hits, and is no orphan."""
    way, key = found
    texts = [r.key for value in field.values for r in readings(value) if r.way == way]
    return key.owner == field.owner and 2 * len(key.found.intersection(texts)) >= len(field.values)
