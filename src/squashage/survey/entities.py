"""Embedded objects that several records share, and that are no stubs of records."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from squashage.model import pointers
from squashage.model.pointers import ANY, Steps
from squashage.survey import lexicon
from squashage.survey.labels import label_key
from squashage.survey.layouts.tables import Table
from squashage.survey.links.candidate import Candidate
from squashage.survey.profile.keys import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.store import Column
from squashage.survey.profile.value_kinds import ValueKind, usual_kind
from squashage.survey.weights import IsAThing, rising
from squashage.text.names import type_name

_NUMBERED = re.compile(r"\D{0,12}?(\d{1,9})")


def reconsider(profile: Profile) -> bool:
    """All records may show that inner ones are shared, or stubs. True if that changes an answer."""
    has_changed = False
    for owner, table in profile.tables.items():
        place, signs = profile.roots[owner].fields.get(table.own_key), table.is_a_thing.strengths
        if not table.is_a_thing or place is None or IsAThing.KEY_IN_PARENT in signs:
            continue
        repeats = 1 - len(place.sample) / max(sum(place.sample.values()), 1)
        # Numbers and words that come again may only be local to their parents.
        if not usual_kind(map(str, place.sample)).is_guessable or _are_copies(
            profile, owner, table
        ):
            signs[IsAThing.SHARED] = max(signs[IsAThing.SHARED], rising(repeats, 0.02, 0.1))
        if any(key.is_borrowed and key.name == table.own_key for key in profile.keys[owner]):
            signs[IsAThing.STUB] = 1
        has_changed |= not table.is_a_thing
    return has_changed


def _are_copies(profile: Profile, owner: str, table: Table) -> bool:
    column = Column(owner, (table.own_key,))
    return column.steps in profile.store.unique_looking(owner) and not profile.store.clashes(
        [column]
    )


def find_entities(profile: Profile, links: Sequence[Candidate]) -> dict[str, dict[str, Any]]:
    """For each class, its refinement's `entities`."""
    stubs = {link.field.holder for link in links if link.is_acted_on and link.field.is_a_stubs_key}
    by_name: dict[str, list[Column]] = defaultdict(list)
    for owner, root in sorted(profile.roots.items()):
        for steps in profile.store.embedded_paths(owner):
            holder, name = place_at(root, steps[:-1]), name_of(steps)
            if holder is None or holder in stubs or not name or name in profile.roots:
                continue
            # The upper levels of a tree differ in their children, and its leaves may still agree.
            if (
                not _is_local(profile, owner, steps)
                and not profile.store.sharing([Column(owner, steps)]).contradicted
            ):
                by_name[name].append(Column(owner, steps))
    found: dict[str, dict[str, Any]] = defaultdict(dict)
    for name, columns in by_name.items():
        sharing = profile.store.sharing(columns)
        for owner, steps in columns if sharing.recurring and not sharing.contradicted else ():
            entity = {"class": name, "from": [pointers.spell(steps[-1:])]}
            holder = place_at(profile.roots[owner], steps[:-1])
            if holder is not None and (label := label_key(holder)):
                entity["label"] = pointers.spell([label])
            found[owner][pointers.spell(steps[:-1])] = entity
    return found


def name_of(steps: Steps) -> str:
    """By the nearest key that says what they are: Topic for `/topics/children/*`."""
    vague = lexicon.SAYS_NO_NOUN | lexicon.SAYS_NOTHING | {"child", "node", "edge"}
    telling = [step for step in steps[:-1] if step != ANY and lexicon.joined(step) not in vague]
    is_own_id = all(lexicon.plain(step) in lexicon.ID_HOLDERS for step in steps[:-1])
    return "" if is_own_id or not telling else type_name(telling[-1])


def _is_local(profile: Profile, owner: str, steps: Steps) -> bool:
    """Ids that only number an array, or that are words such as a form's `title`, are its own."""
    root = profile.roots[owner]
    ids, array = place_at(root, steps), place_at(root, steps[:-2])
    if ids is None or not ids.sample:
        return True
    if steps[-2] != ANY or array is None:
        return False
    if usual_kind(map(str, ids.sample)) in (ValueKind.WORD, ValueKind.PHRASE):
        return True
    numbers = [_NUMBERED.fullmatch(str(value)) for value in ids.sample]
    return all(found and int(found[1]) <= array.longest_array for found in numbers)
