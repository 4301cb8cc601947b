"""The functions of the library: `build`, `describe` and `query`."""

import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from squashage.config.section import as_list
from squashage.config.settings import Settings, find_config, is_a_config
from squashage.dag.observer import Observer
from squashage.errors import ConfigError, InputError, QueryWarning
from squashage.execution import Report
from squashage.flows.request import Request, base_path
from squashage.graphs.descriptions import Description, description_in, description_of, is_a_graph
from squashage.model import pointers
from squashage.passes.workspace import Resources
from squashage.run import Location, Run, as_path, checked, override, surveyed_run
from squashage.sources.files import STANDARD_INPUT
from squashage.sources.from_python.frames import is_frame, rows_of
from squashage.sources.from_python.python_records import encoded
from squashage.storage.addresses import local_path
from squashage.trial import trial_report


class _Dump(NamedTuple):
    """What was passed as `source`: files, or else records in memory."""

    paths: list[str]
    records: Iterable[Any] | None = None
    tables: Sequence[str] = ()
    """Where the records lie, if that is known."""


def build(
    source: Location | Iterable[Location] | Iterable[Mapping[str, Any]] | Any = None,
    out: Location | None = None,
    *,
    config: Location | Mapping[str, Any] | None = None,
    format: str | None = None,
    name: str | None = None,
    base: str | None = None,
    records: str | Sequence[str] = (),
    class_from: str | None = None,
    id_from: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plugins: Iterable[Any] = (),
    observer: Observer | None = None,
    dry_run: bool = False,
    strict: bool = False,
) -> Report:
    """Builds the graph of a dump, by a survey or by `config`. Returns the report.

    `source` is a path, a glob or a URL, a list of those, an iterable of dicts, a frame, or a dict
    of frames. With `config` it may be left out.
    """
    dump = _Dump([]) if source is None and config is not None else _dump_of(source)
    resources = Resources(workers, cluster, records=dump.records)
    guesses = {
        "name": checked(name, str | None, "name"),
        "base": checked(base, str | None, "base"),
        "records": as_list(checked(records, str | list[str], "records")),
        "class_from": checked(class_from, str | None, "class_from"),
        "id_from": checked(id_from, str | None, "id_from"),
        "encoding": checked(encoding, str | None, "encoding"),
        "separator": checked(separator, str | None, "separator"),
        "header_line": checked(header_line, int | None, "header_line"),
    }
    if config is None:
        guesses["records"] = guesses["records"] or dump.tables
        request = Request(dump.paths, None if out is None else as_path(out, "out"), **guesses)
        run = surveyed_run(
            request, resources, format, dry_run=dry_run, plugins=plugins, observer=observer
        )
    else:
        for keyword in (key for key, value in guesses.items() if value or value == 0):
            cause, fix = "it replaces a guess, and a config is not guessed", "Say it in the config."
            raise ConfigError("USAGE", cause, f"the argument {keyword!r}", fix)
        settings = _settings(config, dump, out)
        override(settings, out, format, dry_run=dry_run)
        run = Run(settings, resources, observer=observer, plugins=plugins)
    run.is_strict = strict
    return run.execute().result()


def describe(
    source: Location | Iterable[Location] | Iterable[Mapping[str, Any]] | Any = None,
    *,
    config: Location | Mapping[str, Any] | None = None,
    workers: int | None = None,
    cluster: str | None = None,
    plugins: Iterable[Any] = (),
) -> Description:
    """The classes and doubts of a graph, a dump or a config, as `describe --json` prints them.

    With no arguments it takes the config in the working directory. It writes nothing.
    """
    if isinstance(source, str | os.PathLike) and config is None:
        path = local_path(as_path(source, "source"))
        if is_a_graph(path):
            return description_of(path)
        if is_a_config(path):
            source, config = None, path
    dump = _Dump([]) if source is None else _dump_of(source)
    if config is None and source is not None:
        asked: Request | Settings = Request(dump.paths, records=dump.tables)
    else:
        asked = _settings(find_config() if config is None else config, dump, "dump.nq")
    resources = Resources(workers, cluster, records=dump.records)
    return description_in(trial_report(asked, resources, plugins))


def _dump_of(source: Any) -> _Dump:
    if is_frame(source):
        return _Dump([STANDARD_INPUT], rows_of(source))
    if isinstance(source, str | os.PathLike):
        return _Dump([os.fspath(source)])
    if not isinstance(source, Iterable) or isinstance(source, bytes):
        fix = "Give a path, a URL, a frame or an iterable of dicts; or give config=."
        cause = f"a {type(source).__name__} is not a dump"
        raise InputError("INPUT_MISSING", cause, "the argument 'source'", fix)
    if isinstance(source, Mapping):
        return _dump_of_dict(source)
    if isinstance(source, list | tuple | set | frozenset) and source:
        if all(isinstance(item, str | os.PathLike) for item in source):
            paths = list(map(os.fspath, source))
            return _Dump(paths if isinstance(source, Sequence) else sorted(paths))
        if all(map(is_frame, source)):
            return _Dump([STANDARD_INPUT], chain.from_iterable(map(rows_of, source)))
        return _Dump([STANDARD_INPUT], source)
    items = iter(source)
    first = list(islice(items, 1))
    if first and isinstance(first[0], os.PathLike):
        # Such as `Path.glob` gives, in an order that differs between systems.
        return _dump_of(sorted(chain(first, items), key=str))
    return _Dump([STANDARD_INPUT], chain(first, items))


def _dump_of_dict(source: Mapping[Any, Any]) -> _Dump:
    """With a frame among its members it is a dict of tables. Any other is surveyed as a file is."""
    if not any(map(_is_table, source.values())):
        return _Dump([STANDARD_INPUT], [source])
    if len(set(map(str, source))) < len(source):
        cause, fix = "two of its keys have the same text", "Rename one of them."
        raise InputError("FRAME_INVALID", cause, "the argument 'source'", fix)
    document, tables = {}, []
    for key, member in source.items():
        if _is_table(member) or _is_list_of_records(member):
            rows = rows_of(member) if is_frame(member) else member
            # One at a time, so that a row which has no JSON is quarantined alone.
            member = [msgspec.Raw(encoded(row)) for row in rows]
            tables.append(pointers.spell([str(key), pointers.ANY]))
        document[str(key)] = member
    return _Dump([STANDARD_INPUT], [document], tables)


def _is_table(value: object) -> bool:
    """In a dict, a series is a column or a field."""
    return is_frame(value) and getattr(value, "ndim", 2) == 2


def _is_list_of_records(value: object) -> bool:
    return isinstance(value, list | tuple) and any(isinstance(item, Mapping) for item in value)


def _settings(config: Location | Mapping[str, Any], dump: _Dump, out: Location | None) -> Settings:
    """A dump replaces the config's own. A dict may leave out what the arguments say."""
    paths = base_path(list(map(local_path, dump.paths))) if dump.paths else None
    if isinstance(config, Mapping):
        config = _with_default(config, "input", "basePath", paths)
        settings = Settings.load(_with_default(config, "output", "path", out))
    else:
        settings = Settings.load(Path(local_path(as_path(config, "config"))))
    given = settings.config.input
    given.base_path = paths or given.base_path
    if dump.tables and given.records is None:
        given.records = list(dump.tables)
    return settings


def _with_default(
    config: Mapping[str, Any], section: str, key: str, value: object
) -> Mapping[str, Any]:
    given = config.get(section, {})
    if value is None or not isinstance(given, Mapping):
        return config
    return {**config, section: {key: value, **given}}


def query(
    graph: Location, sparql: str, *, store: Location | None = None
) -> list[dict[str, Any]] | bool:
    """Runs SPARQL over a graph: a dict of Python values for each row, or a bool for an ASK.

    `store` is a folder in which the graph stays loaded for later queries.
    """
    folder = None if store is None else local_path(as_path(store, "store"))
    # A build need not wait for these imports.
    from squashage.querying.process import ask
    from squashage.querying.results import PYTHON

    text = checked(sparql, str, "sparql")
    answer = ask(local_path(as_path(graph, "graph")), text, PYTHON, folder)
    for remark in answer.remarks:
        warnings.warn(str(remark), QueryWarning, stacklevel=2)
    rows: list[dict[str, Any]] | bool = answer.content
    return rows
