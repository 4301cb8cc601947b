"""Edits of one field: its name, its datatype, and leaving it out."""

from squashage.config.section import as_list
from squashage.editing.class_lines import ClassLines, Line, inside, lies_in
from squashage.editing.edits.effects import at, described, refusal, warned
from squashage.editing.link_rules import LinkRules
from squashage.editing.project import Project
from squashage.editing.table_entries import entry_of, spell_out
from squashage.editing.workbench import Workbench
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.pointers import ANY, Steps, keys_in
from squashage.rdf.datatypes import datatype_called
from squashage.schemas.vocabulary import Vocabulary
from squashage.survey.guesses import as_typed
from squashage.text import written_dates, written_numbers
from squashage.text.names import count

_WAYS = {
    "xsd:date": written_dates.ORDERS,
    "xsd:dateTime": (*written_dates.ORDERS, "epoch-s", "epoch-ms"),
    **dict.fromkeys(("xsd:integer", "xsd:decimal", "xsd:double"), tuple(written_numbers.WAYS)),
}
_ALSO_CALLED = {"text": "string", "number": "decimal"}


def field_of(bench: Workbench, class_name: str, typed: str) -> tuple[ClassLines, Steps]:
    lines = ClassLines(bench.project, bench.project.class_named(class_name))
    return lines, kept_field(bench, lines, typed)


def kept_field(bench: Workbench, lines: ClassLines, typed: str) -> Steps:
    try:
        steps = lines.field(typed)
    except ConfigError:
        # The dump may have gained it since the schemas were made.
        new = at(described(bench.before, lines.name)["fields"], pointers.parse_field(typed))
        if not new:
            raise
        steps = pointers.parse(new[0]["field"])
        bench.project.declare_only(lines.name, steps)
    if lines.is_dropped(steps):
        fix = f"To get it back: squashage edit drop {lines.name} {as_typed(steps)} --undo"
        raise refusal(f"{lines.name} {as_typed(steps)} has been dropped", fix)
    return steps


def rename_field(bench: Workbench, class_name: str, typed: str, name: str) -> list[str]:
    name, owner = name.removeprefix("/").strip(), bench.project.class_named(class_name)
    if not name:
        raise refusal("the new name is empty")
    key = pointers.parse_field(typed)[0]
    if not ClassLines(bench.project, owner).has((key,)) and _rename_edge(bench, owner, key, name):
        return [f"The records inside {owner} {typed} are now under {name}."]
    lines, steps = field_of(bench, owner, typed)
    steps = pointers.without_last_stars(steps)
    is_a_term = Vocabulary(bench.project.settings, bench.project.catalogue()).is_an_iri(name)
    lines.take(steps, "predicateOverride")
    for key in bench.project.fields_of(owner).objects_at(steps[:-1])[0]["properties"]:
        beside = (*steps[:-1], key)
        if key != steps[-1] and lines.name_of(beside) == name and not lines.is_dropped(beside):
            raise refusal(f"{owner} has a field {name!r} there already", "Choose another name.")
    lines.put(Line("predicateOverride" if is_a_term else "rename", steps, name))
    values = sum(one["count"] for one in at(described(bench.trial(), owner)["fields"], steps))
    return [f"{owner} {as_typed(steps)} is now {name}, in {count(values, 'place')}."]


def _rename_edge(bench: Workbench, owner: str, key: str, name: str) -> bool:
    """Whether the field holds records, and so is no part of the class's own schema."""
    config, found = bench.project.config, False
    for table in (table for table, one in bench.census().items() if owner in one.classes):
        entry = entry_of(config, table)
        for held in entry.with_all_held() if entry else ():
            way = keys_in(pointers.parse(held.said["at"])) if held.above == entry else ()
            if way and key in (way[0], held.said.get("edge")):
                spell_out(config, held)
                config.put((*held.keys, "edge"), name)
                found = True
    return found


def set_datatype(
    bench: Workbench, class_name: str, typed: str, datatype: str, way: str | None
) -> list[str]:
    lines, steps = field_of(bench, class_name, typed)
    place = f"{lines.name} {as_typed(steps)}"
    lines.take(steps, "datatype", "promoteIri", "language")
    if datatype.upper() == "IRI":
        lines.put(Line("promoteIri", steps))
    else:
        datatype = datatype_called(_ALSO_CALLED.get(datatype.lower(), datatype))
        lines.put(Line("datatype", steps, {"type": datatype, "from": way} if way else datatype))
    bench.project.guesses.answer("type", lines.name, as_typed(steps))
    after = bench.trial()
    one = described(after, lines.name)
    fields = at(one["fields"], steps)
    if at(one["links"], steps):
        raise refusal(f"{place} is a link", f"Unlink it first: squashage edit unlink {place}")
    if not any("example" in field or "secret" in field for field in fields):
        raise refusal(f"{place} holds no texts or numbers of its own", "Name a field inside it.")
    unfit = sum(warned(after, code, place) for code in ("DATATYPE_NOT_APPLIED", "IRI_NOT_PROMOTED"))
    values = sum(field["count"] for field in fields)
    if unfit >= values:
        ways = _WAYS.get(datatype, ())
        example = f", such as {fields[0]['example']!r}," if "example" in fields[0] else ""
        fix = ways and f"If they are written in another way, say which: --from {' or '.join(ways)}"
        raise refusal(f"the values of {place}{example} are not of the type {datatype}", fix or "")
    said = f"{place} is now {datatype}: {values - unfit:,} of {values:,} fit"
    return [f"{said}, and the others stay as they were." if unfit else f"{said}."]


def drop(bench: Workbench, class_name: str, typed: str) -> list[str]:
    lines, steps = field_of(bench, class_name, typed)
    had_label = bool(lines.label)
    drop_field(bench.project, lines, pointers.without_last_stars(steps))
    records = described(bench.trial(), lines.name)["count"]
    said = [f"{lines.name} {as_typed(steps)} is left out of {count(records, 'record')}."]
    return said + [f"{lines.name} has no label now."] * (had_label and not lines.label)


def undrop(bench: Workbench, class_name: str, typed: str) -> list[str]:
    lines = ClassLines(bench.project, class_name)
    steps = lines.field(typed)
    if not lines.take(steps, "drop"):
        raise refusal(f"{class_name} {as_typed(steps)} has not been dropped")
    with bench.profile() as profile:
        bench.project.draft_anew({n: root for n, root in profile.roots.items() if n == class_name})
    return [f"{class_name} {as_typed(steps)} is in the graph again, as a plain value."]


def drop_field(project: Project, lines: ClassLines, steps: Steps) -> None:
    """With all that would bring its values into the graph in another way."""
    place = f"{lines.name} {as_typed(steps)}"
    refuse_if_in_identity(lines, steps)
    for operation, holder, setting in lines.lines():
        if operation in ("entities", "tree") and lies_in(steps, holder) and inside(steps, holder):
            key = inside(steps, holder)
            if key in map(pointers.parse_field, setting["from"]):
                fix = f"Embed them first: squashage edit embed {setting['class']}"
                raise refusal(f"the IRIs of {setting['class']} are made from {place}", fix)
            is_label = pointers.parse_field(setting.get("label") or "$") == key
            if is_label:
                kept = {name: value for name, value in setting.items() if name != "label"}
                lines.put(Line(operation, holder, kept))
    lines.take(steps)
    lines.remove_copies_of(steps)
    lines.put(Line("drop", steps))
    if lines.name in project.classes and steps[-1] != ANY and lines.has(steps):
        # A draft lists the values of a field that has few.
        project.declare_only(lines.name, steps)
    LinkRules(project.config).move(lines.name, steps, lines.name, None)


def refuse_if_in_identity(lines: ClassLines, place: Steps) -> None:
    policy = lines.policy
    for field in (*as_list(policy.get("from")), *as_list(policy.get("fallback"))):
        if lies_in(pointers.parse(field), place):
            fix = f"Give it another identity first: squashage edit id {lines.name} /FIELD"
            raise refusal(f"the IRIs of {lines.name} are made from {field}", fix)
