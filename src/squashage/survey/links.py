"""Which fields name other records. A wrong link is worse than a missing one."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from squashage.identity.table import key_hash
from squashage.records.names import name_key, words
from squashage.records.pointers import ANY
from squashage.records.regexes import Regex, literal
from squashage.schemas.summary import Summary
from squashage.survey import doubts
from squashage.survey import fields as forms
from squashage.survey.bare_ids import RANDOM_ID, Candidate, Clues, may_link, weigh
from squashage.survey.fields import Field, Reading, readings
from squashage.survey.identities import OTHER, OWN_ID, OWN_URL, Key, is_url
from squashage.survey.question import Column, Facts
from squashage.survey.ways import Finding, Way


def probes(every: Sequence[Field]) -> dict[str, bytes]:
    values = {value for one in every for value in one.values.sample}
    return {reading.key: key_hash(reading.key) for value in values for reading in readings(value)}


class LinkFinder:
    def __init__(
        self, facts: Facts, hashes: Mapping[str, bytes], keys: Mapping[str, Sequence[Key]]
    ) -> None:
        self._keys = {(owner, key.steps): key for owner in keys for key in keys[owner]}
        self._class_names = list(keys)
        self._classes: dict[str, list[str]] = defaultdict(list)
        for owner in keys:
            self._classes[name_key(owner)].append(owner)
        self._matches = {
            text: sorted(c for c in facts.matches[hashed] if (c.owner, c.steps) in self._keys)
            for text, hashed in hashes.items()
            if hashed in facts.matches
        }
        self._known: dict[str | int, list[tuple[Way, str]]] = {}

    def findings(self, every: Sequence[Field], roots: Mapping[str, Summary]) -> list[Finding]:
        found = [finding for one in every if (finding := self._best(one))]
        doubts.about_other_sites(found, filter(_is_own_address, every))
        doubts.about_contradicted_stubs(found, roots)
        _give_patterns(found)
        found += self._by_known_patterns(every, [f for f in found if not f.doubt])
        # One object points at one record; where its URL does, its id and slug only repeat that.
        by_address = {id(f.field.holder) for f in found if not f.way.to and f.field.holder}
        return [
            f
            for f in found
            if not f.way.to or id(f.field.holder) not in by_address or _is_foreign_key(f)
        ]

    def _ways(self, value: str | int) -> list[tuple[Way, str]]:
        if value not in self._known:
            self._known[value] = list(
                dict.fromkeys(
                    (way, column.owner)
                    for reading in readings(value)
                    for column in self._matches.get(reading.key, ())
                    if (way := self._way(reading, column))
                )
            )
        return self._known[value]

    def _way(self, reading: Reading, column: Column) -> Way | None:
        is_address = self._keys[column.owner, column.steps].kind == OWN_URL
        if column.is_tail != (reading.form == forms.TAIL) or (column.is_tail and not is_address):
            return None
        if reading.form == forms.CLASS_AND_KEY:
            is_named = column.owner in self._classes.get(name_key(reading.class_text), ())
            return Way(reading.form, reading.lead, column.steps) if is_named else None
        is_unscoped = is_address or (
            reading.form == forms.PREFIXED and RANDOM_ID.fullmatch(reading.key)
        )
        return Way(reading.form, reading.lead, column.steps, "" if is_unscoped else column.owner)

    def _best(self, one: Field) -> Finding | None:
        clues = Clues(one)
        if not may_link(one, clues, self._class_names):
            return None
        by_way: dict[Way, Finding] = {}
        values = sorted(one.values.sample, key=str)
        for value in values:
            for way, target in self._ways(value):
                if (target, way.by) != (one.owner, one.steps):
                    finding = by_way.get(way) or by_way.setdefault(way, Finding(one, way))
                    finding.hits += [value] * (finding.hits[-1:] != [value])
                    finding.targets.add(target)
        for finding in by_way.values():
            hits = set(finding.hits)
            finding.misses = [value for value in values if value not in hits and value != ""]
        rivals = sum(bool(f.way.to) and not f.misses for f in by_way.values())
        weighed = [f for f in by_way.values() if self._is_plausible(f, rivals, clues)]
        return min(weighed, key=self._rank, default=None)

    def _rank(self, finding: Finding) -> tuple[int, ...]:
        kind = self._keys[min(finding.targets), finding.way.by].kind
        return (
            bool(finding.doubt),
            bool(finding.way.to),
            -len(finding.hits),
            kind,
            finding.way.form != forms.WHOLE,
            len(finding.way.by),
        )

    def _is_plausible(self, finding: Finding, rivals: int, clues: Clues) -> bool:
        """Sets the doubt of a finding that is worth writing down and not worth acting on."""
        one, way = finding.field, finding.way
        is_own_field = (one.owner, one.steps) in self._keys
        if not way.to:
            # A record's second address, such as its API URL beside its id, names itself.
            names_itself = finding.targets == {one.owner} and _is_own_address(one)
            return not names_itself and not (
                is_own_field and self._keys[one.owner, one.steps].kind == OWN_URL
            )
        if is_own_field and self._keys[one.owner, one.steps].kind != OTHER:
            return False
        share = len(finding.hits) / (len(finding.hits) + len(finding.misses))
        by_own_id = self._keys[way.to, way.by].kind == OWN_ID
        candidate = Candidate(one, way.to, list(map(str, finding.hits)), share, by_own_id, rivals)
        doubt = weigh(candidate, clues)
        finding.doubt = doubt or ""
        return doubt is not None

    def _by_known_patterns(
        self, every: Sequence[Field], sure: Sequence[Finding]
    ) -> Iterator[Finding]:
        """A URL pattern that resolves in one field counts for the others."""
        taken = {id(finding.field) for finding in sure}
        ways = Counter(f.way for f in sure if not f.way.to)
        folders = {(f.way, str(hit).rstrip("/").rpartition("/")[0]) for f in sure for hit in f.hits}
        names = {(finding.way, finding.field.names[-1]) for finding in sure}
        patterns = {finding.way: finding.match for finding in sure}
        for one in every:
            is_own = (one.owner, one.steps) in self._keys or _is_own_address(one)
            if id(one) in taken or is_own or "string" not in one.values.types:
                continue
            for way, _ in ways.most_common():
                values = sorted(one.values.sample, key=str)
                targets = [self._would_be(str(value), way, folders) for value in values]
                fitting = sum(target is not None for target in targets)
                match = patterns[way]
                if match and way.form == forms.WHOLE and (way, one.names[-1]) in names:
                    fitting = sum(map(bool, map(Regex(match).search, map(str, values))))
                if 2 * fitting > len(values):
                    yield Finding(one, way, [], values, set(filter(None, targets)), match=match)
                    break

    def _would_be(self, text: str, way: Way, folders: set[tuple[Way, str]]) -> str | None:
        if way.form != forms.CLASS_AND_KEY:
            folder = text.rstrip("/").rpartition("/")[0]
            return "" if folder.strip("/") and (way, folder) in folders else None
        for reading in readings(text):
            if (reading.form, reading.lead) == (way.form, way.lead):
                return next(iter(self._classes.get(name_key(reading.class_text), ())), None)
        return None


def _is_own_address(one: Field) -> bool:
    """A URL of the record itself, which no array or other record stands between."""
    name = one.names[-1].lower()
    is_self = (
        name in ("url", "uri", "self", "href", "link", "permalink", "@id", "fullurl")
        or "self" in one.names
    )
    return (
        is_self
        and ANY not in one.steps
        and (len(one.steps) == 1 or one.steps[0].strip("_") in ("source", "links", "meta"))
    )


def _is_foreign_key(finding: Finding) -> bool:
    return len(words(finding.field.names[-1])) > 1


def _give_patterns(findings: Sequence[Finding]) -> None:
    """The regex of each way. It pins what all its hits start with, so other sites stay out."""
    hits: dict[Way, list[str]] = defaultdict(list)
    for finding in findings:
        hits[finding.way] += map(str, finding.hits)
    for finding in findings:
        way, texts = finding.way, hits[finding.way]
        if way.form == forms.CLASS_AND_KEY:
            finding.match = f"^{literal(way.lead)}(?<class>[^/?#:]+)/(?<key>[^/?#]+)/?$"
        elif way.form == forms.PREFIXED:
            finding.match = f"^{literal(way.lead)}(?<key>.+)$"
        elif way.form == forms.TAIL:
            finding.match = "^(?!\\w+:|//)(?<key>[^#]+)(?:#.*)?$"
        elif not way.to and all(map(is_url, texts)):
            start = re.match(r"\w+://[^/]+/|/[^/]+/|/|", os.path.commonprefix(texts))
            lead = literal(start[0]) if start else ""
            finding.match = (
                f"^(?<key>{lead}[^#]+)(?:#.*)?$"
                if any("#" in t for t in texts)
                else (lead and f"^{lead}") or None
            )
