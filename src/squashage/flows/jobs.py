"""Reading and checking all that a config names, before any record is read."""

from collections.abc import Sequence

from squashage.classify.cascade import FROM_ONTOLOGY, Materials
from squashage.config.settings import Settings
from squashage.engine.writers import Writer
from squashage.errors import ConfigError, InputError, placed
from squashage.model.tally import Tally
from squashage.model.values import encode
from squashage.nodes.loading import Plugin
from squashage.ontology import owl
from squashage.ontology.observed import Observed
from squashage.ontology.shapes import ShapeMaker
from squashage.ontology.term_check import check_terms
from squashage.output.layout import Layout
from squashage.passes.worker import Job
from squashage.plan.plan import Plan
from squashage.rdf.namespaces import ALSO_KNOWN, XSD, local_name
from squashage.rdf.triples import parsed_nodes
from squashage.schemas.catalogue import Catalogue
from squashage.schemas.keywords import DISTINCT, all_schemas

_COERCED = {XSD + name for name in ("integer", "decimal", "date", "dateTime", "time", "duration")}


def make_job(
    settings: Settings, catalogue: Catalogue, plugins: Sequence[Plugin], started: str
) -> Job:
    layout = Layout.of(settings, _prefixes_in_use(settings, catalogue))
    with placed(settings.label):
        plan = Plan(settings, catalogue)
    try:
        materials = _materials(plan)
    except InputError as error:
        raise ConfigError(*error.args) from None
    if layout.format == "jsonld" and not layout.context_is_given:
        layout.context |= _context_terms(plan, set(layout.context))
    return Job(settings, catalogue, materials, layout, started, list(plugins))


def _prefixes_in_use(settings: Settings, catalogue: Catalogue) -> dict[str, str]:
    """Those that need no declaring, where the config or a class's annotations write one."""
    config, documents = settings.config, catalogue.bundle.documents
    annotations = [
        value
        for described in catalogue.classes.values()
        for schema in all_schemas(documents[described.document])
        for keyword, value in schema.items()
        if keyword.startswith("x-") and keyword != DISTINCT
    ]
    text = encode([annotations, config.ontology, config.enrichment, config.classification]).decode()
    unknown = {label: iri for label, iri in ALSO_KNOWN.items() if label not in settings.prefixes}
    return {label: iri for label, iri in unknown.items() if f'"{label}:' in text}


def check_schemas(plan: Plan, *, is_for_induction: bool) -> None:
    for name in plan.catalogue.classes:
        if validator := plan.classes[name].validator:
            validator.check()
    owl.refinement_classes(plan)
    if plan.catalogue.classes or not is_for_induction:
        check_terms(plan)


def _materials(plan: Plan) -> Materials:
    settings, catalogue = plan.settings, plan.catalogue
    config = settings.config.classification
    materials = Materials(plan.vocabulary.names_by_iri())
    materials.read_files(config, settings.folder)
    if config.shacl_shape and config.shacl_shape.shapes_from == FROM_ONTOLOGY and catalogue.classes:
        # The classifier sees a record as it came, so these know no links and no refinements.
        plain = Plan(settings, catalogue, refined=False)
        shapes = ShapeMaker(plain, Observed(Tally()), 0).shapes()
        materials.shapes = Writer().text(parsed_nodes(shapes), None)
    if config.taxonomic_narrowing and config.taxonomic_narrowing.tbox_from == FROM_ONTOLOGY:
        materials.hierarchy = [
            (described.name, parent.name)
            for described in catalogue.by_document.values()
            for parent in catalogue.parents(described)
        ]
    return materials


def _context_terms(plan: Plan, taken: set[str]) -> dict[str, dict[str, str]]:
    """A term for each predicate whose values are all of one kind, so that they are written bare."""
    observed = Observed(Tally(), expects_links=True)
    terms = {}
    for iri, usage in sorted(owl.usages(plan, observed).items()):
        key = iri.removeprefix(plan.vocabulary.base)
        ranges = usage.ranges - {f"{XSD}double", f"{XSD}integer"} or usage.ranges
        if key == iri or ":" in key or key in taken:
            continue
        if usage.is_edge:
            terms[key] = {"@type": "@id"}
        elif len(ranges) == 1 and ranges <= _COERCED:
            terms[key] = {"@type": f"xsd:{local_name(min(ranges))}"}
    return terms if plan.settings.prefixes["xsd"] == XSD else {}
