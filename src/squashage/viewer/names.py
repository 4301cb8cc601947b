"""Short names for IRIs."""

from collections.abc import Mapping
from urllib.parse import unquote

from squashage.rdf.namespaces import SQUASHAGE, WELL_KNOWN


class Names:
    def __init__(self, prefixes: Mapping[str, str]) -> None:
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
        """What stands in for a missing label."""
        label, local = self._split(iri)
        return unquote(local if label else "/".join(iri.rstrip("/").split("/")[-2:]))
