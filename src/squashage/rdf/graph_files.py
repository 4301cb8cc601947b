"""Reading RDF files back: graphs to query, validate or draw, and users' shapes and ontologies."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TYPE_CHECKING

from squashage.errors import InputError, SquashageError, reason
from squashage.rdf.iris import is_iri
from squashage.rdf.namespaces import WELL_KNOWN
from squashage.rdf.syntaxes import EXTENSIONS, GraphName
from squashage.records.compression import decompressed
from squashage.records.storage import is_url, open_file, store_errors

if TYPE_CHECKING:
    from pyoxigraph import Quad, RdfFormat


def _report_beside(name: GraphName) -> str:
    return f"{name.folder}{name.stem}.report.json"


def _json_object(location: str) -> dict[str, object]:
    """A file that may or may not stand beside a graph."""
    try:
        with open_file(location) as file:
            found = json.load(file)
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}


def report_of(graph: str) -> dict[str, object]:
    return _json_object(_report_beside(GraphName.of(graph)))


def prefixes_of(graph: str) -> dict[str, str]:
    """The prefixes of the run that wrote a graph, or else the well-known ones."""
    name = GraphName.of(graph)
    found = _json_object(f"{name.folder}{name.stem}.prefixes.json")
    return WELL_KNOWN | {label: iri for label, iri in found.items() if isinstance(iri, str)}


def _syntax_of(location: str, format_name: str | None) -> "RdfFormat":
    from pyoxigraph import RdfFormat

    name = GraphName.of(location)
    # `--format` can put any format under any ending, and the report remembers which.
    stem = name.stem.removesuffix(".ontology").removesuffix(".prov")
    reported = _json_object(_report_beside(name._replace(stem=stem)))
    files = reported.get("files")
    if isinstance(files, list) and location.removeprefix(name.folder) in files:
        format_name = format_name or str(reported.get("format"))
    extension = EXTENSIONS.get(format_name or name.format or "", name.extension)
    return RdfFormat.from_extension(extension[1:] or "ttl") or RdfFormat.TURTLE


@contextmanager
def opened(
    location: str, format_name: str | None = None
) -> Iterator[tuple[IO[bytes], "RdfFormat"]]:
    """An RDF file's plain bytes and syntax. Faults in reading it become our errors."""
    try:
        with (
            store_errors(location, InputError),
            open_file(location, in_one_go=True) as file,
            decompressed(file, GraphName.of(location).compression) as plain,
        ):
            yield plain, _syntax_of(location, format_name)
    except SquashageError:
        raise
    except SyntaxError as error:
        fix = "Check that the file's ending names its format."
        raise InputError("RDF_INVALID", str(error.msg), location, fix) from None
    except (OSError, EOFError) as error:
        cause = reason(error) if isinstance(error, OSError) else "the file is cut off"
        raise InputError("RDF_UNREADABLE", cause, location, "Check the path.") from None


def address_of(location: str) -> str | None:
    """What a file's relative IRIs are relative to."""
    address = location if is_url(location) else Path(location).absolute().as_uri()
    return address if is_iri(address) else None


def read_quads(location: str, format_name: str | None = None) -> Iterator["Quad"]:
    from pyoxigraph import parse

    with opened(location, format_name) as (file, syntax):
        yield from parse(file, syntax, base_iri=address_of(location))


def as_triples(location: str, format_name: str | None = None) -> bytes:
    """The union of a file's graphs, as N-Triples."""
    from pyoxigraph import RdfFormat, serialize

    triples = (quad.triple for quad in read_quads(location, format_name))
    return serialize(triples, format=RdfFormat.N_TRIPLES) or b""
