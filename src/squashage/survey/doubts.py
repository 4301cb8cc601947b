"""Evidence against links whose values do resolve."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from squashage.schemas.summary import Summary
from squashage.survey.bare_ids import RANDOM_ID, Clues
from squashage.survey.fields import CLASS_AND_KEY, Field, site_of
from squashage.survey.ways import Finding, Way


def about_other_sites(findings: Sequence[Finding], own_addresses: Iterable[Field]) -> None:
    """Every tracker has an `/issues/2`, so a URL that ends like a record may be anyone's."""
    own = {site_of(value) for one in own_addresses for value in one.values.sample} - {None}
    by_way: dict[Way, list[Finding]] = defaultdict(list)
    for finding in findings:
        if finding.way.form == CLASS_AND_KEY and site_of(finding.way.lead):
            by_way[finding.way].append(finding)
    for way, found in by_way.items():
        site = site_of(way.lead)
        keys = [str(hit).rstrip("/").rpartition("/")[2] for one in found for hit in one.hits]
        if site in own or all(map(RANDOM_ID.fullmatch, keys)):
            continue
        if not any(map(_points_inward, found)):
            for finding in found:
                finding.doubt = f"{site} may be another site, with ids of its own"


def _points_inward(finding: Finding) -> bool:
    """Whether a field keeps to one site, resolves well, and is named for its target."""
    site = site_of(finding.way.lead)
    is_named = any(map(Clues(finding.field).fits, finding.targets))
    keeps_to_it = all(site_of(miss) in (site, None) for miss in finding.misses)
    return is_named and keeps_to_it and len(finding.hits) >= len(finding.misses)


def about_contradicted_stubs(findings: Sequence[Finding], roots: Mapping[str, Summary]) -> None:
    """`{"id": 3, "name": "Ann"}` is no stub of a class in which nobody is called Ann."""
    for finding in findings:
        one, target = finding.field, roots.get(finding.way.to)
        if target is None or one.holder is None or finding.doubt:
            continue
        verdicts = [
            verdict
            for key, place in one.holder.fields.items()
            if key != one.steps[-1] and key in target.fields
            for value in place.sample
            if type(value) is str and (verdict := target.fields[key].has(value)) is not None
        ]
        is_random = all(RANDOM_ID.fullmatch(str(hit)) for hit in finding.hits)
        if verdicts and not any(verdicts) and not is_random:
            finding.doubt = f"no {finding.way.to} has the values that stand beside these ids"
