"""What a field's name says: its target's name, a part that a record plays, or an amount."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from squashage.survey import lexicon
from squashage.survey.evidence import Case
from squashage.survey.lexicon import nouns, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.signs import Sign, Weight
from squashage.survey.profile.class_names import digits_of, joined
from squashage.survey.profile.fields import Field
from squashage.survey.profile.keys import Key, KeyKind, split_key_name
from squashage.survey.profile.value_kinds import ValueKind


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    field, is_guessable = candidate.field, candidate.value_kind.is_guessable
    signs = [
        _of_the_class(field, key) or _of_its_table(field, key, case) or _of_a_role(field, key, case)
        for key in candidate.targets
    ]
    best = max(filter(None, signs), default=None)
    if best is not None:
        yield best._replace(names_the_class=best.weight >= Weight.STRONG)
    if field.says_key:
        yield Sign(Weight.SOME, "it is named like a key")
    if not is_guessable or candidate.type_field:
        return
    others = case.profile.names.called(" ".join(field.nouns)) if field.nouns else []
    if best is None and others and not field.is_a_stubs_key:
        yield Sign(-Weight.GOOD, f"its name says {others[0]}")
    elif best is None and field.says_key and field.nouns and not field.is_a_stubs_key:
        yield Sign(-Weight.FAIR, f"its name does not say {candidate.target.owner}")
    foreign_words = lexicon.OTHER_SYSTEMS.intersection(field.nouns) - set(
        nouns(candidate.target.owner)
    )
    if foreign_words and plain(field.keys[-1]) != plain(candidate.target.name):
        yield Sign(-Weight.GOOD, "it is named like another system's id")
    if candidate.value_kind is ValueKind.NUMBER and _is_an_amount(field, candidate.target):
        yield Sign(-Weight.STRONG, "it is named like an amount")


def _is_an_amount(field: Field, key: Key) -> bool:
    if field.says_key:
        return False
    words = nouns(field.name)
    is_a_count = lexicon.is_plural(field.name) and field.array is None and not field.is_a_stubs_key
    if (
        words[-1:] in (("number",), ("num",))
        and key.kind <= KeyKind.CODE
        and nouns(key.name)[-1:] == words[-1:]
    ):
        return False
    return is_a_count or not lexicon.AMOUNTS.isdisjoint(
        {*words[:1], *words[-1:]} - set(nouns(key.owner))
    )


def _of_the_class(field: Field, key: Key) -> Sign | None:
    target, words = joined(key.owner), field.nouns
    if key.owner == field.owner and len(field.steps) == 1 and "".join(words) == target:
        # A film's `film_code` is another name for itself.
        return None
    if digits_of(key.owner) not in digits_of(field.name):
        return None
    stem, ending = split_key_name(nouns(field.keys[-1]))
    if (
        key.kind <= KeyKind.CODE
        and stem
        and ending
        and (stem, ending) == split_key_name(nouns(key.name))
    ):
        return Sign(Weight.ENOUGH, f"it is named as the key of {key.owner} is")
    if key.is_first_column and key.owner != field.owner and field.keys[-1] == key.name:
        return Sign(Weight.STRONG, f"it is named as the first column of {key.owner} is")
    if words[-1:] in (("name",), ("title",), nouns(key.name)[-1:]) and words[1:]:
        words = words[:-1]
    spellings = {"".join(words), stem if ending and not field.says_key else ""} - {""}
    if target in spellings:
        return Sign(Weight.ENOUGH, f"its name says {key.owner}")
    own = nouns(field.owner)
    for name, cut in product(
        sorted(spellings), range(len(own) if target != joined(field.owner) else 0)
    ):
        # A site's `group` is a SiteGroup, and a port template's `port` may be a PortTemplate.
        if target == "".join(own[: cut + 1]) + name:
            return Sign(Weight.CONCLUSIVE, f"in {field.owner}, its name says {key.owner}")
        if target == name + "".join(own[cut:]):
            return Sign(Weight.ENOUGH, f"in {field.owner}, its name may say {key.owner}")
    for start in range(1, len(words)):
        if "".join(words[start:]) == target:
            is_clear = not field.says_key or lexicon.QUALIFIERS.issuperset(words[:start])
            return Sign(Weight.STRONG if is_clear else Weight.GOOD, f"its name ends in {key.owner}")
        if "".join(words[:start]) == target and lexicon.QUALIFIERS.issuperset(words[start:]):
            return Sign(Weight.STRONG, f"its name starts with {key.owner}")
    if words[1:] and words[-1] in ("via", "by", "to"):
        spellings.add("".join(words[:-1]))
    return _nearly(words, sorted(spellings), key)


def _of_its_table(field: Field, key: Key, case: Case) -> Sign | None:
    """Records of the type `attachment` may lie in `media/`, and be referred to as that."""
    part, own = (case.profile.parts.get(owner) for owner in (key.owner, field.owner))
    names = [part.spot.name] if part and part is not own else []
    if part and own and part.group is not own.group:
        names += [
            segment.name for segment in part.group.segments if segment not in own.group.segments
        ]
    if field.nouns and field.nouns[-1] in map(joined, names):
        return Sign(Weight.STRONG, f"its name says where {key.owner} lies")
    # `/sessions/items` are sessions.
    outer = field.keys[: field.keys.index(field.name)][-1:]
    if "".join(field.nouns) in lexicon.VAGUE and [joined(key.owner)] == list(map(joined, outer)):
        return Sign(Weight.STRONG, f"it lies in {outer[0]}")
    return None


def _nearly(words: tuple[str, ...], spellings: list[str], key: Key) -> Sign | None:
    target, own = joined(key.owner), nouns(key.owner)
    if words and own[1:] and words[-1] == own[-1]:
        is_whole = own[-len(words) :] == words
        return Sign(
            Weight.STRONG if is_whole else Weight.GOOD, f"{key.owner} ends as its name does"
        )
    for name in spellings:
        if (
            len(name) >= 5
            and abs(len(name) - len(target)) <= 2
            and name[0] == target[:1]
            and SequenceMatcher(None, name, target).ratio() >= 0.88
        ):
            return Sign(Weight.STRONG, f"its name is nearly {key.owner}")
        letters = iter(target)
        is_cut = target.startswith(name) or (
            name[-1:] == target[-1:] and name[:2] == target[:2] and all(c in letters for c in name)
        )
        if 3 <= len(name) <= 5 and is_cut and name not in own:
            return Sign(Weight.STRONG, f"its name is short for {key.owner}")
    return None


def _of_a_role(field: Field, key: Key, case: Case) -> Sign | None:
    words, people = set(field.nouns), case.profile.names.people
    if not words or not (field.nouns[-1] in lexicon.QUALIFIERS or field.nouns[-1] == "by"):
        return None
    is_own, is_person = key.owner == field.owner, key.owner in people
    if words & lexicon.RELATIVES:
        fits = is_own
    elif words & lexicon.KIN:
        fits = is_own if field.owner in people or not people else is_person
    elif words & lexicon.AGENTS:
        fits = is_person
    else:
        fits = words <= lexicon.ENDS and not is_own
    return (
        Sign(Weight.STRONG, f"its name is of a part that a {key.owner} may play") if fits else None
    )
