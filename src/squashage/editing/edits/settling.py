"""After objects have become records, or ceased to be: the guesses that this calls for."""

from collections.abc import Collection, Mapping, Sequence

from squashage.editing.additions import Additions
from squashage.editing.class_lines import ClassLines, Line, lies_in
from squashage.editing.class_names import forget
from squashage.editing.earlier import Earlier
from squashage.editing.edits.fields import drop_field
from squashage.editing.link_rules import LinkRules
from squashage.editing.new_classes import NewClasses
from squashage.editing.new_links import add_links
from squashage.editing.workbench import Workbench
from squashage.survey.layouts.tables import Table
from squashage.survey.links.candidate import Candidate
from squashage.survey.links.choice import Links, choose_links
from squashage.survey.profile.profile import Profile


def settle(
    bench: Workbench,
    earlier: Earlier,
    changed: Collection[str],
    carried: Mapping[str, list[Line]],
    tables: Sequence[Table] = (),
) -> None:
    """`changed` are the classes that may be new, gone or of another shape.

    `carried` is what refinements said of their fields while those were another class's.
    """
    project, told = bench.project, Additions()
    with bench.profile(tables) as profile:
        for name in sorted({*changed} & project.classes.keys() - profile.roots.keys()):
            forget(project, name)
        present = profile.roots.keys() & changed
        new = present - earlier.classes
        for name in new:
            _hide_dropped(profile, name, carried.get(name, []))
        links = choose_links(profile) if new else Links([], [])
        classes = NewClasses(project, profile, links.made, told)
        classes.add(new, present & project.classes.keys())
        for name in sorted(present & carried.keys() & project.classes.keys()):
            lines = ClassLines(project, name)
            for line in carried[name]:
                if line.operation == "drop":
                    drop_field(project, lines, line.steps)
                elif lines.has(line.steps):
                    lines.put(line)
        classes.add_doubts(new)
        rules = LinkRules(project.config)

        def is_due(link: Candidate) -> bool:
            ends = {link.field.owner, *(key.owner for key in link.targets)}
            return bool(ends & new) and not rules.is_linked(link.field.owner, link.field.steps)

        due = Links(list(filter(is_due, links.made)), list(filter(is_due, links.offered)))
        add_links(project, earlier, profile, classes.identities, due, told)


def _hide_dropped(profile: Profile, name: str, lines: list[Line]) -> None:
    """So that it becomes no identity or label."""
    for operation, place, _ in lines:
        if operation == "drop":
            profile.keys[name] = [
                key
                for key in profile.keys[name]
                if not any(lies_in(steps, place) for steps in (key.steps, *key.within))
            ]
            profile.labels[name] = [
                label for label in profile.labels[name] if not lies_in(label.steps, place)
            ]
