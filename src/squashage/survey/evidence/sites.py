"""The fixed text around a key may say that it is another site's, or another thing's."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.lexicon import last_noun, nouns
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form
from squashage.survey.profile.value_kinds import site_of
from squashage.survey.weights import NamesAKey, Sign


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    way, owner, is_guessable = (
        candidate.way,
        candidate.target.owner,
        candidate.value_kind.is_guessable,
    )
    if (
        way.form is Form.PREFIXED
        and is_guessable
        and last_noun(way.lead) not in ("", *nouns(owner))
    ):
        yield NamesAKey.OTHER_THING.shown(target=owner)
    site = site_of(way.lead)
    if site is None or site in case.profile.own_sites:
        return
    if way.form is Form.PREFIXED or is_guessable:
        keeps_to_it = all(site_of(miss) in (site, None) for miss in candidate.misses)
        is_one_of_many = not keeps_to_it and candidate.share < 0.5
        if is_guessable or is_one_of_many:
            yield NamesAKey.OTHER_SITE.shown(1.5 if is_one_of_many else 1, site=site)
