"""`ontology.termsFrom`: holds the terms that the user wrote against the ontologies they name."""

import re
from collections import Counter
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

import msgspec
from pyoxigraph import NamedNode

from squashage.config.section import as_list
from squashage.errors import ConfigError, InputError
from squashage.graphs.graph_files import read_quads
from squashage.plan.plan import Plan
from squashage.rdf.namespaces import OWL, RDF
from squashage.schemas import keywords
from squashage.storage.addresses import is_url
from squashage.text.names import few

_NAMESPACE = re.compile(r"(?:https?://)?(.*[/#:])")
"""Without its scheme, so that `http` for `https` is found out."""
_OF_THE_DUMP = (keywords.DISTINCT, keywords.DROPPED, keywords.SOURCE_KEY, keywords.CLASS)


def check_terms(plan: Plan) -> None:
    settings = plan.settings
    files = as_list(settings.config.ontology.terms_from)
    used = dict(_terms_used(plan)) if files else {}
    defined: set[str] = set()
    namespaces: set[str] = set()
    for file in files:
        terms, own = _read(file if is_url(file) else str(settings.path(file)))
        if own.isdisjoint(map(_namespace, used)):
            cause = f"none of your terms is in a namespace that {file} defines"
            fix = f"Check your prefixes against its own: {few(sorted(own), 3) or 'it has none'}."
            raise settings.fault("ontology.termsFrom", cause, fix)
        defined, namespaces = defined | terms, namespaces | own
    unknown = [iri for iri in used if _namespace(iri) in namespaces and iri not in defined]
    if unknown:
        said = [f"{used[iri]}{_nearest(iri, defined, plan)}" for iri in unknown]
        cause = f"{few(files, 2)} does not define {few(said, 10)}"
        raise ConfigError("TERM_UNKNOWN", cause, "ontology.termsFrom", "Mend each term there.")


def _namespace(iri: str) -> str:
    found = _NAMESPACE.match(iri)
    return found[1] if found else ""


def _read(location: str) -> tuple[set[str], set[str]]:
    """Its terms, and its own namespaces. It may declare a few terms of others', to use them."""
    terms, own = set(), set()
    try:
        for subject, predicate, value, _ in read_quads(location):
            if isinstance(subject, NamedNode):
                terms.add(subject.value)
                if (predicate, value) == (NamedNode(f"{RDF}type"), NamedNode(f"{OWL}Ontology")):
                    own |= {_namespace(subject.value.rstrip("/#") + end) for end in "/#"}
    except InputError as error:
        raise ConfigError(*error.args) from None
    sizes = Counter(map(_namespace, terms))
    return terms, {space for space, size in sizes.items() if 5 * size >= len(terms) or space in own}


def _terms_used(plan: Plan) -> Iterator[tuple[str, str]]:
    """Each IRI, with how and where it was written."""
    config, catalogue = plan.settings.config, plan.catalogue
    sections = [config.ontology.classes, config.classification.class_map, config.enrichment]
    places: dict[str, Any] = {
        "the config": msgspec.to_builtins([*sections, [*plan.edges_from_parents]])
    }
    for name, described in catalogue.classes.items():
        schemas = keywords.all_schemas(catalogue.bundle.documents[described.document])
        annotations = (pair for schema in schemas for pair in schema.items())
        own = [said for key, said in annotations if key[:2] == "x-" and key not in _OF_THE_DUMP]
        places[name] = [described.iri, *own]
    for place, said in places.items():
        for text in _texts_in(said):
            if "{" not in text and plan.vocabulary.is_an_iri(text):
                yield plan.vocabulary.expand(text), f"{text} in {place}"


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict):
        # Only a skolem's properties have terms for keys.
        properties = value.get("properties")
        yield from properties if isinstance(properties, dict) else ()
        yield from _texts_in([inner for key, inner in value.items() if key != "match"])
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from _texts_in(inner)


def _nearest(iri: str, defined: set[str], plan: Plan) -> str:
    def name_of(term: str) -> str:
        return _NAMESPACE.sub("", term, 1)

    space = _namespace(iri)
    by_name = {name_of(term): term for term in sorted(defined) if _namespace(term) == space}
    near = get_close_matches(name_of(iri), by_name, n=1, cutoff=0.4)
    if not near:
        return ""
    term = by_name[near[0]]
    labels = [label for label, start in plan.settings.prefixes.items() if start + near[0] == term]
    return f" (nearest: {labels[0]}:{near[0]})" if labels else f" (nearest: {term})"
