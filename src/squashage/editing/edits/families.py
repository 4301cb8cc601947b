"""An edit that names a superclass is one of all its subclasses."""

from collections.abc import Callable, Sequence

from squashage.editing.class_lines import ClassLines
from squashage.editing.class_names import other_classes
from squashage.editing.edits.effects import refusal
from squashage.editing.workbench import Workbench
from squashage.errors import ConfigError
from squashage.model.reachable import reachable


def family_of(bench: Workbench, typed: str, *, with_empty: bool = False) -> list[str]:
    """The class and those under it. One with no records has nothing to try an edit on."""
    project, others = bench.project, other_classes(bench.project)
    owners = {project.refinement(name): name for name in project.classes}

    def subclasses(name: str) -> list[str]:
        return [owners[doc] for doc, keys in others.get(name, ()) if keys[0] in ("add", "parents")]

    if typed not in project.classes and typed in others and not subclasses(typed):
        _refuse_an_entity(typed, owners[others[typed][0][0]], others[typed][0][1][1])
    name = typed if typed not in project.classes and typed in others else project.class_named(typed)
    family = [one for one in reachable([name], subclasses) if one in project.classes]
    if family == [name] or with_empty:
        return family
    return [one for one in family if one in bench.before["classes"]] or family


def _refuse_an_entity(name: str, owner: str, field: object) -> None:
    fix = (
        f"Name its fields as those of {owner}, inside {field}. Or make it a class of records: "
        f"squashage edit class {owner} {field} {name}"
    )
    raise refusal(f"{name} is no class of records, but of nodes inside them", fix)


def for_each_class(
    bench: Workbench,
    typed: str,
    fields: Sequence[str],
    edit: Callable[[str], list[str]],
    *,
    with_empty: bool = False,
) -> list[str]:
    """Of those that have the fields."""
    family = family_of(bench, typed, with_empty=with_empty)
    having = [name for name in family if _has_all(ClassLines(bench.project, name), fields)]
    return [said for name in having or family[:1] for said in edit(name)]


def _has_all(lines: ClassLines, fields: Sequence[str]) -> bool:
    try:
        return all(map(lines.field, fields))
    except ConfigError:
        return False
