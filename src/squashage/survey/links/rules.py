"""From the fields that hold links to as few rules as say the same."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from squashage.config.jsonc import Noted
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.survey import lexicon
from squashage.survey.evidence.own_record import share_of_its_own
from squashage.survey.evidence.stub import agreement_of
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.in_text import PREDICATE
from squashage.survey.links.readings import Form, Way
from squashage.survey.profile.extracts import PARENT
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.lists_in_texts import regex_of_a_part
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import ValueKind, is_address, kind_of
from squashage.text.regexes import Regex, literal

_WORTH_ONE_RULE = 4
_IN_A_PARENT = "^(?:(?<scope>[^.]+)\\.)?(?<key>.+)$"
_NUMBERS = frozenset({"integer", "number"})


class _Terms(NamedTuple):
    """A rule, but for where it applies."""

    match: str | None
    to: tuple[str, ...]
    by: str | tuple[str, ...] | None
    type_field: str
    by_file: bool
    is_numeric: bool
    shuns_itself: bool
    collapses: bool
    mints: bool
    others: tuple[Steps, ...]
    of_keys: bool
    scope: str
    look_up: str
    predicate: str


class RuleWriter:
    """Fields with the same terms share a rule, and many of one key share one for any depth."""

    def __init__(
        self, profile: Profile, identities: Mapping[str, Key | None], links: Sequence[Candidate]
    ) -> None:
        self._profile = profile
        self._identities = identities
        self._links = links
        self._patterns = _patterns(links)
        self._linked = {link.field.summary for link in links}
        self._by_last_key: dict[str, list[Field]] = defaultdict(list)
        for field in profile.fields:
            self._by_last_key[field.keys[-1]].append(field)

    def rules(self) -> list[Noted]:
        by_key: dict[str, dict[_Terms, list[Candidate]]] = defaultdict(lambda: defaultdict(list))
        for link in self._links:
            for terms in self._terms(link):
                by_key[link.field.steps[-1]][terms].append(link)
        rules: list[Noted] = []
        for key, groups in sorted(by_key.items()):
            general = max(groups, key=lambda terms: len(groups[terms]))
            nested = [link for link in groups[general] if link.field.is_nested]
            if len(nested) < _WORTH_ONE_RULE or not self._holds_everywhere(key, general):
                nested = []
            covered = set(nested)
            for terms, links in groups.items():
                rules += self._by_place(
                    terms, [one for one in links if terms != general or one not in covered]
                )
            if nested:
                # After the others: the first rule that resolves a value decides.
                rules.append(self._rule((ANY, ANY_DEPTH, key), [], general, nested))
        return rules

    def _terms(self, link: Candidate) -> Iterator[_Terms]:
        by_key: dict[str | tuple[str, ...] | None, list[Key]] = defaultdict(list)
        for key in link.targets:
            by_key[self._by(key)].append(key)
        lead, tail = link.target.around
        for by, keys in by_key.items():
            # The sample may have missed a class that a few of the values lead to.
            is_open = link.says_its_class or (len(keys) > 1 and self._may_lead_anywhere(link))
            # A URL leads to one record, so a type beside it adds only work.
            type_field = "" if link.says_its_class else link.type_field
            is_typed = bool(type_field) and len(by_key) == 1
            yield _Terms(
                match=self._match(link),
                to=() if is_open or is_typed else tuple(sorted(key.owner for key in keys)),
                by=by,
                type_field=type_field,
                by_file=link.way.form is Form.PATH,
                is_numeric=_mixes_numbers(link),
                shuns_itself=self._names_itself_at_times(link),
                collapses=self._is_a_stub(link),
                mints=by is None and self._may_mint(link),
                others=link.others,
                of_keys=link.field.is_of_keys,
                scope=_scope_of(link),
                look_up=f"{lead}{{key}}{tail}" if lead else "",
                predicate=_predicate(link.field),
            )

    def _match(self, link: Candidate) -> str | None:
        if link.field.separator:
            return regex_of_a_part(link.field.separator)
        if link.names_parents:
            return _IN_A_PARENT
        return self._patterns.get(link.way) if link.says_its_class or link.way.lead else None

    def _by(self, key: Key) -> str | tuple[str, ...] | None:
        is_identity = self._identities[key.owner] is key and not key.is_in_parent
        if is_identity or key.kind is KeyKind.FILE:
            return None
        if key.within not in ((), (PARENT,)):
            return tuple(map(pointers.spell, (*key.within, key.steps)))
        *way, last = key.steps
        return pointers.spell(
            [*(ANY if key.is_in_rows and step == "0" else step for step in way), last]
        )

    def _may_lead_anywhere(self, link: Candidate) -> bool:
        is_sampled = not link.field.summary.sample_is_whole and not link.value_kind.is_guessable
        return is_sampled and not any(key and key.is_borrowed for key in self._identities.values())

    def _names_itself_at_times(self, link: Candidate) -> bool:
        """A stub may say that a record is related to itself. A page's own URL says nothing."""
        if not link.says_its_class or not share_of_its_own(link, self._profile):
            return False
        return not (link.field.is_a_stubs_key and agreement_of(link, self._profile))

    def _is_a_stub(self, link: Candidate) -> bool:
        """Whether the object around the reference stands for the target, and adds little."""
        field = link.field
        if not field.is_nested or (not field.is_a_stubs_key and len(field.holder.fields) > 1):
            return False
        table = self._profile.tables.get(field.owner)
        if table and table.format and table.format.stub_keys.issuperset(field.holder.fields):
            return True
        theirs = {name for key in link.targets for name in self._profile.roots[key.owner].fields}
        own = [
            place
            for name, place in field.holder.fields.items()
            if name not in theirs and name != field.steps[-1]
        ]
        if link.says_its_class or not field.says_key:
            return not own
        # `{"sku": "A1", "quantity": 2}` repeats nothing of a product. It is a line of an order.
        repeats_nothing = len(own) == len(field.holder.fields) - 1
        if repeats_nothing and any(_NUMBERS.intersection(place.types) for place in own):
            return False
        return not any(
            place.fields or place.items or place.entry or place in self._linked for place in own
        )

    def _may_mint(self, link: Candidate) -> bool:
        """Only where the class is certain, and a value such as 0 or `none` would get no IRI."""
        if link.way.form is Form.CLASS_AND_KEY:
            return link.way.between == "/"
        if link.target.kind is KeyKind.ADDRESS:
            return link.way.form is Form.WHOLE and self._patterns.get(link.way) is not None
        misses = [value for value in link.tried if value not in link.hits]
        if link.way.form is not Form.WHOLE or any(
            miss.lower() in lexicon.STAND_INS for miss in misses
        ):
            return False
        kinds = {kind_of(value) for value in link.hits}
        if (
            link.target.kind > KeyKind.ID
            or not kinds.issuperset(map(kind_of, misses))
            or ValueKind.WORD in kinds
        ):
            return False
        if link.type_field:
            return link.is_named
        # An edge may end in any class, so the class of a missing end is not known.
        return link.is_named and len(link.targets) == 1 and not link.field.is_an_end

    def _by_place(self, terms: _Terms, links: Sequence[Candidate]) -> Iterator[Noted]:
        by_steps: dict[Steps, list[Candidate]] = defaultdict(list)
        for link in links:
            by_steps[link.field.steps].append(link)
        for steps, found in by_steps.items():
            yield self._rule(steps, sorted({link.field.owner for link in found}), terms, found)

    def _rule(
        self, steps: Steps, within: list[str], terms: _Terms, links: Sequence[Candidate]
    ) -> Noted:
        rule: dict[str, Any] = {
            "from": [*map(pointers.spell, (*terms.others, steps))]
            if terms.others
            else pointers.spell(steps),
            "keys": terms.of_keys,
            "in": within,
            "match": terms.match,
            "to": list(terms.to),
            "classFrom": terms.type_field and pointers.spell([terms.type_field]),
            "by": list(terms.by) if isinstance(terms.by, tuple) else terms.by,
            "lookUp": terms.look_up,
            "scope": terms.scope,
            "byFile": terms.by_file,
            "numeric": terms.is_numeric,
            "predicate": terms.predicate,
        }
        rule = {key: value for key, value in rule.items() if value}
        if terms.shuns_itself:
            rule["selfLinks"] = False
        if terms.collapses:
            beside = {name for link in links for name in link.field.holder.fields}
            theirs = {
                name
                for link in links
                for key in link.targets
                for name in self._profile.roots[key.owner].fields
            }
            rule["collapse"] = sorted((beside & theirs) - {steps[-1]})
        if terms.mints:
            rule["onDangling"] = "mint"
        return Noted(rule, in_words(links))

    def _holds_everywhere(self, key: str, terms: _Terms) -> bool:
        """Whether a rule for this key at any depth would take only links for links."""
        if terms.match is None or key in (ANY, ANY_DEPTH) or terms.others:
            return False
        regex = Regex(terms.match)
        return not any(
            regex.search(value)
            for field in self._by_last_key[key]
            if len(field.steps) > 1 and field.summary not in self._linked
            for value in field.values
        )


def in_words(links: Sequence[Candidate]) -> str:
    """The evidence of the first of some fields that share a rule."""
    link = max(links, key=lambda one: len(one.hits))
    example = f", such as {next(iter(link.hits))[:80]!r}" if link.hits else ""
    others = f" and {len(links) - 1} more" if links[1:] else ""
    place = f"{link.field.owner} {pointers.spell(link.field.steps)}{others}{example}."
    lines = [place, f"  For: {'; '.join(link.reasons())}."]
    if against := link.reasons(-1):
        lines.append(f"  Against: {'; '.join(against)}.")
    return "\n".join(lines)


def _predicate(field: Field) -> str:
    """The edges of a list in a text lie beside the text, under its key."""
    if not field.separator:
        return ""
    return field.keys[-1] if field.keys[-1].isidentifier() else PREDICATE


def _scope_of(link: Candidate) -> str:
    key = link.target
    if key.is_in_parent:
        return "parent"
    if key.is_in_several_databases:
        return "folder"
    # `lib/a/lib/b` is the `b` that `lib/a` means.
    nested = f"/{key.around[0]}"
    has_nested = key.around[0] and any(nested in str(value) for value in key.summary.sample)
    return "path" if has_nested and key.owner == link.field.owner else ""


def _mixes_numbers(link: Candidate) -> bool:
    places = [link.field.summary, *(key.summary for key in link.targets)]
    has_points = link.way.form is Form.WHOLE and any(
        v != key and v.startswith(key + ".") for v, key in link.hits.items()
    )
    return has_points or any("number" in place.types for place in places)


def _patterns(links: Sequence[Candidate]) -> dict[Way, str | None]:
    """The regex of each way. It pins what all its hits start with, so other sites stay out."""
    hits: dict[Way, dict[str, str]] = defaultdict(dict)
    for link in links:
        if link.says_its_class or link.way.lead:
            hits[link.way] |= link.hits
    return {way: _pattern(way, texts) for way, texts in hits.items()}


def _pattern(way: Way, hits: dict[str, str]) -> str | None:
    if way.form is Form.CLASS_AND_KEY and way.between == "?":
        return "^(?<class>\\w+)\\?.*[=|](?<key>[^=|&]+)$"
    if way.form is Form.CLASS_AND_KEY and way.between != "/":
        return f"^(?<class>[^.:/]+){literal(way.between)}(?<key>[^.:/]+)$"
    if way.form is Form.CLASS_AND_KEY:
        return f"^{literal(way.lead)}(?<class>[^/?#:]+)/(?<key>[^/?#]+)/?$"
    if way.form is Form.PREFIXED:
        return f"^{literal(way.lead)}(?<key>.+){literal(way.tail)}$"
    if way.form is Form.TAIL:
        return "^(?!\\w+:|//)(?<key>[^#]+)(?:#.*)?$"
    if way.form is Form.PATH or not all(map(is_address, hits)):
        return None
    start = re.match(r"\w+://[^/]+/|/[^/]+/|/|", os.path.commonprefix(list(hits)))
    lead = literal(start[0]) if start else ""
    # A fragment may be a part of the record's own address.
    if any("#" in text and "#" not in key for text, key in hits.items()):
        return f"^(?<key>{lead}[^#]+)(?:#.*)?$"
    return f"^{lead}" if lead else None
