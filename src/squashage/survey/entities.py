"""Embedded objects that several records share, and that are no stubs of records."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.schemas.summary import Summary
from squashage.survey import lexicon
from squashage.survey.classes.naming import class_called
from squashage.survey.classes.singulars import Singulars
from squashage.survey.labels import label_key
from squashage.survey.likeness import similarity
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.profile.value_kinds import ValueKind, usual_kind
from squashage.text.names import type_name

_NUMBERED = re.compile(r"\D{0,12}?(\d{1,9})")


def find_entities(profile: Profile, links: Sequence[Candidate]) -> dict[str, dict[str, Any]]:
    """For each class, its refinement's `entities`."""
    linked = [link.field for link in links]
    stubs = {field.holder for field in linked if field.is_a_stubs_key}
    keys = {field.summary for field in linked}
    by_name: dict[str, dict[Column, Summary]] = defaultdict(dict)
    for owner, root in sorted(profile.roots.items()):
        for steps in profile.store.embedded_paths(owner):
            holder, name = place_at(root, steps[:-1]), name_of(steps, profile.singulars)
            is_new = name and name not in profile.roots and not _is_local(profile, owner, steps)
            if holder and is_new and holder not in stubs and place_at(root, steps) not in keys:
                # The upper levels of a tree differ in their children, and its leaves may agree.
                one = {Column(owner, steps): holder}
                by_name[name] |= one if _pairing(one, profile) is not None else {}
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, places in _in_several_fields(by_name, profile):
        pairing = _pairing(places, profile)
        # One with an id and a name is a thing, even if no other record has it.
        is_named = all(
            lexicon.plain(steps[-1]) in lexicon.IDS and label_key(holder)
            for (_, steps), holder in places.items()
        )
        if pairing is None or not (is_named or profile.store.sharing(places).recurring):
            continue
        for (owner, steps), holder in places.items():
            entity: dict[str, Any] = {"class": name, "from": [pointers.spell(steps[-1:])]}
            if (label := label_key(holder)) and label not in pairing:
                entity["label"] = pointers.spell([label])
            if own := [key for key in pairing if key in holder.fields]:
                entity["pairing"] = own
            found[owner][pointers.spell(steps[:-1])] = entity
    return found


def _pairing(places: Mapping[Column, Summary], profile: Profile) -> list[str] | None:
    """The fields that differ under one id, such as a role. `None` if the id names no one thing."""
    sharing = profile.store.sharing(places)
    holder, differing = next(iter(places.values())), sharing.differing
    label = label_key(holder)
    is_by_name = label in {steps[-1] for _, steps in places}
    are_few = len(differing) <= min(len(holder.fields) / 2, 4) and ANY not in differing
    has_one_name = label and not is_by_name and differing[label] <= sharing.recurring / 10
    are_single = not any(holder.fields.get(key, holder).items for key in differing)
    return sorted(differing) if not differing or (are_few and has_one_name and are_single) else None


def _in_several_fields(
    by_name: Mapping[str, dict[Column, Summary]], profile: Profile
) -> list[tuple[str, dict[Column, Summary]]]:
    """`author` and `assignee` are one class if they share ids, and agree on those."""

    def ids(places: Mapping[Column, Summary]) -> set[object]:
        return {
            one for (_, steps), holder in places.items() for one in holder.fields[steps[-1]].sample
        }

    classes: list[tuple[str, dict[Column, Summary]]] = []

    def rank(name: str) -> tuple[bool, int]:
        """The class is named after people, or else after the field that says most of it."""
        fullest = max(len(holder.fields) for holder in by_name[name].values())
        return name.lower() not in lexicon.PEOPLE, -fullest

    for name in sorted(filter(by_name.get, by_name), key=rank):
        places = by_name[name]
        for _, others in classes:
            fields = [next(iter(some.values())).fields for some in (places, others)]
            is_alike = similarity(*fields) >= 0.5 or fields[0].keys() <= fields[1].keys()
            if is_alike and ids(places) & ids(others):
                apart = {*(_pairing(places, profile) or ()), *(_pairing(others, profile) or ())}
                if apart.issuperset(profile.store.sharing(others | places).differing):
                    others |= places
                    break
        else:
            classes.append((name, dict(places)))
    return classes


def name_of(steps: Steps, singulars: Singulars) -> str:
    """By the nearest key that says what they are: Topic for `/topics/children/*`."""
    vague = lexicon.SAYS_NO_NOUN | lexicon.SAYS_NOTHING | {"child", "node", "edge", "attribute"}
    telling = [step for step in steps[:-1] if step != ANY and lexicon.joined(step) not in vague]
    whose = " ".join(lexicon.nouns(steps[-1])[:-1])
    if whose and (not telling or lexicon.last_noun(telling[-1]) in ("item", "line", "entry")):
        return type_name(whose)
    is_own_id = all(lexicon.plain(step) in lexicon.ID_HOLDERS for step in steps[:-1])
    return "" if is_own_id or not telling else class_called(telling[-1], singulars.class_name)


def _is_local(profile: Profile, owner: str, steps: Steps) -> bool:
    """Ids that only number an array, or that are words such as a form's `title`, are its own."""
    root = profile.roots[owner]
    ids, array = place_at(root, steps), place_at(root, steps[:-2])
    if ids is None or not ids.sample:
        return True
    if steps[-2] != ANY or array is None:
        return False
    if usual_kind(map(str, ids.sample)) in (ValueKind.WORD, ValueKind.PHRASE):
        return lexicon.plain(steps[-1]) not in lexicon.CODES_OF_THINGS
    numbers = [_NUMBERED.fullmatch(str(value)) for value in ids.sample]
    return all(found and int(found[1]) <= array.longest_array for found in numbers)
