"""The sample may take inner rows for things that all records show to be shared, or stubs."""

from squashage.schemas.summary import Summary
from squashage.survey.labels import label_key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import usual_kind
from squashage.survey.weights import IsAThing, rising


def reconsider(profile: Profile) -> bool:
    """Puts the exact counts into those signs. True if that changes an answer."""
    ids = {
        table: profile.roots[owner].fields[table.own_key]
        for owner, table in profile.tables.items()
        if table.own_key in profile.roots[owner].fields
    }
    has_changed = False
    for owner, table in profile.tables.items():
        signs, root = table.is_a_thing.strengths, profile.roots[owner]
        if not table.is_a_thing or table not in ids or IsAThing.KEY_IN_PARENT in signs:
            continue
        places = [ids[table], *(root.fields[key] for key in [label_key(root)] if key)]
        # An id that is local to its parent comes again too, but with another name.
        if places[1:] or not usual_kind(map(str, places[0].sample)).is_guessable:
            with_its_parent = _repeats(ids[table.parent]) if table.parent in ids else 0
            repeats = min(map(_repeats, places)) - with_its_parent
            signs[IsAThing.SHARED] = max(signs[IsAThing.SHARED], rising(repeats, 0.02, 0.1))
        borrowed = [key.summary for key in profile.keys[owner] if key.lenders - {owner}]
        if any(place in borrowed for place in places):
            signs[IsAThing.STUB] = signs[IsAThing.STUB] or 1
        has_changed |= not table.is_a_thing
    return has_changed


def _repeats(place: Summary) -> float:
    return 1 - len(place.sample) / max(sum(place.sample.values()), 1)
