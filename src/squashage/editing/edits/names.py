"""Edits of what names a class's records: its identity, and its label."""

from collections.abc import Sequence
from typing import Any

from squashage.config.section import as_list
from squashage.editing.class_lines import POLICY, ClassLines, Line
from squashage.editing.edits.effects import at, described, links_kept, refusal, warned
from squashage.editing.edits.fields import kept_field
from squashage.editing.link_rules import LinkRules
from squashage.editing.workbench import Workbench
from squashage.model import pointers
from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.operations.refiner import kinds_of
from squashage.text.names import count


def set_identity(
    bench: Workbench, class_name: str, typed: Sequence[str], same: str | None, within: str | None
) -> list[str]:
    """With no field, its records are named by their content. `same` is an `onCollision`."""
    project = bench.project
    lines = ClassLines(project, project.class_named(class_name))
    name, fields = lines.name, [kept_field(bench, lines, one) for one in typed]
    if many := [steps for steps in fields if {ANY, ANY_DEPTH}.intersection(steps)]:
        raise refusal(f"a {name} may have many values at {pointers.spell(many[0])}", "Name one.")
    spelt = list(map(pointers.spell, fields))
    keep_links_to(bench, lines, spelt)
    project.guesses.answer("id", name)
    if not fields:
        lines.document.put([POLICY], {})
        return [f"Each {name} is now named by its content.", *links_kept(bench, [name])]
    is_a_link = LinkRules(project.config).is_linked(name, fields[0])
    schemas = [one for steps in fields for one in project.fields_of(name).schemas_at(steps)]
    policy: dict[str, Any] = {
        "from": spelt if spelt[1:] or is_a_link else spelt[0],
        "sanitize": "integer" if any("number" in kinds_of(one) for one in schemas) else "verbatim",
    }
    policy |= {"onCollision": same} if same else {}
    lines.document.put([POLICY], policy | {"scope": within or "class"})
    after, said = bench.trial(), " + ".join(spelt)
    records, missing = described(after, name)["count"], warned(after, "SUBJECT_MISSING", name)
    clashes = warned(after, "SUBJECT_COLLISION", name)
    fewer = described(bench.before, name)["count"] - records
    if missing == records:
        raise refusal(f"no {name} has a text or a number at {said}")
    if 10 * clashes > records and not same:
        raise refusal(
            f"{clashes:,} of {records:,} records have the same {said} as a different {name}",
            "Add a field that tells them apart; or --within parent or file, if the values start "
            "again in each; or --same merge, if such records are one thing.",
        )
    effect = f"{records - missing - clashes:,} of {records:,} have their own"
    if same == "merge":
        effect = f"{clashes:,} of {records:,} share theirs, and are merged"
    place = f", within its {within}" if within else ""
    why = "came again" if same == "latest" else "equal another"
    return [
        f"{name} is now identified by {said}{place}: {effect}.",
        *[f"{count(fewer, 'record')} {why}, and now count once."] * (fewer > 0),
        *links_kept(bench, [name]),
    ]


def keep_links_to(bench: Workbench, lines: ClassLines, identity: list[str]) -> None:
    """Before a class gets this identity. The dump goes on naming its records by the old one."""
    old = as_list(lines.policy.get("from"))
    classes = bench.before["description"]["classes"]
    is_a_target = any(lines.name in link["to"] for one in classes for link in one["links"])
    if old and old != identity and is_a_target:
        LinkRules(bench.project.config).keep_finding(lines.name, old)


def set_label(bench: Workbench, class_name: str, typed: Sequence[str]) -> list[str]:
    lines = ClassLines(bench.project, bench.project.class_named(class_name))
    name, fields = lines.name, [kept_field(bench, lines, one) for one in typed]
    lines.remove_label()
    bench.project.guesses.answer("label", name)
    if not fields:
        return [f"{name} has no label now."]
    said = " + ".join(map(pointers.spell, fields))
    one = described(bench.trial(), name)
    found = [at(one["fields"], steps) for steps in fields]
    if not all(found) or not all(
        _has_values(one, steps, is_alone=not fields[1:]) for steps in fields
    ):
        raise refusal(f"no {name} has a text or a number at {said}", "Name a field that has.")
    if any("list" in f["type"] and "text" not in f["type"] for some in found for f in some):
        raise refusal(f"{name} {said} is a list, and not of texts", "Name a field with a text.")
    is_text = all("text" in field["type"] or field["type"] == "map" for field in found[0])
    if fields[1:] or not is_text or any(map(pointers.is_index, fields[0])):
        add_label(lines, fields)
    else:
        lines.put(Line("rdfsLabel", fields[0]))
    having = min(one["count"], *(sum(field["count"] for field in some) for some in found))
    return [f"{name} is now called by {said}: {having:,} of {one['count']:,} have one."]


def _has_values(one: Any, steps: Steps, *, is_alone: bool) -> bool:
    """Alone, it may also be an object with a text for each language."""
    if any("example" in field for field in at(one["fields"], steps)):
        return True
    kinds = {field["type"] for field in at(one["fields"], steps)}
    return is_alone and kinds == {"map"}


def add_label(lines: ClassLines, fields: Sequence[Steps]) -> None:
    text = " ".join(f"{{{pointers.spell(steps)}}}" for steps in fields)
    lines.document.add_items(["add"], [{"predicate": "rdfs:label", "text": text}])
