"""Well-known namespaces, and CURIEs."""

import re
from collections.abc import Mapping

from squashage.errors import ConfigError
from squashage.rdf.iris import is_iri
from squashage.text.names import suggestion

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
SH = "http://www.w3.org/ns/shacl#"
PROV = "http://www.w3.org/ns/prov#"
SKOS = "http://www.w3.org/2004/02/skos/core#"
CORE = "https://noocodec.dev/squashage/core/"
DAG = "https://studnicky.dev/dagonizer/vocabulary#"
SQUASHAGE = "urn:squashage:"

WELL_KNOWN = {
    "rdf": RDF,
    "rdfs": RDFS,
    "owl": OWL,
    "xsd": XSD,
    "sh": SH,
    "prov": PROV,
    "skos": SKOS,
    "dct": "http://purl.org/dc/terms/",
    "core": CORE,
}
# Known in a CURIE, and declared in the graphs that use them.
ALSO_KNOWN = {
    "dcterms": WELL_KNOWN["dct"],
    "foaf": "http://xmlns.com/foaf/0.1/",
    "geo": "http://www.opengis.net/ont/geosparql#",
    "schema": "https://schema.org/",
}
RESERVED_LABELS = ("vocab", "dag", "sq", "urn")
_SCHEMES = {"urn", "mailto", "tag", "did"}
_PLAIN_LOCAL_NAME = re.compile(r"[A-Za-z_][A-Za-z0-9_-]*")


class Names:
    """Gives IRIs their CURIEs."""

    def __init__(self, prefixes: Mapping[str, str]) -> None:
        self._prefixes = sorted(prefixes.items(), key=lambda prefix: -len(prefix[1]))

    def shorten(self, iri: str) -> str | None:
        for label, base in self._prefixes:
            if iri.startswith(base) and _PLAIN_LOCAL_NAME.fullmatch(iri, len(base)):
                return f"{label}:{iri[len(base) :]}"
        return None


def instance_label(run_name: str) -> str:
    """The prefix of a run's records."""
    label = re.sub(r"[^a-z0-9-]+", "-", run_name.lower()).strip("-")
    is_usable = label[:1].isalpha() and label not in (*WELL_KNOWN, *RESERVED_LABELS)
    return label if is_usable else "id"


def expand(name: str, prefixes: Mapping[str, str], place: str = "") -> str:
    """The IRI that a CURIE or an IRI stands for."""
    known = {**ALSO_KNOWN, **prefixes}
    label, colon, local = name.partition(":")
    if colon and not local.startswith("//") and (label in known or label not in _SCHEMES):
        if label not in known:
            cause = f"{name!r} has the unknown prefix {label!r}"
            fix = f"Add it to ontology.prefixes, or use another. {suggestion(label, known)}"
            raise ConfigError("PREFIX_UNKNOWN", cause, place, fix)
        name = known[label] + local
    if not is_iri(name):
        fix = "Write a full IRI, or a CURIE such as 'dct:source'."
        raise ConfigError("IRI_INVALID", f"{name!r} is not an IRI", place, fix)
    return name


def expand_if_known(iri: str, prefixes: Mapping[str, str]) -> str:
    """Where an IRI is asked for, `schema:Person` is one too, and is never what is meant."""
    label = iri.partition(":")[0]
    return expand(iri, prefixes) if label in prefixes or label in ALSO_KNOWN else iri


def local_name(iri: str) -> str:
    return iri[max(map(iri.rfind, "#/:")) + 1 :]
