"""`squashage edit`, and its verbs."""

from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import Any

import click

from squashage.cli import options
from squashage.cli.failures import DONE, debug_flag
from squashage.cli.runs import resources_for
from squashage.cli.terminal import tell
from squashage.config.settings import find_config
from squashage.editing.edits import classes, fields, links, names, records
from squashage.editing.edits.applying import Edit, Outcome, apply
from squashage.editing.edits.families import family_of, for_each_class
from squashage.errors import ConfigError

_CLASS = click.argument("name", metavar="CLASS")
_FIELD = click.argument("field", metavar="/FIELD")
_FIELDS = click.argument("typed", metavar="/FIELD...", nargs=-1)


@click.group()
def edit() -> None:
    """Each edit is tried on the dump first. If it fails, nothing changes. A field is a pointer,
    as 'squashage describe' shows it.

    \b
      squashage edit rename Customer Client
      squashage edit link Order /buyer Client
      squashage build
    """


def config_to_edit(config: str | None) -> Path:
    try:
        return Path(config) if config else find_config()
    except ConfigError as error:
        fix = "Save the guesses as one first: squashage init DUMP"
        raise ConfigError(error.code, error.cause, fix=fix) from None


def make_edit(change: Edit, **flags: Any) -> Outcome:
    config = config_to_edit(flags["config"])
    with resources_for(flags["workers"], flags["cluster"], flags["quiet"]) as resources:
        return apply(change, config, resources, flags["plugins"])


def edit_of(words: list[str]) -> Edit:
    """From the words that follow `squashage edit`."""
    command = edit.commands.get("".join(words[:1]))
    if command is None:
        raise ConfigError("USAGE", f"{' '.join(words)!r} is no edit")
    given = command.make_context(command.name, words[1:]).params
    return _EDITS[words[0]](**{key: given[key] for key in given if key not in _FLAGS})


_FLAGS = ("config", "workers", "cluster", "plugins", "quiet")
_EDITS: dict[str, Callable[..., Edit]] = {}


def _verb(word: str) -> Callable[[Callable[..., Edit]], click.Command]:
    """Makes a command of a function from its arguments to an edit."""

    def register(to_edit: Callable[..., Edit]) -> click.Command:
        @wraps(to_edit)
        def run(**given: Any) -> int:
            flags = {key: given.pop(key) for key in _FLAGS}
            said = make_edit(to_edit(**given), **flags).said
            if not flags["quiet"]:
                tell(*said, "To write the graph: squashage build")
            return DONE

        _EDITS[word] = to_edit
        command = edit.command(word)(run)
        for add_flags in (options.config, options.resources, debug_flag):
            add_flags(command)
        return command

    return register


def _in_each(
    name: str, typed: Sequence[str], verb: Callable[..., list[str]], *more: Any, **options: bool
) -> Edit:
    """The verb takes the class, and then `more`."""
    return lambda bench: for_each_class(
        bench, name, typed, lambda one: verb(bench, one, *more), **options
    )


def _one_or_none(typed: tuple[str, ...], is_none: bool) -> tuple[str, ...]:
    if bool(typed) == is_none:
        raise ConfigError("USAGE", "it takes either fields or --none", fix="Give one of the two.")
    return typed


@_verb("rename")
@_CLASS
@click.argument("words", metavar="[/FIELD] NEW", nargs=-1, required=True)
def _rename(name: str, words: tuple[str, ...]) -> Edit:
    """Rename a class everywhere, or one of its fields."""
    if words[2:]:
        raise ConfigError(
            "USAGE", "it takes one new name", fix="Put quotes around one with spaces."
        )
    if words[1:]:
        return _in_each(name, words[:1], fields.rename_field, *words)
    return lambda bench: classes.rename_class(bench, name, words[0])


@_verb("id")
@_CLASS
@_FIELDS
@click.option("--none", "is_none", is_flag=True, help="Name each record by its content.")
@click.option(
    "--same",
    type=click.Choice(["merge", "latest"]),
    help="Records that share an identity are one: with all their values, or the last one's.",
)
@click.option(
    "--within", type=click.Choice(["parent", "file"]), help="The values start again in each."
)
def _id(
    name: str, typed: tuple[str, ...], is_none: bool, same: str | None, within: str | None
) -> Edit:
    """Make the records' IRIs from these fields."""
    return _in_each(name, _one_or_none(typed, is_none), names.set_identity, typed, same, within)


@_verb("label")
@_CLASS
@_FIELDS
@click.option("--none", "is_none", is_flag=True, help="Give the records no label.")
def _label(name: str, typed: tuple[str, ...], is_none: bool) -> Edit:
    """Call the records by these fields."""
    return _in_each(name, _one_or_none(typed, is_none), names.set_label, typed)


@_verb("link")
@_CLASS
@_FIELD
@click.argument("target", metavar="TARGET[,TARGET...]")
@click.option("--by", metavar="/FIELD", help="The target's field that has the values.")
def _link(name: str, field: str, target: str, by: str | None) -> Edit:
    """Make a field a link to the records of a class."""
    return _in_each(name, [field], links.link, field, target, by)


@_verb("unlink")
@_CLASS
@_FIELD
def _unlink(name: str, field: str) -> Edit:
    """Make a link a plain value."""
    return _in_each(name, [field], links.unlink, field)


@_verb("type")
@_CLASS
@_FIELD
@click.argument("datatype")
@click.option("--from", "way", metavar="WAY", help="How it is written: day-month-year, epoch-s.")
def _type(name: str, field: str, datatype: str, way: str | None) -> Edit:
    """Give a field a datatype.

    It is text, integer, decimal, date, dateTime, IRI, or another of XSD.
    """
    return _in_each(name, [field], fields.set_datatype, field, datatype, way)


@_verb("drop")
@_CLASS
@_FIELD
@click.option("--undo", is_flag=True, help="Put it back.")
def _drop(name: str, field: str, undo: bool) -> Edit:
    """Leave a field out of the graph."""
    return _in_each(name, [field], fields.undrop if undo else fields.drop, field, with_empty=True)


@_verb("class")
@_CLASS
@_FIELD
@click.argument("new", metavar="NAME")
def _class(name: str, field: str, new: str) -> Edit:
    """Make the objects in a field records, of the class NAME."""
    return lambda bench: records.make_class(bench, family_of(bench, name)[0], field, new)


@_verb("embed")
@_CLASS
def _embed(name: str) -> Edit:
    """Make records plain parts of those that hold them."""
    return lambda bench: records.embed(bench, name)


@_verb("merge")
@_CLASS
@click.argument("others", metavar="CLASS...", nargs=-1, required=True)
def _merge(name: str, others: tuple[str, ...]) -> Edit:
    """Make classes one, under the first name."""
    return lambda bench: classes.merge(bench, name, others)


@_verb("split")
@_CLASS
@_FIELD
def _split(name: str, field: str) -> Edit:
    """Make a subclass for each value of a field."""
    return _in_each(name, [field], classes.split, field)


@_verb("records")
@click.argument("pointer")
@click.option(
    "--as", "new", metavar="CLASS", help="The class of its records, if it is read or not."
)
def _records(pointer: str, new: str | None) -> Edit:
    """Read the table at this pointer, as in '/items/*'."""
    if new is not None:
        return lambda bench: records.class_table(bench, pointer, new)
    return lambda bench: records.read_table(bench, pointer)
