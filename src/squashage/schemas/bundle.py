"""Schema files as one self-contained whole, in which every `$ref` is a local pointer.

References are settled here, once, among the files at hand. So no validator ever has an address
that it could fetch.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote, unquote, urldefrag, urljoin

from squashage.config import jsonc
from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.model.reachable import reachable
from squashage.schemas import keywords
from squashage.schemas.keywords import Schema

DRAFT_7 = "http://json-schema.org/draft-07/schema#"
_LOCAL = "#/$defs/"
_NOT_CONSTRAINTS = ("title", "description", "definitions")


class Source(NamedTuple):
    schema: Schema
    place: str
    path: Path | None = None


def read_source(path: Path) -> Source:
    schema = jsonc.read(path, exact=True)
    if not isinstance(schema, dict):
        fix = "Write the schema as a JSON object."
        raise ConfigError("SCHEMA_INVALID", "this is not a JSON Schema", str(path), fix)
    if keywords.CLASS not in schema and "/schemas/inferred/" not in str(schema.get("$id")):
        _check_form(schema, str(path))
        if "/draft-0" in schema.get("$schema", ""):
            _drop_siblings_of_references(schema)
    return Source(schema, str(path), path)


def _drop_siblings_of_references(schema: Schema) -> None:
    """Up to draft 7, what stands beside a `$ref` constrains nothing."""
    for inner in keywords.all_schemas(schema):
        for keyword in list(inner) if "$ref" in inner else ():
            if not keyword.startswith(("$", "x-")) and keyword not in _NOT_CONSTRAINTS:
                del inner[keyword]


def _check_form(schema: Schema, place: str) -> None:
    """A hand-written schema is held to its dialect before anything walks it."""
    import jsonschema_rs

    # Without `$schema` either dialect will do. An `$id` with a fragment still names a class.
    plain = {keyword: value for keyword, value in schema.items() if keyword != "$id"}
    if "$schema" not in plain and jsonschema_rs.meta.is_valid(plain | {"$schema": DRAFT_7}):
        if not jsonschema_rs.meta.is_valid(plain):
            schema["$schema"] = DRAFT_7
        return
    dialect = str(plain.get("$schema", keywords.DIALECT))
    if not dialect.partition("//")[2].startswith("json-schema.org/"):
        fix = f"Set it to {keywords.DIALECT}."
        raise ConfigError("SCHEMA_INVALID", "its $schema is no known dialect", place, fix)
    try:
        jsonschema_rs.meta.validate(plain)
    except (ValueError, jsonschema_rs.ReferencingError) as error:
        raise invalid(error, place, getattr(error, "instance_path", ())) from None


def invalid(error: Exception, place: str, steps: Iterable[object]) -> ConfigError:
    cause = f"not a valid JSON Schema: {getattr(error, 'message', error)}"
    place = ", ".join(filter(None, (place, pointers.spell(map(str, steps)))))
    return ConfigError("SCHEMA_INVALID", cause, place, "Mend it.")


class Bundle:
    def __init__(self) -> None:
        self.documents: dict[str, Schema] = {}
        self.places: dict[str, str] = {}
        self.dialects: dict[str, str | None] = {}
        self.uses: dict[str, set[str]] = {}

    def target(self, reference: str) -> tuple[str | None, Any]:
        """What a settled `$ref` points at, and the document's key if it is a whole one."""
        steps = pointers.parse(unquote(reference[1:]))[1:]
        return steps[0] if len(steps) == 1 else None, pointers.resolve(self.documents, steps)

    def standalone(self, key: str, default_dialect: str) -> Schema:
        """One document with all that it uses."""
        needed = reachable([key], self.uses.__getitem__)
        return {
            "$schema": self.dialects[key] or default_dialect,
            "allOf": [{"$ref": _LOCAL + key}],
            "$defs": {name: self.documents[name] for name in sorted(needed)},
        }


class Bundler:
    def __init__(self) -> None:
        self.bundle = Bundle()
        self.by_file_name: dict[str, str] = {}
        """Documents that `<any base>/<this name>` may refer to, as `parents` writes it."""
        self._addresses: dict[str, str] = {}
        self._by_path: dict[Path, str] = {}
        self._origins: dict[int, tuple[str, Path | None]] = {}
        """The base address and the file of each schema that was walked, by its `id`."""
        self._unsettled: list[tuple[str, Schema, str, Path | None]] = []

    def add(self, source: Source) -> str:
        real = source.path and source.path.resolve()
        if real in self._by_path:
            return self._by_path[real]
        bundle = self.bundle
        key = f"d{len(bundle.documents)}"
        document = bundle.documents[key] = keywords.copy_of(source.schema)
        bundle.places[key] = source.place
        dialect = document.pop("$schema", None)
        bundle.dialects[key] = dialect if isinstance(dialect, str) else None
        bundle.uses[key] = set()
        base = f"file:///{key}"
        if source.path and real:
            self._by_path[real] = key
            base = source.path.absolute().as_uri()
        self._addresses[base] = _LOCAL + key
        self._register(document, key, _LOCAL + key, base, source.path)
        return key

    def _register(self, schema: Schema, key: str, here: str, base: str, path: Path | None) -> None:
        if id(schema) in self._origins:
            return
        own_id = schema.pop("$id", None)
        if isinstance(own_id, str):
            address = _joined(base, own_id).removesuffix("#")
            self._addresses.setdefault(address, here)
            base = urldefrag(address).url
            self._addresses.setdefault(base, here)
        self._origins[id(schema)] = base, path
        for keyword in ("$anchor", "$dynamicAnchor"):
            if keyword in schema:
                self._addresses[f"{base}#{schema.pop(keyword)}"] = here
        if "$dynamicRef" in schema:
            schema.setdefault("$ref", schema.pop("$dynamicRef"))
        if "$ref" in schema:
            self._unsettled.append((key, schema, base, path))
        for steps, inner in keywords.subschemas(schema):
            self._register(inner, key, here + quote(pointers.spell(steps), safe="/$~"), base, path)

    def finish(self) -> Bundle:
        while self._unsettled:
            key, schema, base, path = self._unsettled.pop()
            reference = str(schema["$ref"])
            settled = next(self._candidates(reference, base, path), None)
            if settled is None or self.bundle.target(settled)[1] is pointers.ABSENT:
                raise ConfigError(
                    "SCHEMA_REF_UNRESOLVED",
                    f"the $ref {reference!r} is in no schema at hand, and is never fetched",
                    self.bundle.places[key],
                    "Save that schema beside this one, or list it in ontology.schemas.",
                )
            schema["$ref"] = settled
            used = settled.removeprefix(_LOCAL).partition("/")[0]
            self.bundle.uses[key].add(used)
            # A target under an unknown keyword, such as OpenAPI's `components`, is not yet walked.
            if isinstance(target := self.bundle.target(settled)[1], dict):
                origin = self._origins[id(self.bundle.documents[used])]
                self._register(target, used, settled, *origin)
        return self.bundle

    def _candidates(self, reference: str, base: str, path: Path | None) -> Iterator[str]:
        address = _joined(base, reference)
        if address in self._addresses:
            yield self._addresses[address]
        document, fragment = urldefrag(address)
        for root in self._documents(document, reference, path):
            if not fragment or fragment.startswith("/"):
                yield root + quote(unquote(fragment), safe="/$~")
                continue
            own_base, _ = self._origins[id(self.bundle.target(root)[1])]
            if anchored := self._addresses.get(f"{own_base}#{fragment}"):
                yield anchored

    def _documents(self, document: str, reference: str, path: Path | None) -> Iterator[str]:
        if document in self._addresses:
            yield self._addresses[document]
        relative = unquote(urldefrag(reference).url)
        file_name = document.rpartition("/")[2]
        if file_name in self.by_file_name:
            yield _LOCAL + self.by_file_name[file_name]
        # A parent's address is absolute, and its file lies beside its child's.
        nearby = unquote(file_name) if ":" in relative else relative
        if path and nearby and (path.parent / nearby).is_file() and path.name != nearby:
            yield _LOCAL + self.add(read_source(path.parent / nearby))


def _joined(base: str, reference: str) -> str:
    try:
        return base + reference if reference.startswith("#") else urljoin(base, reference)
    except ValueError:
        return reference
