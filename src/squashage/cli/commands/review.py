"""`squashage review`."""

import sys
from typing import Any

import click

from squashage.cli import options
from squashage.cli.commands.edit import config_to_edit, edit_of, make_edit
from squashage.cli.descriptions import question_rows
from squashage.cli.failures import DONE
from squashage.cli.runs import described
from squashage.cli.summaries import row
from squashage.cli.terminal import tell
from squashage.config.settings import Settings
from squashage.editing.project import Project
from squashage.errors import ConfigError
from squashage.text.names import count

_ANSWERS = ("yes", "no", "leave it", "skip", "quit")


@click.command()
@options.config
@options.resources
def review(**flags: Any) -> int:
    """An answer that keeps things as they are is remembered, and the doubt is not raised again.
    One that you skip comes back next time.
    """
    config = config_to_edit(flags["config"])
    doubts, asked, edits = described((), **flags)["doubts"], list[list[str]](), 0
    while waiting := [doubt for doubt in doubts if doubt["command"] not in asked]:
        doubt = waiting[0]
        tell("", *question_rows(f"{len(asked) + 1} of {len(asked) + len(waiting)}", doubt))
        answer = _answer()
        if answer == "quit":
            break
        asked.append(doubt["command"])
        if answer in (doubt["now"], "leave it"):
            project = Project(Settings.load(config), config.resolve())
            project.guesses.leave(doubt["command"])
            project.save()
        elif answer != "skip":
            try:
                said, description = make_edit(edit_of(doubt["command"][1:]), **flags)
            except ConfigError as error:
                tell(*row("", f"Nothing was changed: {error} [{error.code}]"))
                continue
            tell(*(line for sentence in said for line in row("", sentence)))
            doubts, edits = description["doubts"], edits + 1
    done = f"{count(edits, 'edit')} made. To write the graph: squashage build"
    tell("", done if edits else "No edit was made." if doubts else "No doubts.")
    return DONE


def _answer() -> str:
    """The end of the input is a `quit`."""
    while True:
        print(
            f"{'':12}[y]es, [n]o, [l]eave it, [s]kip or [q]uit? ",
            end="",
            file=sys.stderr,
            flush=True,
        )
        line = sys.stdin.readline()
        typed = line.strip().lower() if line else "q"
        if not sys.stdin.isatty():
            tell(typed)
        if answer := next((one for one in _ANSWERS if typed and one.startswith(typed)), None):
            return answer
