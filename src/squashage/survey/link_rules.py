"""From the fields that hold links to as few rules as say the same."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from squashage.records import pointers
from squashage.records.pointers import ANY, ANY_DEPTH, Steps
from squashage.records.regexes import Regex
from squashage.schemas.summary import Summary
from squashage.survey import fields as forms
from squashage.survey.fields import Field
from squashage.survey.guess import Guess
from squashage.survey.ways import Finding

_WORTH_ONE_RULE = 4


class _Terms(NamedTuple):
    """A rule, but for where it applies."""

    match: str | None
    to: str
    by: str | None
    collapses: bool
    mints: bool
    doubt: str


class RuleWriter:
    def __init__(self, roots: Mapping[str, Summary], identities: Mapping[str, Steps]) -> None:
        self._roots = roots
        self._identities = identities

    def rules(self, findings: Sequence[Finding], every: Sequence[Field]) -> list[Guess]:
        by_key: dict[str, dict[_Terms, list[Finding]]] = defaultdict(lambda: defaultdict(list))
        for finding in findings:
            for terms in self._terms(finding):
                by_key[finding.field.steps[-1]][terms].append(finding)
        rules: list[Guess] = []
        for key, groups in sorted(by_key.items()):
            general = max(groups, key=lambda terms: len(groups[terms]))
            nested = [finding for finding in groups[general] if finding.field.holder]
            if len(nested) < _WORTH_ONE_RULE or not _holds_everywhere(
                key, general, findings, every
            ):
                nested = []
            covered = set(map(id, nested))
            for terms, found in groups.items():
                rules += self._by_place(
                    terms, [f for f in found if terms != general or id(f) not in covered]
                )
            if nested:
                # After the others: the first rule that resolves a value decides.
                rules.append(self._rule((ANY, ANY_DEPTH, key), [], general, nested))
        return rules

    def _terms(self, finding: Finding) -> Iterator[_Terms]:
        way, holder = finding.way, finding.field.holder
        targets = finding.targets or {
            name for name, steps in self._identities.items() if steps == way.by
        }
        theirs = {key for name in targets for key in self._roots[name].fields}
        collapses = (
            holder is not None and holder.fields.keys() - {finding.field.steps[-1]} <= theirs
        )
        for is_identity in sorted(
            {self._identities.get(name) == way.by for name in targets}, reverse=True
        ):
            mints = is_identity and _misses_look_like_ids(finding)
            by = None if is_identity else pointers.spell(way.by)
            yield _Terms(finding.match, way.to, by, collapses, mints, finding.doubt)

    def _by_place(self, terms: _Terms, findings: Sequence[Finding]) -> Iterator[Guess]:
        by_steps: dict[Steps, list[Finding]] = defaultdict(list)
        for finding in findings:
            by_steps[finding.field.steps].append(finding)
        for steps, found in by_steps.items():
            yield self._rule(
                steps, sorted({finding.field.owner for finding in found}), terms, found
            )

    def _rule(
        self, steps: Steps, within: list[str], terms: _Terms, found: Sequence[Finding]
    ) -> Guess:
        rule: dict[str, Any] = {"from": pointers.spell(steps), "in": within, "match": terms.match}
        rule |= {"to": [terms.to] if terms.to else None, "by": terms.by}
        rule = {key: value for key, value in rule.items() if value}
        if terms.collapses:
            holders = [finding.field.holder for finding in found if finding.field.holder]
            rule["collapse"] = sorted(
                {key for holder in holders for key in holder.fields} - {steps[-1]}
            )
        if terms.mints:
            rule["onDangling"] = "mint"
        hits = [hit for finding in found for hit in finding.hits]
        total = len(hits) + sum(len(finding.misses) for finding in found)
        evidence = f"{len(hits):,} of {total:,} sampled values name a record"
        evidence += f", such as {hits[0]!r}" if hits else "; their pattern resolves in other fields"
        evidence += f", in {len(found)} fields" * (len(found) > 1)
        evidence += f". Doubtful: {terms.doubt}" * bool(terms.doubt)
        return Guess(rule, rule["from"], evidence, bool(terms.doubt))


def _misses_look_like_ids(finding: Finding) -> bool:
    """A value such as 0, -1 or 'none' stands for no record, and must not be given an IRI."""
    way = finding.way
    if way.form == forms.CLASS_AND_KEY or (not way.to and way.form == forms.WHOLE):
        return finding.match is not None
    if not way.to:
        return False
    shapes = {_shape(hit) for hit in finding.hits}
    return all(_shape(miss) in shapes and str(miss) != "0" for miss in finding.misses)


def _shape(value: str | int) -> tuple[bool, ...]:
    text = str(value)
    return (
        text.isdigit(),
        any(map(str.isdigit, text)),
        text.startswith("-"),
        text.lower() in ("none", "null", "unknown", "n/a"),
    )


def _holds_everywhere(
    key: str, terms: _Terms, findings: Sequence[Finding], every: Sequence[Field]
) -> bool:
    """Whether a rule for this key at any depth would take nothing for a link that is not one."""
    if terms.doubt or terms.match is None or key in (ANY, ANY_DEPTH):
        return False
    linked = {id(finding.field) for finding in findings if not finding.doubt}
    regex = Regex(terms.match)
    return not any(
        regex.search(str(value))
        for one in every
        if one.names[-1] == key and len(one.steps) > 1 and id(one) not in linked
        for value in one.values.sample
    )
