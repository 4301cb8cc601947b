"""The IRIs of classes, predicates and terms."""

from typing import NamedTuple
from urllib.parse import unquote

from squashage.config.settings import Settings
from squashage.model.record import GENERIC
from squashage.rdf.iris import escape_name, is_iri, without_dot_segments
from squashage.rdf.namespaces import ALSO_KNOWN, CORE, expand, local_name
from squashage.schemas.catalogue import Catalogue, ClassSchema


class TermClass(NamedTuple):
    """A class that a refinement names."""

    name: str
    iri: str
    term_prefix: str


class Vocabulary:
    """Names a run's classes and predicates."""

    def __init__(self, settings: Settings, catalogue: Catalogue) -> None:
        self.base = settings.vocabulary
        self.instances = settings.instances
        self._prefixes = settings.prefixes
        self._class_map = settings.class_map
        self._schemas = catalogue.classes
        self._own_classes = {schema.iri for schema in catalogue.classes.values()}

    def expand(self, name: str) -> str:
        return expand(name, self._prefixes)

    def is_an_iri(self, name: str) -> bool:
        """Whether a name that may also be a key is a CURIE of a known prefix, or an address."""
        label, colon, rest = name.partition(":")
        is_curie = label in self._prefixes or label in ALSO_KNOWN
        return bool(colon) and (is_curie or (rest.startswith("//") and is_iri(name)))

    def is_foreign(self, iri: str) -> bool:
        """Whether a term is another vocabulary's. A hand-written schema's class is the user's."""
        return not iri.startswith((self.base, CORE)) and iri not in self._own_classes

    def predicate(self, key: str) -> str:
        return without_dot_segments(self.base + escape_name(key))

    def named_predicate(self, name: str) -> str:
        """A name with a colon is a CURIE or an IRI; any other is a key."""
        return self.expand(name) if ":" in name else self.predicate(name)

    def edge_and_order(self, edge: str) -> tuple[str, str]:
        """The predicates from a parent to a record inside it, and to the order of those."""
        own = self.predicate(edge)
        return self.expand(edge) if self.is_an_iri(edge) else own, f"{own}:seq"

    def is_known(self, name: str) -> bool:
        """Without a class map or schemas, every class is."""
        listed = name in self._class_map or name in self._schemas
        return listed or name == GENERIC or not (self._class_map or self._schemas)

    def class_iri(self, name: str) -> str:
        schema = self._schemas.get(name)
        return self._class_map.get(name) or (schema and schema.iri) or self.predicate(name)

    def record_type(self, name: str) -> str:
        return self.class_iri(name if self.is_known(name) else GENERIC)

    def described_iri(self, described: ClassSchema) -> str:
        return described.iri or "" if described.is_core else self.class_iri(described.name)

    def names_by_iri(self) -> dict[str, str]:
        return {self.class_iri(name): name for name in (*self._schemas, *self._class_map)}

    def term_class(self, name: str) -> TermClass:
        iri = self.expand(name) if ":" in name else self.class_iri(name)
        name = unquote(local_name(iri)) if ":" in name else name
        return TermClass(name, iri, f"{self.base}{escape_name(name)}-")
