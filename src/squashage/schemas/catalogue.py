"""The schemas of a run: which classes they describe, and each one's ancestors."""

import glob
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from urllib.parse import unquote

import msgspec

from squashage.config.model import SchemaFile
from squashage.config.settings import Settings
from squashage.errors import ConfigError
from squashage.model.reachable import reachable
from squashage.rdf.iris import is_iri
from squashage.rdf.namespaces import CORE, local_name
from squashage.schemas import keywords
from squashage.schemas.bundle import Bundle, Bundler, Source
from squashage.schemas.core import CORE_CLASSES, core_id, core_schemas
from squashage.schemas.keywords import Schema
from squashage.schemas.view import Views
from squashage.text.names import class_name, file_stem

FINAL_ENDING = ".schema.json"
EXTRACTED = ("primitives", "objects")
_CORE_BY_ID = {core_id(name): name for name in CORE_CLASSES}


class ClassSchema(msgspec.Struct, frozen=True):
    name: str
    document: str
    iri: str | None
    """A hand-written schema's `$id`, or a core class's IRI."""
    is_core: bool = False


class Catalogue(msgspec.Struct):
    bundle: Bundle
    classes: dict[str, ClassSchema]
    by_document: dict[str, ClassSchema]
    """The core classes too."""
    induced: set[str]
    warnings: list[str] = []
    """What the refinements ask for in vain."""

    @classmethod
    def of(cls, sources: Iterable[Source], extracted: Iterable[Source] = ()) -> "Catalogue":
        bundler = _bundler_with(extracted)
        catalogue = cls(bundler.bundle, {}, {}, set())
        for key, address in bundler.bundle.places.items():
            if name := _CORE_BY_ID.get(address):
                catalogue.by_document[key] = ClassSchema(name, key, CORE + name, is_core=True)
        for source in sources:
            key = bundler.add(source)
            if key not in catalogue.by_document:
                described = catalogue._add_class(source, key)
                bundler.by_file_name[file_stem(described.name) + FINAL_ENDING] = key
        _finish(bundler)
        catalogue._refuse_cycles()
        return catalogue

    @staticmethod
    def bundle_only(
        sources: Iterable[Source], extracted: Iterable[Source]
    ) -> tuple[Bundle, list[str]]:
        """The same loading, for schemas that need not each name a class of their own."""
        bundler = _bundler_with(extracted)
        documents = [bundler.add(source) for source in sources]
        return _finish(bundler), documents

    def _add_class(self, source: Source, key: str) -> ClassSchema:
        schema = source.schema
        own_id = str(schema.get("$id", ""))
        last = unquote(local_name(own_id.rstrip("#"))) or Path(source.place).name
        name = class_name(
            str(schema.get("title") or last.removesuffix(".json").removesuffix(".schema"))
        )
        if name in self.classes:
            other = self.bundle.places[self.classes[name].document]
            cause = f"the class {name!r} is also described by {other}"
            raise ConfigError("SCHEMA_DUPLICATE", cause, source.place, "Keep one of the two.")
        if keywords.CLASS in schema:
            self.induced.add(key)
        iri = own_id if key not in self.induced and is_iri(own_id) else None
        self.classes[name] = self.by_document[key] = ClassSchema(name, key, iri)
        return self.classes[name]

    def _refuse_cycles(self) -> None:
        for described in self.classes.values():
            if any(described in self.parents(other) for other in self.ancestors(described)):
                place, fix = self.bundle.places[described.document], "Remove one of the parents."
                raise ConfigError("SCHEMA_CYCLE", "the class is its own ancestor", place, fix)

    def views(self) -> Views:
        """Core classes have no shapes, and an induced class does not bind its subclasses."""
        core = {key for key, described in self.by_document.items() if described.is_core}
        return Views(self.bundle, core | self.induced)

    def parents(self, described: ClassSchema) -> list[ClassSchema]:
        document = self.bundle.documents[described.document]
        references = [
            s.get("$ref") for s in (document, *document.get("allOf", ())) if type(s) is dict
        ]
        targets = [self.bundle.target(reference)[0] for reference in references if reference]
        return [self.by_document[key] for key in targets if key in self.by_document]

    def ancestors(self, described: ClassSchema) -> list[ClassSchema]:
        """The nearest first."""
        return reachable(self.parents(described), self.parents)


def _bundler_with(extracted: Iterable[Source]) -> Bundler:
    bundler = Bundler()
    for source in (*[Source(schema, at) for at, schema in core_schemas().items()], *extracted):
        bundler.add(source)
    return bundler


def _finish(bundler: Bundler) -> Bundle:
    bundle = bundler.finish()
    for document in bundle.documents.values():
        _restore_keys(document)
    return bundle


def _restore_keys(document: Schema) -> None:
    """A final lists a renamed field by its new name; records have it by the old one."""
    for schema in keywords.all_schemas(document):
        properties = schema.get("properties")
        if not isinstance(properties, dict):
            continue
        old_keys = {
            name: inner[keywords.SOURCE_KEY]
            for name, inner in properties.items()
            if isinstance(inner, dict) and keywords.SOURCE_KEY in inner
        }
        for name in old_keys:
            properties[name][keywords.NAME] = name
        if old_keys:
            schema["properties"] = {old_keys.get(name, name): s for name, s in properties.items()}
            schema["required"] = [old_keys.get(name, name) for name in schema.get("required", ())]


def listed_files(settings: Settings) -> list[Path]:
    """The files that `ontology.schemas` names, or else the finals."""
    entries = settings.config.ontology.schemas
    if not entries:
        return sorted(settings.path(settings.config.schema_paths.finals).glob(f"*{FINAL_ENDING}"))
    return list(dict.fromkeys(_expand(settings, entries)))


def _expand(settings: Settings, entries: Sequence[str | SchemaFile]) -> Iterator[Path]:
    for number, entry in enumerate(entries):
        pattern = entry if isinstance(entry, str) else entry.schema_path
        if settings.path(pattern).is_file():
            yield settings.path(pattern)
            continue
        found = sorted(glob.glob(pattern, root_dir=settings.folder, recursive=True))
        if not found:
            fix = "Paths are relative to the config file. Run 'squashage refine' to write finals."
            raise settings.fault(f"ontology.schemas[{number}]", f"no file matches {pattern!r}", fix)
        yield from map(settings.path, found)


def extracted_files(beside: Iterable[Path]) -> list[Path]:
    """The shared shapes that belong to the schemas in these folders."""
    return [
        path
        for folder in dict.fromkeys(beside)
        for kind in EXTRACTED
        for path in sorted((folder / kind).glob("*.json"))
    ]
