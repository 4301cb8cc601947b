"""Reading RDF files back: graphs to query, validate or draw, and users' shapes and ontologies."""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import IO, Any

from pyoxigraph import Quad, RdfFormat, serialize

from squashage.errors import InputError, SquashageError, reason, without_secrets
from squashage.graphs import reports
from squashage.graphs.json_ld_pieces import parse_in_pieces
from squashage.graphs.long_terms import is_too_long, parse_whole
from squashage.rdf.iris import is_iri
from squashage.rdf.namespaces import ALSO_KNOWN, RESERVED_LABELS, WELL_KNOWN, instance_label
from squashage.rdf.syntaxes import EXTENSIONS, GraphName
from squashage.storage.addresses import is_pipe, is_url
from squashage.storage.compression import decompressed, is_damage
from squashage.storage.locations import json_object, open_file, store_errors

_QUADS_LOOKED_AT = 1000
_JSON_LD_KEYWORD = re.compile(rb'"@(?:context|graph|id|type)"')


def with_buckets(graph: str) -> tuple[str, list[str]]:
    """The name that a run's other files go by, and the files that `graph` stands for.

    A folder stands for its buckets. A bucket's report, prefixes and shapes are its run's.
    """
    is_folder = os.path.isdir(graph)
    folder = os.path.join(graph, "") if is_folder else GraphName.of(graph).folder
    if not is_folder and reports.report_of(run := reports.behind_a_link(graph)):
        return run, [graph]
    for report in sorted(glob.glob(glob.escape(folder) + "*.report.json")):
        listed = json_object(report).get("buckets")
        files = [folder + bucket["path"] for bucket in listed] if isinstance(listed, list) else []
        if graph in files or (is_folder and files):
            run = report.removesuffix(".report.json") + GraphName.of(files[0]).extension
            return run, files if is_folder else [graph]
    return graph, [graph]


def prefixes_of(graph: str) -> dict[str, str]:
    """The prefixes of the run that wrote a graph, or else the well-known ones."""
    run = with_buckets(graph)[0]
    start, report = reports.find_report(run)
    found = json_object(start + reports.PREFIXES_ENDING)
    own = {label: iri for label, iri in found.items() if isinstance(iri, str)}
    is_anothers = run == graph and reports.listed_in(report) and not reports.tells_of(report, graph)
    if is_anothers and not _is_written_with(own, graph):
        own = {}
    return WELL_KNOWN | ALSO_KNOWN | own


def _is_written_with(prefixes: dict[str, str], graph: str) -> bool:
    vocabulary = prefixes.get("vocab")
    quads = islice(read_quads(graph), _QUADS_LOOKED_AT)
    return vocabulary is not None and any(q.predicate.value.startswith(vocabulary) for q in quads)


def instance_base_of(graph: str) -> str | None:
    """What the IRIs that the graph's run made up begin with, if its files say."""
    run = with_buckets(graph)[0]
    prefixes = prefixes_of(graph)
    if "vocab" not in prefixes:
        return None
    if isinstance(name := reports.report_of(run).get("name"), str):
        return prefixes.get(instance_label(name))
    # With no report to name the run, its label is the one that no other run has.
    others = prefixes.keys() - {*WELL_KNOWN, *ALSO_KNOWN, *RESERVED_LABELS}
    label = others.pop() if len(others) == 1 else instance_label(GraphName.of(run).stem)
    return prefixes.get(label)


def _syntax_of(location: str, format_name: str | None) -> RdfFormat:
    name = GraphName.of(location)
    # `--format` can put any format under any ending, and the report remembers which.
    stem = name.stem.removesuffix(".ontology").removesuffix(".prov")
    reported = reports.report_of("".join(name._replace(stem=stem)))
    if location.removeprefix(name.folder) in reports.listed_in(reported):
        format_name = format_name or str(reported.get("format"))
    extension = EXTENSIONS.get(format_name or name.format or "", name.extension)
    if extension.lower() == ".json" and not is_pipe(location):
        _refuse_plain_json(location)
    return RdfFormat.from_extension(extension[1:] or "ttl") or RdfFormat.TURTLE


def _refuse_plain_json(location: str) -> None:
    """A dump or a report is valid JSON-LD, and would be taken for a graph with nothing in it."""
    with (
        open_file(location) as file,
        decompressed(file, GraphName.of(location).compression) as plain,
    ):
        end_of_last = b""
        while block := plain.read(1 << 20):
            if _JSON_LD_KEYWORD.search(end_of_last + block):
                return
            end_of_last = block[-16:]
    fix = "Name a graph, such as 'squashage build' makes of a dump."
    raise InputError("RDF_INVALID", "it is plain JSON, and not JSON-LD", location, fix)


@contextmanager
def opened(location: str, format_name: str | None = None) -> Iterator[tuple[IO[bytes], RdfFormat]]:
    """An RDF file's plain bytes and syntax. Faults in reading it become our errors."""
    try:
        with (
            store_errors(location, InputError),
            open_file(location) as file,
            decompressed(file, GraphName.of(location).compression) as plain,
        ):
            yield plain, _syntax_of(location, format_name)
    except SquashageError:
        raise
    except SyntaxError as error:
        fix = "Check that the file's ending names its format."
        raise InputError("RDF_INVALID", str(error.msg), location, fix) from None
    except MemoryError as error:
        if not is_too_long(error):
            raise
        cause = "a name, a comment or a string of several lines is longer than 16 MiB"
        fix = "Write the graph as N-Quads, where a string or an IRI may have any length."
        raise InputError("RDF_TERM_TOO_LONG", cause, location, fix) from None
    except (OSError, EOFError) as error:
        cause = reason(error) if isinstance(error, OSError) else "the file is cut off"
        raise InputError("RDF_UNREADABLE", cause, location, "Check the path.") from None
    except Exception as error:
        if not is_damage(error):
            raise
        fix = "Check that the file is whole and is what its ending says."
        raise InputError("RDF_UNREADABLE", f"cannot be unpacked: {error}", location, fix) from None


def address_of(location: str) -> str | None:
    """What a file's relative IRIs are relative to."""
    address = without_secrets(location) if is_url(location) else Path(location).absolute().as_uri()
    return address if is_iri(address) else None


def quads_in(file: IO[bytes], syntax: RdfFormat, base: str | None) -> Iterator[Quad]:
    if syntax == RdfFormat.JSON_LD:
        return parse_in_pieces(file, base)
    return parse_whole(file, syntax, base)


def read_quads(location: str, format_name: str | None = None) -> Iterator[Quad]:
    with opened(location, format_name) as (file, syntax):
        yield from quads_in(file, syntax, address_of(location))


def as_triples(location: str, format_name: str | None = None) -> bytes:
    """The union of a file's graphs, as N-Triples."""
    triples = (quad.triple for quad in read_quads(location, format_name))
    return serialize(triples, format=RdfFormat.N_TRIPLES) or b""


def digest_of(location: str) -> str:
    """The SHA-256 of a graph's file. What is no graph is refused."""
    file: Any
    with opened(location), open_file(location) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
