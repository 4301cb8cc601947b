"""Running the product as a user does, and reading what it wrote with other libraries."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pyoxigraph as ox
import rdflib
from click.testing import CliRunner

import squashage
from squashage.cli.main import cli

ROOT = Path(__file__).parent.parent
CATALOGUE = ROOT / "examples" / "catalogue"
V, I = "https://e.org/v/", "https://e.org/i/"  # noqa: E741
RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SH = "http://www.w3.org/ns/shacl#"
CORE = "https://noocodec.dev/squashage/core/"
THING = CORE + "Thing"
COMMAND = [sys.executable, "-m", "squashage"]
RDFLIB_FORMATS = {
    ".nq": "nquads",
    ".nt": "nt",
    ".ttl": "turtle",
    ".trig": "trig",
    ".jsonld": "json-ld",
}


def write(path, content):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read_json(path):
    return json.loads(Path(path).read_bytes())


def run(*arguments, status=0, stdin=None):
    """A command, in this process."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def spawn(*arguments, status=0, env=None, **options):
    """A command, in a process of its own."""
    command = [*COMMAND, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, env=os.environ | (env or {}), **options)
    assert done.returncode == status, done.stderr.decode()
    return done


def config(**sections):
    """A config with short IRIs that reads `in` and writes `out.nq`."""
    base = {
        "input": {"basePath": "in"},
        "output": {"path": "out.nq", "provenance": {"detail": "none"}},
        "ontology": {"baseIri": V, "instanceBase": I},
        "classification": {"discriminator": {"from": "/_type"}},
        "subjectIri": {"from": "/id"},
    }
    for key, section in sections.items():
        base[key] = base[key] | section if key in ("input", "output", "ontology") else section
    return base


def build(records=None, plugins=(), **sections):
    """Builds records under `config(...)`. Returns the graph, which has the report."""
    if records is not None:
        write("in/a.jsonl", records if isinstance(records, str | bytes) else lines(records))
    settings = config(**sections)
    report = squashage.Run.from_config(settings, plugins=plugins).execute().result()
    return Graph(settings["output"]["path"], report)


def surveyed(dump, name="dump.json", **options):
    report = squashage.build(write(name, dump), "out.nq", base="https://e.org/", **options)
    return Graph("out.nq", report, vocabulary="https://e.org/vocab/")


def quads_in(path):
    return list(ox.parse(path=str(path)))


def rdflib_graph(path):
    dataset = rdflib.Dataset()
    dataset.parse(str(path), format=RDFLIB_FORMATS[Path(path).suffix])
    union = rdflib.Graph()
    for subject, predicate, value, _ in dataset.quads():
        union.add((subject, predicate, value))
    return union


def conforms(path="out.nq"):
    """By pySHACL, to the shapes beside it."""
    import pyshacl

    path = Path(path)
    shapes = rdflib_graph(path.with_suffix(".ontology" + path.suffix))
    assert (None, rdflib.URIRef(SH + "targetClass"), None) in shapes
    return pyshacl.validate(rdflib_graph(path), shacl_graph=shapes)[0]


class Iri(str):
    def __eq__(self, other):
        return isinstance(other, Iri) and str(self) == str(other)

    __hash__ = str.__hash__


def plain(term):
    """An `Iri`, a plain string, (text, datatype's local name) or (text, `@` and its language)."""
    if not isinstance(term, ox.Literal):
        return Iri(term.value)
    if term.language:
        return term.value, f"@{term.language}"
    datatype = term.datatype.value
    return term.value if datatype == XSD + "string" else (term.value, datatype.partition("#")[2])


class Graph:
    def __init__(self, path, report=None, vocabulary=V):
        self.quads = quads_in(path)
        self.report = report
        self.vocabulary = vocabulary
        assert len(set(self.quads)) == len(self.quads), "a quad is repeated"
        self.nodes = {}
        for quad in self.quads:
            about = self.nodes.setdefault(quad.subject.value, {})
            about.setdefault(quad.predicate.value, []).append(plain(quad.object))

    def _iri(self, name):
        return name if name.startswith(("http", "urn:")) else self.vocabulary + name

    def values(self, subject, predicate):
        subject = str(subject) if subject.startswith(("http", "urn:")) else I + subject
        return self.nodes.get(subject, {}).get(self._iri(predicate), [])

    def all(self, predicate):
        return [v for about in self.nodes.values() for v in about.get(self._iri(predicate), [])]

    def subjects(self, predicate=RDF + "type", value=Iri(THING)):  # noqa: B008
        return [
            s for s, about in self.nodes.items() if value in about.get(self._iri(predicate), [])
        ]

    def types(self, subject):
        return set(map(str, self.values(subject, RDF + "type")))

    def warning(self, code):
        return next((found for found in self.report["warnings"] if found["code"] == code), None)


def quarantined(folder="quarantine"):
    found = [read_json(path) for path in Path(folder).rglob("*.json")]
    return sorted(found, key=lambda entry: (entry["source"]["path"], entry["source"]["index"]))


def files_in(folder):
    folder = Path(folder)
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


def many_records(count):
    """Enough bytes for several batches and a pool, with links, duplicates and collisions."""
    return [
        {
            "_type": "AB"[n % 2],
            "id": n if n % 997 else 1,
            "next": f"{'AB'[(n + 1) % 2]}/{n + 1}",
            "text": f"record {n} " * 40,
            "tags": [{"t": n % 7}, {"t": "x"}],
        }
        for n in [*range(count), 5, 6]
    ]


def counts(**given):
    """A report's `records`."""
    keys = ("read", "projected", "duplicates", "superseded", "quarantined", "filtered")
    return dict.fromkeys(keys, 0) | given
