"""The survey's result: a config, starter refinements, and what to tell the user of them."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from squashage.config.jsonc import Noted
from squashage.model import pointers
from squashage.model.pointers import ANY
from squashage.operations.effects import KEY
from squashage.refining.refinement import SCHEMA_ID
from squashage.survey.classes.choosing import Classes
from squashage.survey.datatypes import Typed, find_datatypes
from squashage.survey.entities import find_entities
from squashage.survey.identities import (
    Identity,
    choose_identities,
    given_identities,
    in_words,
    policy_of,
    within_parents,
)
from squashage.survey.label_lines import label_lines
from squashage.survey.languages import find_language_maps
from squashage.survey.layouts.in_dump import records_config, with_all_held
from squashage.survey.layouts.tables import Table
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.in_text import rules_for_texts
from squashage.survey.links.rules import RuleWriter
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.places import place_at
from squashage.survey.profile.profile import Profile
from squashage.survey.trees import find_trees
from squashage.text.templates import pointers_in


class Guess(NamedTuple):
    """A line of the summary."""

    topic: str
    said: str
    flag: str = ""
    """The one that replaces it."""


@dataclass
class Findings:
    """`config` is an ordinary config, but for the `Noted` values that give it comments."""

    config: dict[str, Any]
    refinements: dict[str, dict[str, Any]] = field(default_factory=dict)
    summary: list[Guess] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Where the survey fell back, each with what to try."""
    two_readings: list[tuple[str, Typed]] = field(default_factory=list)
    """The fields that stay text for that, each after its class."""

    def note_layout(self, outer: Sequence[Table], *, is_given: bool) -> None:
        tables = with_all_held(outer)
        places = list(dict.fromkeys(table.pointer for table in outer if table.steps))
        said = f"at {_few(places, 3)}" if places else "at the top level"
        if places and any(not table.steps and not table.group.is_listing for table in outer):
            said += ", or at the top level"
        if formats := sorted({table.format.name for table in tables if table.format}):
            said += f", as {' and '.join(formats)}"
        if entries := records_config(outer):
            why = "as --records says" if is_given else "what lies around them only carries them"
            comment = f"Records {said}: {why}." if places else f"Records {said}."
            self.config["input"]["records"] = Noted(entries if entries[1:] else entries[0], comment)
        inner = [table.pointer for table in tables if table.parent]
        inner += [
            table.pointer + pointers.spell([table.tree_key, ANY])
            for table in tables
            if table.tree_key
        ]
        if inner:
            said += f", and inside those at {_few(list(dict.fromkeys(inner)), 3)}"
        self.summary.append(Guess("records", said, "--records"))
        self.notes += [table.note for table in tables if table.note]

    def note_classes(self, classes: Classes) -> None:
        self.config["classification"] = classes.config
        self.summary.append(Guess("class", classes.summary, "--class-from"))
        self.notes += classes.notes

    def conclude(
        self,
        profile: Profile,
        links: Sequence[Candidate],
        keys: Mapping[str, list[Identity]],
        id_from: str | None,
    ) -> None:
        self._start_refinements(profile)
        given = given_identities(profile, id_from) if id_from else {}
        identities = choose_identities(profile, keys) | given
        self._note_identities(profile, identities, links, given)
        in_texts = rules_for_texts(profile, identities)
        self._note_links(RuleWriter(profile, identities, links).rules() + in_texts, links, in_texts)
        self._describe_classes(profile, links, identities)

    def note_superclasses(self, profile: Profile, above: Mapping[Table, str]) -> None:
        named = {owner: above.get(table, "") for owner, table in profile.tables.items()}
        subclasses = Counter(named.values())
        for owner, name in named.items():
            if name.isalnum() and subclasses[name] > 1 and name not in profile.roots:
                also = {"predicate": "rdf:type", "iri": f"vocab:{name}"}
                self.refinements[owner].setdefault("add", []).append(also)

    def note_refinements(
        self, profile: Profile, links: Sequence[Candidate], identities: Mapping[str, Key | None]
    ) -> None:
        """Those alone, with no subject policies, for a dump that has its config already."""
        self._start_refinements(profile)
        self._describe_classes(profile, links, identities)

    def _start_refinements(self, profile: Profile) -> None:
        self.refinements = {
            owner: {"$schema": SCHEMA_ID, "appliesTo": owner} for owner in sorted(profile.roots)
        }

    def _describe_classes(
        self, profile: Profile, links: Sequence[Candidate], identities: Mapping[str, Key | None]
    ) -> None:
        for link in links:
            if link.field.is_of_keys:
                maps = self.refinements[link.field.owner].setdefault("map", [])
                maps.append(pointers.spell(link.field.steps))
        self._note_labels(profile, links)
        self._note_entities(profile, links)
        self._note_datatypes(profile, links, identities)
        self._note_languages(profile)

    def _note_identities(
        self,
        profile: Profile,
        chosen: Mapping[str, Key | None],
        links: Sequence[Candidate],
        given: Container[str],
    ) -> None:
        policies = {owner: policy_of(key, links) if key else None for owner, key in chosen.items()}
        policies |= within_parents(profile, chosen, links)
        by_pointer: dict[str, list[str]] = defaultdict(list)
        for owner, policy in policies.items():
            by_pointer[in_words(policy)].append(owner)
        distinct = list(policies.values())
        shared = distinct[0] if all(policy == distinct[0] for policy in distinct) else None
        for owner, policy in policies.items():
            if policy and not shared:
                self.refinements[owner]["subjectIriPolicy"] = policy
        lines = [
            _identity_sentence(pointer, owners, owners[0] in given)
            for pointer, owners in by_pointer.items()
        ]
        keys = list(filter(None, chosen.values()))
        clashes = _clashes(keys, profile)
        if clashes:
            lines.append(f"{clashes:,} records have another's identity, and are kept apart.")
        if not shared and any(distinct):
            lines.append(
                "Each class's own is the subjectIriPolicy of its file in schemas/refinements."
            )
        self.config["subjectIri"] = Noted(dict(shared or {}), "\n".join(lines))
        ranked = sorted(by_pointer.items(), key=lambda pair: -len(pair[1]))
        said = [p if len(ranked) == 1 else f"{p} ({_few(owners, 1)})" for p, owners in ranked]
        self.summary.append(Guess("identity", f"from {_few(said, 3)}", "--id-from"))

    def _note_links(
        self, rules: list[Noted], links: Sequence[Candidate], in_texts: list[Noted]
    ) -> None:
        sure = [link.field.name for link in links]
        sure += [f"the text of {rule.value['from']}" for rule in in_texts]
        if rules:
            self.config["enrichment"] = {"entityLink": {"engine": "reference", "links": rules}}
        said = f"in {_few(list(dict.fromkeys(sure)), 4)}" if sure else "none found"
        self.summary.append(Guess("links", said))

    def _note_labels(self, profile: Profile, links: Sequence[Candidate]) -> None:
        sources = []
        linked = {link.field.column for link in links}
        for owner, root in sorted(profile.roots.items()):
            # A text that names another record is not this one's name.
            own = (
                one
                for one in profile.labels[owner]
                if (owner, one.steps) not in linked or one.is_called_so
            )
            best = next((one for one in own if one.answer), None)
            in_languages = find_language_maps(root, profile.tables.get(owner))
            label = label_lines(best, profile.examples(owner), in_languages)
            self.refinements[owner] |= label
            if label:
                sources.append(
                    label.get("rdfsLabel") or " + ".join(pointers_in(label["add"][0]["text"]))
                )
        if sources:
            self.summary.append(Guess("label", f"from {_few(list(dict.fromkeys(sources)), 3)}"))

    def _note_entities(self, profile: Profile, links: Sequence[Candidate]) -> None:
        names = set()
        embedded = find_entities(profile, links)
        for owner in sorted(profile.roots):
            trees = find_trees(profile, owner, links)
            inside_trees = tuple(f"{field}/" for field in trees)
            entities = {
                field: entity
                for field, entity in embedded.get(owner, {}).items()
                if not f"{field}/".startswith(inside_trees)
            }
            for operation, found in (("entities", entities), ("tree", trees)):
                if found:
                    self.refinements[owner][operation] = found
                    names |= {entity["class"] for entity in found.values()}
        if names:
            self.summary.append(Guess("entities", _few(sorted(names), 4)))

    def _note_datatypes(
        self, profile: Profile, links: Sequence[Candidate], identities: Mapping[str, Key | None]
    ) -> None:
        keys = {link.field.summary for link in links}
        lists = (link.field for link in links if link.field.separator)
        keys.update(filter(None, (place_at(profile.roots[one.owner], one.steps) for one in lists)))
        keys |= {key.summary for link in links for key in link.targets}
        keys |= {key.summary for key in identities.values() if key}
        fields: dict[str, list[str]] = {"numbers": [], "times": [], "booleans": []}
        for owner, root in sorted(profile.roots.items()):
            refinement = self.refinements[owner]
            in_maps = tuple(f"{pointer}/" for pointer in refinement.get("map", ()))
            is_untyped = owner in profile.tables and profile.tables[owner].group.is_untyped
            for typed in find_datatypes(root, keys, is_untyped=is_untyped):
                pointer = pointers.spell(typed.steps)
                if pointer.startswith(in_maps) and typed.steps[-1] != ANY:
                    continue
                if typed.choices[1:]:
                    self.two_readings.append((owner, typed))
                    continue
                refinement.setdefault("datatype", {})[pointer] = typed.choices[0]
                if typed.no_values:
                    refinement.setdefault("noValue", {})[pointer] = typed.no_values
                topic = "booleans" if typed.choices == ["xsd:boolean"] else "numbers"
                fields["times" if typed.is_a_time else topic].append(pointer)
        for topic, found in fields.items():
            if found:
                self.summary.append(Guess(topic, f"in {_few(list(dict.fromkeys(found)), 4)}"))

    def _note_languages(self, profile: Profile) -> None:
        languages = []
        for owner, root in sorted(profile.roots.items()):
            for steps in find_language_maps(root, profile.tables.get(owner)):
                pointer = pointers.spell(steps)
                self.refinements[owner].setdefault("language", {})[f"{pointer}/*"] = KEY
                languages.append(pointer)
        if languages:
            said = f"from the keys of {_few(list(dict.fromkeys(languages)), 3)}"
            self.summary.append(Guess("languages", said))


def _clashes(keys: Sequence[Key], profile: Profile) -> int:
    """A URL is not scoped by its class, so it may clash with another class's too."""
    addresses = [key for key in keys if key.kind is KeyKind.ADDRESS]
    if len(addresses) < 2:
        return sum(key.clashes for key in keys)
    scoped = sum(key.clashes for key in keys if key.kind is not KeyKind.ADDRESS)
    return scoped + profile.store.clashes(key.column for key in addresses)


def _identity_sentence(pointer: str, owners: list[str], is_given: bool) -> str:
    if is_given:
        return f"Identity: {pointer}, as --id-from says."
    if pointer == "content":
        return f"Identity: by content in {_few(owners, 6)}, as no key is present and unique."
    return f"Identity: {pointer} is present and unique in {_few(owners, 6)}."


def _few(names: Sequence[str], shown: int) -> str:
    if len(names) <= shown:
        return ", ".join(names)
    if shown == 1:
        return f"{len(names):,} classes"
    return f"{', '.join(names[:shown])} and {len(names) - shown:,} more"
