"""Edits of which records have which class: renaming, merging and splitting."""

from collections.abc import Sequence

from squashage.config.section import as_list
from squashage.editing.class_lines import POLICY, ClassLines
from squashage.editing.class_names import RECLASS, give_records_to, other_classes
from squashage.editing.edits.effects import described, in_short, links_kept, refusal, warned
from squashage.editing.edits.fields import drop_field, field_of
from squashage.editing.edits.names import add_label, keep_links_to
from squashage.editing.link_rules import LinkRules
from squashage.editing.project import Project
from squashage.editing.workbench import Workbench
from squashage.model import pointers
from squashage.model.record import GENERIC
from squashage.model.values import text_of
from squashage.rdf.iris import escape_name
from squashage.survey.guesses import as_typed
from squashage.survey.profile.places import place_at
from squashage.text.names import class_name, count, few, known_name, pascal_case, type_name, words

_MOST_SUBCLASSES = 100


def new_name(typed: str) -> str:
    name = class_name(typed)
    if not name or name == GENERIC or not name.isprintable() or {*name} & {*"/,:"}:
        raise refusal(f"{typed!r} cannot be a class's name", "Give a word, such as Client.")
    return name


def rename_class(bench: Workbench, typed: str, new: str) -> list[str]:
    project, new = bench.project, new_name(new)
    known = {*project.classes, *other_classes(project)}
    old = known_name(typed, known, "class") if typed in known else project.class_named(typed)
    if new in {*project.catalogue().classes, *bench.before["classes"]}:
        fix = f"To make the two one: squashage edit merge {new} {old}" * (new != old)
        raise refusal(f"there is a class {new} already", fix)
    _rename(project, old, new)
    if new not in project.classes:
        return [f"{old} is now {new}."]
    records = described(bench.trial(), new)["count"]
    return [f"{old} is now {new}: {count(records, 'record')}.", *links_kept(bench, [old])]


def _rename(project: Project, old: str, new: str) -> None:
    give_records_to(project, old, new)
    project.guesses.rename_class(old, new)
    if old in project.classes:
        project.rename_class(old, new)


def merge(bench: Workbench, first: str, others: Sequence[str]) -> list[str]:
    """Into the first, which may be a new name if two more follow."""
    project = bench.project
    is_new = bool(others[1:]) and first.casefold() not in map(str.casefold, project.classes)
    names = list(dict.fromkeys(map(project.class_named, others if is_new else (first, *others))))
    if not names[1:]:
        raise refusal("it takes two classes to merge")
    kept = ClassLines(project, names[0])
    for name in names[1:]:
        _take_over(bench, kept, ClassLines(project, name))
        give_records_to(project, name, kept.name)
        project.guesses.rename_class(name, kept.name)
        project.remove_class(name)
    merged = new_name(first) if is_new else kept.name
    if is_new:
        _rename(project, kept.name, merged)
    for document, keys in reversed(other_classes(project).get(merged, ())):
        if document is project.refinement(merged) and keys[0] in ("parents", "add"):
            document.remove(keys[:2], with_holder=True)
    with bench.profile() as profile:
        project.draft_anew({name: root for name, root in profile.roots.items() if name == merged})
    project.guesses.answer("merge", merged)
    after = bench.trial()
    earlier = sum(warned(bench.before, "SUBJECT_COLLISION", name) for name in names)
    clashes = warned(after, "SUBJECT_COLLISION", merged) - earlier
    are_apart = "onCollision" not in ClassLines(project, merged).policy
    if are_apart and 10 * clashes > described(after, merged)["count"]:
        cause = f"{clashes:,} different records of {few(names, 3)} would have the same identity"
        fields = " ".join(as_list(kept.policy.get("from")))
        fix = f"If they are the same things: squashage edit id {names[0]} {fields} --same merge"
        raise refusal(cause, f"{fix}, and merge again.")
    return [in_short(after, merged), *links_kept(bench, names)]


def _take_over(bench: Workbench, kept: ClassLines, gone: ClassLines) -> None:
    """What the kept class says of a field holds. So does every `drop`."""
    own, theirs = as_list(kept.policy.get("from")), as_list(gone.policy.get("from"))
    lacks_it = not all(gone.has(pointers.parse(field)) for field in own)
    if theirs and not own:
        kept.document.put([POLICY], gone.policy)
    elif lacks_it and len(own) == len(theirs) == 1 and not kept.policy.get("fallback"):
        kept.document.put([POLICY], kept.policy | {"fallback": theirs[0]})
    else:
        keep_links_to(bench, gone, own)
    if gone.label and not any(map(gone.has, kept.label)):
        add_label(kept, gone.label)
    for line in gone.lines():
        if line.operation == "drop":
            drop_field(bench.project, kept, line.steps)
        elif not kept.has(line.steps) and line.operation != "rdfsLabel":
            kept.put(line)


def split(bench: Workbench, typed_class: str, typed: str) -> list[str]:
    """The class stays, as their superclass and for any value that comes later."""
    project = bench.project
    lines, steps = field_of(bench, typed_class, typed)
    owner, place = lines.name, f"{lines.name} {as_typed(steps)}"
    with bench.profile() as profile:
        root = profile.roots.get(owner)
        found = place_at(root, steps) if root and pointers.ANY not in steps else None
    values = sorted({text_of(value) for value in (found.sample if found else ()) if value != ""})
    values += ["false", "true"] * bool(found and found.types["boolean"])
    if not values[1:] or len(values) > _MOST_SUBCLASSES:
        many = f"more than {_MOST_SUBCLASSES}" if values[1:] else "fewer than two"
        raise refusal(f"{place} has {many} different single values", "Name one such as a type.")
    if root and 5 < len(values) >= root.types["object"]:
        raise refusal(f"each {owner} has its own {as_typed(steps)}", "Name one such as a type.")
    taken = {name.casefold() for name in (*project.classes, *other_classes(project), GENERIC)}
    names = {value: _subclass(value, steps[-1], owner, taken) for value in values}
    step = {"class": owner, "from": pointers.spell(steps), "to": names}
    project.config.add_items(RECLASS, [step])
    with bench.profile() as profile:
        roots = {name: root for name, root in profile.roots.items() if name in names.values()}
        project.draft_anew(roots)
    for name in roots:
        _inherit(project, name, lines)
    heirs = [*roots, *[owner] * (owner in profile.roots)]
    LinkRules(project.config).replace_class(owner, heirs)
    project.guesses.answer("split", owner)
    sizes = [f"{name} ({bench.trial()['classes'][name]:,})" for name in heirs]
    return [
        f"{owner} is split into {few(sizes, 12)}. IRIs that had its name have theirs.",
        *links_kept(bench, [owner]),
    ]


def _subclass(value: str, key: str, owner: str, taken: set[str]) -> str:
    word = pascal_case(" ".join(words(value.lower() if value[3:].isupper() else value)))
    if value in ("true", "false"):
        word = "Not" * (value == "false") + type_name(key) + owner
    name = word if word[:1].isalpha() else f"{owner}{type_name(key)}{word}"
    while name.casefold() in taken:
        name += owner
    return name


def _inherit(project: Project, name: str, above: ClassLines) -> None:
    project.start_refinement(name, above.document.content)
    lines = ClassLines(project, name)
    for line in lines.lines():
        # A field that is dropped must stay out when a later record has it.
        if line.operation != "drop" and not lines.has(line.steps):
            lines.take(line.steps, line.operation)
    for steps in lines.label:
        if not lines.has(steps):
            lines.remove_label()
    also = {"predicate": "rdf:type", "iri": f"vocab:{escape_name(above.name)}"}
    lines.document.add_items(["add"], [also])
    project.guesses.reasons[name] = dict(project.guesses.reasons.get(above.name, {}))
    if graph := project.config.get("graphs", above.name):
        project.config.put(("graphs", name), graph)
