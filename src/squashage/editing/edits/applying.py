"""One edit, from the stored files to the stored files."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from squashage.editing.edits.effects import check_quarantine, refusal
from squashage.editing.workbench import Workbench, workbench
from squashage.graphs.descriptions import Description, description_in
from squashage.passes.workspace import Resources
from squashage.sources.files import STANDARD_INPUT

Edit = Callable[[Workbench], list[str]]
"""It returns what to tell the user."""


class Outcome(NamedTuple):
    """What an edit did, and the graph that a build would now give."""

    said: list[str]
    description: Description


def apply(edit: Edit, config: Path, resources: Resources, plugins: Sequence[Any]) -> Outcome:
    """Nothing is written unless a build with the change has worked."""
    with workbench(config, resources, plugins) as bench:
        if not bench.project.classes:
            fix = "Run 'squashage bootstrap' to make some, or 'squashage init DUMP' elsewhere."
            raise refusal(f"{config} has no induced schemas to edit", fix)
        if bench.project.stored.config.input.base_path == STANDARD_INPUT:
            fix = "Save the dump as a file, and name that in input.basePath."
            raise refusal("an edit reads the dump more than once, and this one is a pipe", fix)
        said = edit(bench)
        check_quarantine(bench)
        report = bench.trial()
        bench.project.save()
    return Outcome(said, description_in(report))
