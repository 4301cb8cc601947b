"""The `enrichment` section: the link engines."""

from typing import Annotated, Literal

import msgspec

from squashage.config.section import NOT_EMPTY, Iri, Pointer, Pointers, Section, Share, Text


class LinkRule(Section):
    pointer: Pointers = msgspec.field(name="from")
    within: str | list[str] | None = msgspec.field(name="in", default=None)
    match: str | None = None
    to: str | list[str] | None = None
    by: Pointers | None = None
    collapse: list[str] | None = None
    on_dangling: Literal["keep", "mint"] = "keep"
    class_from: Pointer | None = None
    by_file: bool = False
    numeric: bool = False
    self_links: bool = True
    predicate: Text | None = None
    keys: bool = False
    scope: Literal["parent", "file", "folder", "path"] | None = None
    look_up: Annotated[str, msgspec.Meta(pattern=r"\{key\}")] | None = None


class ReferenceEngine(Section, tag_field="engine", tag="reference"):
    links: list[LinkRule]
    exceptions: dict[str, list[Pointer]] = msgspec.field(name="except", default={})


class HrefEngine(Section, tag_field="engine", tag="href-reconcile"):
    link_predicates: Annotated[list[Text], NOT_EMPTY]
    href_predicate: Text
    canonical_base: Iri
    dedupe_triples: Literal["inPass", "sortUnique"] | bool = "inPass"


class ProseEngine(Section, tag_field="engine", tag="winknlp"):
    edge_iri: Text
    link_against: Annotated[list[Text], NOT_EMPTY]
    fields: list[str] = msgspec.field(default_factory=lambda: ["description"])
    min_confidence: Share = 0.85


Engine = ReferenceEngine | HrefEngine | ProseEngine


class Enrichment(Section):
    entity_link: Engine | list[Engine] = []

    @property
    def engines(self) -> list[tuple[str, Engine]]:
        """Each engine with its place in the config."""
        place = "enrichment.entityLink"
        if isinstance(self.entity_link, list):
            return [(f"{place}[{n}]", engine) for n, engine in enumerate(self.entity_link)]
        return [(place, self.entity_link)]
