"""Short names for IRIs."""

from collections.abc import Mapping
from urllib.parse import unquote

from squashage.rdf.namespaces import SQUASHAGE, WELL_KNOWN

_DEFAULT_INSTANCES = "https://squashage.dev/instance/"


class Names:
    """What the page calls classes, properties and nodes, given a graph's prefixes."""

    def __init__(self, prefixes: Mapping[str, str], instance_base: str | None) -> None:
        self.instance_bases = [_DEFAULT_INSTANCES]
        """IRIs under these were made up by a run, so no web page is to be expected there."""
        if instance_base is not None:
            self.instance_bases.insert(0, instance_base)
        self._prefixes = sorted(prefixes.items(), key=lambda item: -len(item[1]))
        self._terms: dict[str, str] = {}

    def _split(self, iri: str) -> tuple[str, str]:
        for label, namespace in self._prefixes:
            if namespace and iri.startswith(namespace) and iri != namespace:
                return label, iri[len(namespace) :]
        return "", iri

    def of_term(self, iri: str) -> str:
        """A class or property: the dump's own are bare, and well-known ones keep their prefix."""
        if iri not in self._terms:
            label, local = self._split(iri.removeprefix(SQUASHAGE))
            if not label:
                local = local[max(map(local.rfind, "#/")) + 1 :] or local
            self._terms[iri] = (f"{label}:" if label in WELL_KNOWN else "") + unquote(local)
        return self._terms[iri]

    def of_node(self, iri: str) -> str:
        """The end of an IRI. It stands in for a missing label, and tells like ones apart."""
        label, local = self._split(iri)
        return unquote(local if label else "/".join(iri.rstrip("/").split("/")[-2:]))
