"""Every tracker has an `/issues/2`, so a URL that only ends like a record may be anyone's."""

from collections.abc import Iterator

from squashage.survey.evidence import Case
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.readings import Form
from squashage.survey.profile.value_kinds import site_of
from squashage.survey.weights import Sign, Weight


def weigh(candidate: Candidate, case: Case) -> Iterator[Sign]:
    site = site_of(candidate.way.lead)
    if site is None or site in case.profile.own_sites:
        return
    if candidate.way.form is Form.PREFIXED or candidate.value_kind.is_guessable:
        keeps_to_it = all(site_of(miss) in (site, None) for miss in candidate.misses)
        is_one_of_many = not keeps_to_it and candidate.share < 0.5
        if candidate.way.form is Form.CLASS_AND_KEY or is_one_of_many:
            weight = Weight.CONCLUSIVE if is_one_of_many else Weight.STRONG
            yield Sign(-weight, f"{site} may be another site, with ids of its own")
