"""The survey's steps, and their result: a config and starter refinements."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from squashage.config.jsonc import Noted
from squashage.config.refinement import SCHEMA_ID
from squashage.records import pointers
from squashage.records.names import type_name
from squashage.records.pointers import ANY, Steps
from squashage.schemas.summary import Summary
from squashage.survey import fields, identities, links
from squashage.survey.guess import Guess
from squashage.survey.identities import OWN_URL, Key
from squashage.survey.link_rules import RuleWriter
from squashage.survey.question import Answers, Column, Facts, Question
from squashage.survey.sampling import Sampled
from squashage.survey.ways import Finding

_MOST_EMBEDDED = 40


def ask(by_class: Mapping[str, Sequence[Sampled]], id_from: str | None) -> Question:
    given = [pointers.parse(id_from)] if id_from else []
    embedded = {
        owner: [
            (steps, name)
            for steps, _ in Counter(s for r in sample for s in sorted(r.embedded)).most_common(
                _MOST_EMBEDDED
            )
            if (name := type_name([step for step in steps[:-1] if step != ANY][-1]))
        ]
        for owner, sample in by_class.items()
    }
    return Question(
        {
            owner: list(dict.fromkeys(given + identities.candidates(owner, s)))
            for owner, s in by_class.items()
        },
        list(dict.fromkeys([*given, *identities.USUAL])),
        embedded,
        sorted({name for found in embedded.values() for _, name in found}),
    )


@dataclass
class Findings:
    """`config` holds `Noted` values; written out and read back, it is an ordinary config."""

    config: dict[str, Any]
    refinements: dict[str, dict[str, Any]] = field(default_factory=dict)
    summary: list[tuple[str, str, str]] = field(default_factory=list)
    """For each guess: what about, what was guessed, and how to change it."""

    def note_records(self, guess: Guess | None) -> None:
        if guess is not None:
            self.config["input"]["records"] = Noted(
                guess.value, _sentence("Records", guess), guess.doubtful
            )
        said = guess.summary if guess and not guess.doubtful else "at the top level, in no envelope"
        self.summary.append(("records", said, "--records"))

    def note_classes(self, guess: Guess) -> None:
        self.config["classification"] = Noted(guess.value, _sentence("Classes", guess))
        self.summary.append(("class", guess.summary, "--class-from"))

    def conclude(
        self,
        roots: Mapping[str, Summary],
        question: Question,
        answers: Answers,
        id_from: str | None,
    ) -> None:
        self.refinements = {
            owner: {"$schema": SCHEMA_ID, "appliesTo": owner} for owner in sorted(roots)
        }
        every = list(fields.fields_of(roots))
        hashes = links.probes(every)
        facts = answers.facts(set(hashes.values()))
        keys = {owner: identities.keys_of(owner, roots[owner], facts) for owner in sorted(roots)}
        found = links.LinkFinder(facts, hashes, keys).findings(every, roots)
        sure = [finding for finding in found if not finding.doubt]
        chosen = _identities(roots, keys, sure, facts, id_from)
        by_tail = {t for f in sure if f.way.form == fields.TAIL for t in f.targets}
        self._note_identities(chosen, by_tail, id_from)
        steps = {owner: key.steps for owner, key in chosen.items() if key}
        self._note_links(RuleWriter(roots, steps).rules(found, every), sure)
        self._note_labels(roots)
        self._note_entities(roots, question, facts, sure)

    def _note_identities(
        self, chosen: Mapping[str, Key | None], by_tail: set[str], id_from: str | None
    ) -> None:
        policies = {owner: key and _policy(key, bool(by_tail)) for owner, key in chosen.items()}
        by_pointer: dict[str, list[str]] = defaultdict(list)
        for owner, policy in policies.items():
            by_pointer[policy["from"] if policy else "content"].append(owner)
        distinct = list(policies.values())
        shared = distinct[0] if all(policy == distinct[0] for policy in distinct) else None
        for owner, policy in policies.items():
            if policy and not shared:
                self.refinements[owner]["subjectIriPolicy"] = policy
        lines = [
            _identity_sentence(pointer, owners, id_from) for pointer, owners in by_pointer.items()
        ]
        clashes = sum(key.clashes for key in chosen.values() if key)
        if clashes:
            lines.append(f"{clashes:,} records have another's identity, and are kept apart.")
        if not shared and any(distinct):
            lines.append(
                "Each class's own is the subjectIriPolicy of its file in schemas/refinements."
            )
        section = dict(shared or {}) | ({"onCollision": "separate"} if clashes else {})
        self.config["subjectIri"] = Noted(section, "\n".join(lines))
        ranked = sorted(by_pointer.items(), key=lambda pair: -len(pair[1]))
        said = [p if len(ranked) == 1 else f"{p} ({_few(owners, 1)})" for p, owners in ranked[:3]]
        self.summary.append(("identity", f"from {', '.join(said)}", "--id-from"))

    def _note_links(self, rules: list[Guess], sure: Sequence[Finding]) -> None:
        for finding in sure:
            one = finding.field
            if (
                one.array
                and "integer" in one.values.types
                and not one.array.has_repeats
                and "**" not in one.steps
            ):
                self.refinements[one.owner].setdefault("unordered", []).append(
                    pointers.spell(one.steps[:-1])
                )
        if rules:
            noted = [Noted(rule.value, f"{rule.evidence}.", rule.doubtful) for rule in rules]
            self.config["enrichment"] = {"entityLink": {"engine": "reference", "links": noted}}
        doubtful = sum(rule.doubtful for rule in rules)
        said = (
            f"in {_few(list(dict.fromkeys(f.field.noun for f in sure)), 4)}"
            if sure
            else "none found"
        )
        self.summary.append(
            ("links", said + f"; {doubtful} doubtful left out" * bool(doubtful), "init")
        )

    def _note_labels(self, roots: Mapping[str, Summary]) -> None:
        labels = {
            owner: label for owner in sorted(roots) if (label := identities.label_of(roots[owner]))
        }
        for owner, label in labels.items():
            self.refinements[owner]["rdfsLabel"] = (
                pointers.spell([label]) if label.startswith("/") else label
            )
        if labels:
            self.summary.append(
                ("label", f"from {_few(list(dict.fromkeys(labels.values())), 3)}", "init")
            )

    def _note_entities(
        self,
        roots: Mapping[str, Summary],
        question: Question,
        facts: Facts,
        sure: Sequence[Finding],
    ) -> None:
        linked = {(f.field.owner, f.field.steps) for f in sure}
        stubs = {id(f.field.holder) for f in sure if not f.way.to}
        names = set()
        for owner in sorted(roots):
            for steps, name in sorted(question.embedded.get(owner, ())):
                place = _place(roots[owner], steps[:-1])
                is_link = (owner, steps) in linked or (
                    id(place) in stubs and len(place.fields) <= 4 if place else True
                )
                is_shared = facts.recurring[name] and name not in facts.contradicted
                is_local = _numbers_its_items(roots[owner], steps)
                if is_shared and name not in roots and not is_link and not is_local:
                    entity = {"class": name, "from": [pointers.spell(steps[-1:])]}
                    self.refinements[owner].setdefault("entities", {})[
                        pointers.spell(steps[:-1])
                    ] = entity
                    names.add(name)
        if names:
            self.summary.append(("entities", _few(sorted(names), 4), "init"))


def _place(root: Summary, steps: Steps) -> Summary | None:
    place: Summary | None = root
    for step in steps:
        place = place and (place.items if step == ANY else place.fields.get(step))
    return place


def _numbers_its_items(root: Summary, steps: Steps) -> bool:
    """Ids that never pass the length of their array are positions in it, whatever they hold."""
    array, ids = _place(root, steps[:-2]), _place(root, steps)
    return bool(
        steps[-2] == ANY and array and ids and ids.bounds and ids.bounds[1] <= array.longest_array
    )


def _identities(
    roots: Mapping[str, Summary],
    keys: Mapping[str, list[Key]],
    sure: Sequence[Finding],
    facts: Facts,
    id_from: str | None,
) -> dict[str, Key | None]:
    if id_from:
        steps = pointers.parse(id_from)
        return {
            owner: identities.describe(Column(owner, steps), roots[owner], facts) for owner in keys
        }
    pointed_at: dict[str, Counter[Steps]] = defaultdict(Counter)
    for finding in sure:
        for target in finding.targets:
            pointed_at[target][finding.way.by] += len(finding.hits)
    return {owner: identities.choose(keys[owner], pointed_at[owner]) for owner in keys}


def _policy(key: Key, has_relative_links: bool) -> dict[str, str]:
    policy = {"from": pointers.spell(key.steps), "sanitize": "verbatim"}
    if key.kind != OWN_URL:
        return policy | {"scope": "class"}
    return policy | {"sanitize": "url-tail"} if has_relative_links else policy


def _identity_sentence(pointer: str, owners: list[str], id_from: str | None) -> str:
    if id_from:
        return f"Identity: {pointer}, as --id-from says."
    if pointer == "content":
        return f"Identity: by content in {_few(owners, 6)}, as no id or URL is present and unique."
    return f"Identity: {pointer} is present and unique in {_few(owners, 6)}."


def _few(names: Sequence[str], shown: int) -> str:
    if len(names) <= shown:
        return ", ".join(names)
    return (
        f"{len(names)} classes"
        if shown == 1
        else f"{', '.join(names[:shown])} and {len(names) - shown} more"
    )


def _sentence(topic: str, guess: Guess) -> str:
    return f"{topic} {guess.summary}: {guess.evidence}."
