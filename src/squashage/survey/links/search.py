"""For each field, the few keys that it might refer to.

Values suggest keys. Where too many keys have them, names must. So the work grows with the
number of fields, and not with fields times classes.
"""

from collections import defaultdict

from squashage.linking.reference import classes_named
from squashage.model.pointers import Steps
from squashage.survey.layouts.tables import Table
from squashage.survey.lexicon import SAYS_NO_NOUN, plain
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.key_index import MOST_KEYS_OF_A_VALUE, index_keys, paths_in
from squashage.survey.links.neighbours import TypeField, type_field_of
from squashage.survey.links.readings import WHOLE, Form, Reading, Way, readings
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.profile import Profile
from squashage.survey.profile.value_kinds import is_address

_MOST_TARGETS = 50

_Read = list[tuple[str, Reading]]
"""A field's values, each with a reading in one way."""


class Search:
    """Makes the candidates that the evidence then weighs."""

    def __init__(self, profile: Profile) -> None:
        self._profile = profile
        self._keys_with = index_keys(profile)
        # A `student_id` may be a person's id too. A bare `id` is the record's alone.
        own_ids = {
            key.column
            for keys in profile.keys.values()
            for key in keys
            if key.kind <= KeyKind.ID
            and (plain(key.name) in SAYS_NO_NOUN or key.pointer in profile.own_ids(key.owner))
        }
        self.fields = [
            field
            for field in profile.fields
            if field.column not in own_ids and not self._holds_the_class(field)
        ]
        """Those that may be links."""

    def _holds_the_class(self, field: Field) -> bool:
        """As a word. `/contentType/id` is a reference as well."""
        return tuple(field.keys) in self._profile.class_fields and not field.is_a_stubs_key

    def candidates(self, field: Field) -> list[Candidate]:
        by_way: dict[Way, _Read] = defaultdict(list)
        for value in field.values:
            for reading in readings(value):
                by_way[reading.way].append((value, reading))
        for value, path in paths_in(field, self._profile).items():
            by_way[Way(Form.PATH)].append((value, Reading(Way(Form.PATH), path)))
        found = []
        # The parts of a list are taken as they are. A piece of a URL may look like anything.
        for way, read in [(WHOLE, by_way[WHOLE])] if field.separator else list(by_way.items()):
            if way.form is Form.CLASS_AND_KEY:
                found += self._with_class_in_value(field, way, read)
            elif way.form is not Form.PREFIXED or self._is_mere_text(way, read, field):
                singles = self._in_one_key(field, way, read)
                found += [one for one in singles if not _is_hopeless(one)]
                found += _joined(list(filter(self._tells_classes_apart, singles)))
                found += self._in_one_space(singles)
        for one in found:
            if one.way == WHOLE and one.target.is_in_parent:
                _add_those_of_other_parents(one, by_way[Way(Form.CLASS_AND_KEY, between=".")])
        beside = type_field_of(field, self._profile.names)
        if beside is not None and beside.classes and beside.varies:
            found += self._with_class_beside(field, beside)
        return _without_detours(found)

    def _is_mere_text(self, way: Way, read: _Read, field: Field) -> bool:
        """Many values must have it. In `/users/7` it says the class, and is read as that."""
        folder = way.lead.removesuffix("/").rpartition("/")[2] if way.lead.endswith("/") else ""
        says_a_class = folder and way.tail in ("", "/") and self._profile.names.called(folder)
        return 10 * len(read) >= len(field.values) and not says_a_class

    def _in_one_key(self, field: Field, way: Way, read: _Read) -> list[Candidate]:
        """Those with the most hits first."""
        is_a_path = way.form is Form.PATH
        texts = {reading.key for _, reading in read}
        counts = {
            key: len(texts & key.found)
            for key in self._suggested(field, texts)
            if key.column != field.column
            and key.summary is not field.summary
            and (key.kind is KeyKind.FILE) == is_a_path
        }
        ranked = sorted(
            filter(counts.__getitem__, counts), key=lambda key: (-counts[key], key.kind)
        )
        tried = [value for value, _ in read] if is_a_path else field.values
        return [
            Candidate(
                field, (key,), {value: r.key for value, r in read if r.key in key.found}, tried, way
            )
            for key in ranked[:_MOST_TARGETS]
        ]

    def _suggested(self, field: Field, texts: set[str]) -> dict[Key, None]:
        profile, keys, needs_names = self._profile, [], False
        for text in sorted(texts):
            holders = self._keys_with.get(text, [])
            if len(holders) <= MOST_KEYS_OF_A_VALUE or is_address(text):
                keys += holders[:MOST_KEYS_OF_A_VALUE]
            else:
                needs_names = True
        if needs_names:
            beside = type_field_of(field, profile.names)
            named = profile.names.suggested_by(field.name, field.nouns, field.owner)
            for name in (field.owner, *named, *(beside.classes if beside else ())):
                keys += profile.keys[name]
        return dict.fromkeys(keys)

    def _in_one_space(self, singles: list[Candidate]) -> list[Candidate]:
        """The admins and guests of a `users` table are numbered together, and so may tables be."""
        whole = [one for one in singles if one.target.is_whole and one.value_kind.is_guessable]
        by_table: dict[tuple[Table, Steps], list[Candidate]] = defaultdict(list)
        apart: list[Candidate] = []
        taken: set[str] = set()
        for one in whole:
            key, table = one.target, self._profile.tables.get(one.target.owner)
            if table and key.kind <= KeyKind.LABEL:
                by_table[table, key.steps].append(one)
            if key.kind is KeyKind.ID and taken.isdisjoint(key.found):
                apart.append(one)
                taken |= key.found
        siblings = [
            joined
            for some in by_table.values()
            for joined in _joined(some)
            if len(joined.targets) == len(some)
        ]
        return siblings or [joined for joined in _joined(apart) if joined.share >= 0.9]

    def _tells_classes_apart(self, candidate: Candidate) -> bool:
        if candidate.way.form is Form.PATH:
            return True
        if (
            candidate.target.kind > KeyKind.CODE
            or candidate.target.is_borrowed
            or not candidate.target.is_whole
        ):
            return False
        table = self._profile.tables.get(candidate.field.owner)
        is_vouched_for = table is not None and table.holds_references(candidate.field.steps)
        return is_vouched_for or not candidate.value_kind.is_guessable

    def _with_class_in_value(self, field: Field, way: Way, read: _Read) -> list[Candidate]:
        """`users/7` is looked for among the users alone: one candidate for each name of a key."""
        hits: dict[Steps, dict[str, str]] = defaultdict(dict)
        targets: dict[Steps, dict[Key, None]] = defaultdict(dict)
        for value, reading in read:
            for name in self._profile.names.called(reading.class_text):
                for key in self._profile.keys[name]:
                    if reading.key in key.found and key.kind is not KeyKind.FILE and key.is_whole:
                        hits[key.steps][value] = reading.key
                        targets[key.steps][key] = None
        return [Candidate(field, tuple(targets[by]), hits[by], field.values, way) for by in hits]

    def _with_class_beside(self, field: Field, beside: TypeField) -> list[Candidate]:
        profile = self._profile
        by_class: dict[str, set[str]] = defaultdict(set)
        for seen in profile.sightings(field):
            for name in classes_named(seen.holder.get(beside.key), profile.names.called):
                by_class[name].add(seen.text)
        hits: set[str] = set()
        targets = []
        for name in beside.classes:
            ids = [key for key in profile.keys[name] if key.kind <= KeyKind.CODE and key.is_whole]
            ranks = [(len(key.found & by_class[name]), key.kind is KeyKind.ID) for key in ids]
            if ids:
                targets.append(ids[ranks.index(max(ranks))])
                hits |= targets[-1].found & by_class[name]
        if not hits:
            return []
        tried = sorted(set().union(*by_class.values()))
        return [
            Candidate(field, tuple(targets), {t: t for t in sorted(hits)}, tried, WHOLE, beside.key)
        ]


def _add_those_of_other_parents(candidate: Candidate, dotted: _Read) -> None:
    more = {value: one.key for value, one in dotted if one.key in candidate.target.found}
    candidate.names_parents = bool(more.keys() - candidate.hits.keys())
    candidate.hits = more | candidate.hits


def _joined(singles: list[Candidate]) -> list[Candidate]:
    """Keys that no two classes share lead each value to its own class."""
    hits: dict[str, str] = {}
    targets: dict[str, Key] = {}
    for one in singles:
        if one.target.owner not in targets and hits.keys().isdisjoint(one.hits):
            hits |= one.hits
            targets[one.target.owner] = one.target
    if len(targets) < 2:
        return []
    first = singles[0]
    return [Candidate(first.field, tuple(targets.values()), hits, first.tried, first.way)]


def _without_detours(found: list[Candidate]) -> list[Candidate]:
    """A URL that is a record's own needs no taking apart, which would lose its edition or site."""
    whole = {
        value
        for one in found
        if one.way == WHOLE and one.target.kind is KeyKind.ADDRESS and one.target.is_unique
        for value in one.hits
    }
    return [one for one in found if one.way.form is not Form.CLASS_AND_KEY or set(one.hits) - whole]


def _is_hopeless(candidate: Candidate) -> bool:
    """A stray word or small number in common is worth no weighing."""
    are_few = (
        len(candidate.hits) < 0.1 * len(candidate.tried) and candidate.share_of_uses_missed > 0.5
    )
    are_short = all(len(key) < 7 for key in candidate.hits.values())
    return are_few and are_short and candidate.value_kind.is_guessable
