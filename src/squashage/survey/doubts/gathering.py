"""All of a survey's doubts, and the reasons for what it chose."""

from collections.abc import Collection, Mapping, Sequence

from squashage.survey.doubts import names
from squashage.survey.doubts.asking import Taken
from squashage.survey.doubts.classes import record_doubts
from squashage.survey.doubts.links import link_doubts
from squashage.survey.doubts.values import datatype_doubts
from squashage.survey.findings import Findings
from squashage.survey.guesses import IDENTITY, LABEL, Guesses, field_name
from squashage.survey.identities import Identity
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.choice import Links
from squashage.survey.profile.profile import Profile


def add_class_guesses(
    guesses: Guesses,
    owners: Collection[str],
    profile: Profile,
    keys: Mapping[str, list[Identity]],
    taken: Taken,
    found: Findings,
    links: Sequence[Candidate],
) -> None:
    stubs = {link.field.holder for link in links if link.field.is_a_stubs_key}
    doubts = []
    for owner in sorted(owners):
        records = profile.roots[owner].types["object"]
        ids, labels = (
            names.identity_options(keys[owner]),
            names.label_options(profile.labels[owner]),
        )
        identity, label = taken.identity(owner), taken.label(owner)
        guesses.explain(owner, IDENTITY, names.reasons_for(identity, ids))
        guesses.explain(owner, LABEL, names.reasons_for(label, labels))
        doubts += [
            *record_doubts(profile, owner, stubs),
            *names.identity_doubts(owner, records, identity, ids),
            *names.namesake_doubts(profile, owner, identity),
            *names.label_doubts(owner, records, label, labels),
        ]
    for owner, typed in found.two_readings:
        if owner in owners:
            doubts += datatype_doubts(owner, profile.roots[owner], typed)
    guesses.add(doubts)


def add_link_guesses(guesses: Guesses, links: Links) -> None:
    for link in links.made:
        guesses.explain(link.field.owner, field_name(link.field.steps), link.reasons())
    guesses.add(link_doubts(*links))
