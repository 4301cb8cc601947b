"""Keys that are accepted, and ask for something that a run does not do."""

from collections.abc import Iterator

from squashage.config.enrichment import HrefEngine, ProseEngine
from squashage.config.model import Config
from squashage.config.output import Bucketing, Catalog


def idle_keys(config: Config, format_name: str) -> list[str]:
    """Each key, with the reason in brackets."""
    return [f"{key} ({why})" for key, is_idle, why in _cases(config, format_name) if is_idle]


def _cases(config: Config, format_name: str) -> Iterator[tuple[str, object, str]]:
    output, provenance = config.output, config.output.provenance
    yield "ontology.emit", config.ontology.emit, "both go in the one ontology file"
    subjects = config.subject_iri
    is_not_asked = subjects.on_collision != "latest"
    yield "subjectIri.latestBy", subjects.latest_by and is_not_asked, "onCollision is not latest"
    yield "graphs", config.graphs and output.graph, "output.graph overrides it"
    yield "output.baseIRI", output.base_iri, "IRIs are written whole"
    yield "output.encoding", output.encoding == "stream", "a graph appears only once it is whole"
    has_context = output.jsonld_context != "auto"
    yield "output.jsonldContext", has_context and format_name != "jsonld", "this is not JSON-LD"

    is_star = provenance.encoding == "rdf-star"
    yield "output.provenance.encoding", is_star, "RDF-star is not written"
    yield "output.provenance.include", provenance.include and not provenance.enabled, "not enabled"
    if provenance.detail == "none" and not provenance.enabled:
        yield "output.provenance.timings", provenance.timings, "detail is none"
        yield "output.provenance.graph", provenance.graph, "detail is none"

    bucketing, catalog = output.bucketing, output.catalog
    yield "output.bucketing", not bucketing.enabled and bucketing != Bucketing(), "not enabled"
    by_iri = bucketing.enabled and bucketing.strategy == "per-graph-iri"
    yield "output.bucketing.buckets", by_iri and bucketing.buckets, "strategy is per-graph-iri"
    yield "output.catalog", not catalog.enabled and catalog != Catalog(), "not enabled"

    for place, engine in config.enrichment.engines:
        if isinstance(engine, HrefEngine):
            keeps_repeats = engine.dedupe_triples is False
            yield f"{place}.dedupeTriples", keeps_repeats, "a quad is never written twice"
        elif isinstance(engine, ProseEngine):
            is_set = engine.min_confidence < ProseEngine("", []).min_confidence
            yield f"{place}.minConfidence", is_set, "only exact names match"
