"""A run's classes, with their identities, labels, links and fields. It goes into the report."""

from collections import Counter, defaultdict
from typing import Any

from squashage.config.section import as_list
from squashage.describing.open_doubts import open_doubts
from squashage.describing.secrets import looks_secret
from squashage.engine.codes import HOLDS
from squashage.graphs.descriptions import Description
from squashage.linking import outcomes
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.operations.add import Add
from squashage.output.inventory import FieldUse
from squashage.output.report import Counts
from squashage.plan.class_plan import ClassPlan
from squashage.plan.plan import Plan
from squashage.rdf.namespaces import RDFS, local_name
from squashage.schemas import keywords
from squashage.survey.guesses import IDENTITY, LABEL, Guesses, field_name
from squashage.text.templates import pointers_in

_LONGEST_EXAMPLE = 60
_UNRESOLVED = (outcomes.DANGLING, outcomes.MINTED, outcomes.AMBIGUOUS)


def describe_run(plan: Plan, counts: Counts, guesses: Guesses) -> Description:
    ranked = sorted(counts.classes, key=lambda name: (-counts.classes[name], name))
    classes = {name: _class(plan.classes[name], counts.classes[name], guesses) for name in ranked}
    for (name, origin), files in sorted(counts.inventory.files.items()):
        classes[name]["from"].append({"file": files.first, "files": files.count, "at": origin})
    _add_fields(classes, counts)
    _add_links(classes, counts, guesses)
    return {
        "classes": list(classes.values()),
        "hasAllFields": not counts.inventory.is_partial,
        "notes": guesses.notes,
        "doubts": list(open_doubts(guesses.doubts, classes)),
    }


def _class(of: ClassPlan, count: int, guesses: Guesses) -> dict[str, Any]:
    why = guesses.reasons.get(of.name, {})
    return {
        "name": of.name,
        "iri": of.iri,
        "count": count,
        "from": [],
        IDENTITY: {
            "fields": as_list(of.policy.pointer),
            "scope": of.policy.scope,
            "onCollision": of.on_collision,
            "why": why.get(IDENTITY, []),
        },
        LABEL: {"fields": _label_fields(of), "why": why.get(LABEL, [])},
        "holds": [],
        "links": [],
        "fields": [],
    }


def _label_fields(of: ClassPlan) -> list[str]:
    additions = [one for listed in of.view.annotations(Add.keyword) for one in listed]
    templates = [
        one.get("text", "")
        for one in additions
        if one["predicate"] in ("rdfs:label", f"{RDFS}label")
    ]
    own = filter(None, [of.view.annotation(keywords.LABEL)])
    return [*own, *(pointer for template in templates for pointer in pointers_in(template))]


def _add_fields(classes: dict[str, dict[str, Any]], counts: Counts) -> None:
    inventory = counts.inventory
    # Each field comes after the one that holds it, and otherwise as in the dump.
    rank = {place: number for number, place in enumerate(inventory.fields)}

    def order(place: tuple[str, Steps]) -> list[int]:
        name, steps = place
        ways = ((name, steps[:end]) for end in range(1, len(steps) + 1))
        return [rank[way] for way in ways if way in rank]

    for name, steps in sorted(inventory.fields, key=order):
        if name in classes:
            use, objects = inventory.fields[name, steps], inventory.objects[name, steps[:-1]]
            classes[name]["fields"].append(_field(steps, use, objects))


def _field(steps: Steps, use: FieldUse, objects: int) -> dict[str, Any]:
    field: dict[str, Any] = {"field": pointers.spell(steps), "count": use.count}
    if objects and ANY_DEPTH not in steps:
        field["share"] = round(use.count / objects, 3)
    field["type"] = ", ".join(use.types)
    if use.name != steps[-1]:
        field["renamed"] = use.name
    is_text = any(kind.endswith(("text", "IRI")) for kind in use.types)
    if use.example and is_text and looks_secret(steps, use.example):
        field["secret"] = True
    elif use.example is not None:
        is_long = len(use.example) > _LONGEST_EXAMPLE
        field["example"] = use.example[: _LONGEST_EXAMPLE - 1] + "…" if is_long else use.example
    return field


def _add_links(classes: dict[str, dict[str, Any]], counts: Counts, guesses: Guesses) -> None:
    # The targets' classes of each field. References that found none are under "".
    ends: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for note, count in counts.tally.notes.items():
        if note.owner not in classes:
            continue
        if note.code == HOLDS:
            held = {"edge": local_name(note.predicate), "class": note.detail, "count": count}
            classes[note.owner]["holds"].append(held)
        elif note.code in (outcomes.RESOLVED, *_UNRESOLVED):
            field = note.path.removesuffix(f"/{ANY}")
            ends[note.owner, field][note.detail] += count
    for (name, field), targets in sorted(ends.items()):
        why = _reasons_of_a_link(guesses.reasons.get(name, {}), field_name(pointers.parse(field)))
        classes[name]["links"].append(
            {
                "field": field,
                "to": [target for target, _ in targets.most_common() if target],
                "references": targets.total(),
                "resolved": targets.total() - targets[""],
                "why": why,
            }
        )


def _reasons_of_a_link(reasons: dict[str, list[str]], field: str) -> list[str]:
    """A stub's link is counted at the stub, and was guessed at its key."""
    of_its_key = (why for key, why in reasons.items() if key.rpartition("/")[0] == field)
    return reasons.get(field) or next(of_its_key, [])
