"""The nodes of `squashage:run`."""

from collections.abc import Generator, Iterable
from dataclasses import replace

from squashage.config.settings import Settings
from squashage.dag.flow import Node
from squashage.errors import ConfigError, InputError, OutputError, require_extra
from squashage.flows import run_warnings
from squashage.flows.run_state import RunState
from squashage.graphs.graph_files import as_triples
from squashage.graphs.shacl import Shapes
from squashage.identity.collisions import Policies
from squashage.identity.index_builder import IndexBuilder
from squashage.identity.verdicts import Verdicts
from squashage.model.tally import Note
from squashage.nodes.registry import ENRICH, RECORD_FOLD, RUN
from squashage.ontology import owl
from squashage.ontology.observed import Observed
from squashage.ontology.shapes import ShapeMaker
from squashage.output.layout import Place
from squashage.output.publication import nothing_projected
from squashage.output.quarantine import Causes
from squashage.passes.build_pass import build_batch, note_left_out
from squashage.passes.events import RecordEvent
from squashage.passes.index_pass import index_batch
from squashage.passes.parents import verdicts_on_parents
from squashage.passes.tasks import MOST_CLASSES, Settled, too_many_classes
from squashage.rdf.namespaces import OWL
from squashage.rdf.terms import LABEL, TYPE, quote
from squashage.rdf.triples import parsed_nodes
from squashage.sources.equal_files import EqualFiles
from squashage.sources.shaping.leftovers import Leftovers

INDEX, FINALIZE, ONTOLOGY = "index-entities", "rdfjs-finalize", "ontology-emit"


def _walk_input(state: RunState) -> str:
    settings = state.job.settings
    state.workspace.dump(settings, has_plugins=bool(state.job.plugins))
    return "walked" if state.workspace.batches(settings) else "empty"


def _refuse_to_overwrite_input(state: RunState) -> None:
    layout = state.job.layout
    names = (layout.graph_file, layout.report_file, layout.prefixes_file)
    for file in state.workspace.dump(state.job.settings, has_plugins=bool(state.job.plugins)).files:
        if file.entry.endswith(names) and file.location.removeprefix(layout.folder) in names:
            cause, fix = "the run would overwrite one of the input files", "Name another output."
            raise OutputError("OUTPUT_IS_INPUT", cause, file.location, fix)


def index_entities(state: RunState) -> str:
    state.begin(INDEX)
    state.load_finals()
    _refuse_to_overwrite_input(state)
    settings, workspace = state.job.settings, state.workspace
    plan = state.worker.plan
    by_class = {name.encode(): plan.classes[name].on_collision for name in plan.catalogue.classes}
    policies = Policies(settings.config.subject_iri, by_class)
    builder = IndexBuilder(workspace.staging.work, policies, settings.instances)
    causes = Causes(settings.config.quarantine.limit)
    classes: set[str] = set()
    filtered = 0
    known, equal_files = [], EqualFiles()
    for indexed in workspace.sweep("index", index_batch, state.job, causes):
        known.append(Settled(outcomes=indexed.outcomes, may_repeat_keys=indexed.repeats_keys))
        builder.add(indexed.rows, indexed.read)
        equal_files.add(indexed.digests)
        classes |= indexed.classes
        filtered += indexed.filtered
        if len(classes) > MOST_CLASSES:
            raise too_many_classes(max(indexed.classes))
    if not classes and (causes.counts or filtered):
        raise nothing_projected(causes, filtered)
    builder.settle_subjects(plan.engines.mint)
    if rivals := {
        n: known[n]._replace(outcomes=None, rivals=bytes(one)) for n, one in builder.rivals.items()
    }:
        for indexed in workspace.look_again(index_batch, state.job, rivals):
            builder.add_hashed(indexed.rows)
    workspace.gists = None
    files = builder.finish()
    if workspace.scatter.workers is not None:
        workspace.scatter.workers.share(files)
    parents = verdicts_on_parents(workspace.batches(settings), builder.verdicts)
    state.settled = [
        of_batch._replace(
            verdicts=builder.verdicts.get(number) or Verdicts(), parents=parents[number]
        )
        for number, of_batch in enumerate(known)
    ]
    state.classes = sorted(classes)
    state.equal_files = list(equal_files.pairs())
    return "indexed"


def _record_fold(state: RunState, body: str) -> Generator[RecordEvent, None, str]:
    state.begin(RECORD_FOLD, after=INDEX)
    indexed_by = state.worker.record_flow.flow.name
    if body != indexed_by:
        cause = f"records are indexed by {indexed_by!r}, and built by {body!r}"
        raise ConfigError(
            "DAG_INVALID", cause, RUN, "Scatter them over one flow, in this document."
        )
    output = state.output
    job = replace(
        state.job,
        classes=state.classes,
        parts_folder=state.workspace.parts_folder(),
        tells_records=state.tells_records or state.observer is not None,
    )
    has_provenance = state.worker.provenance.detail != "none" and not job.layout.to_standard_output
    leftovers = Leftovers(keeps_values=has_provenance)
    settled: Iterable[Settled] = state.settled
    # Over a network, this machine might go on reading a spare's earlier text from its cache.
    if state.workspace.is_on_one_machine:
        settled = (one._replace(spare_part=output.assembly.take_spare()) for one in settled)
    for built in state.workspace.sweep("build", build_batch, job, settled=settled):
        for file, kept in built.envelopes.items():
            leftovers.add(file, kept)
        _describe_files(state, leftovers)
        output.counts.absorb(built.counts)
        output.assembly.add(built.parts)
        for failed in built.failed:
            output.quarantine.add(failed)
        for story in built.stories:
            if state.observer is not None:
                story.replay(body, state.observer)
            yield story.event
    note_left_out(leftovers, output.counts.tally)
    if not output.counts.classes:
        return "all-error" if output.counts.read else "empty"
    return "partial" if output.quarantine.causes.counts else "all-success"


def _describe_files(state: RunState, leftovers: Leftovers) -> None:
    layout, provenance = state.job.layout, state.worker.provenance
    nodes = [
        provenance.of_file(file, [(leftover.key, leftover.value) for leftover in kept])
        for file, kept in leftovers.kept.items()
    ]
    if nodes:
        place = Place(layout.provenance_file, layout.written(provenance.graph))
        state.output.assembly.add_nodes(place, nodes)
    leftovers.kept.clear()


def _enrich(state: RunState) -> str:
    """Placing this node switches links on. They are made as the records are projected."""
    state.done.add(ENRICH)
    return "enriched" if state.worker.plan.engines else "skipped"


def _ontology(state: RunState) -> str:
    plan, settings, counts = state.worker.plan, state.job.settings, state.output.counts
    if not plan.catalogue.classes:
        return "skipped"
    state.begin(ONTOLOGY, after=RECORD_FOLD)
    merging = [
        name for name in counts.classes if state.worker.plan.classes[name].on_collision == "merge"
    ]
    observed = Observed(counts.tally, merging=merging)
    head = (f"<{settings.vocabulary}>", [f"{TYPE}<{OWL}Ontology>", LABEL + quote(settings.name)])
    shapes = ShapeMaker(plan, observed).shapes()
    nodes: dict[str, list[str]] = {}
    for subject, pairs in (
        head,
        *owl.classes(plan, counts.classes, observed),
        *owl.properties(plan, observed),
        *shapes,
        *owl.shacl_terms(shapes),
    ):
        # A class and a key may share an IRI.
        nodes[subject] = list(dict.fromkeys(nodes.get(subject, []) + pairs))
    state.output.add_ontology(parsed_nodes(nodes.items()))
    return "emitted"


def given_shapes(settings: Settings, *, has_schemas: bool) -> Shapes | None:
    """The shapes that `output.validate` names. `None` stands for the run's own."""
    config = settings.config.output.validate
    if config is None:
        return None
    if config.shapes not in (None, "ontology"):
        try:
            return Shapes(as_triples(config.shapes or ""), config.shapes or "")
        except InputError as error:
            raise ConfigError(*error.args) from None
    if not has_schemas:
        fix = "Give a file as 'shapes', or run 'squashage bootstrap'."
        raise settings.fault("output.validate", "the run has no schemas, and so no shapes", fix)
    require_extra("shacl", "shifty", "SHACL", "output.validate")
    return None


def _finalize(state: RunState) -> str:
    output, settings = state.output, state.job.settings
    state.begin(FINALIZE, after=RECORD_FOLD if state.workspace.batches(settings) else None)
    output.finish_graph()
    for note in [*run_warnings.about_links(state), *run_warnings.about_the_run(state)]:
        output.counts.tally.add(note, 1, note.field)
    dump = state.workspace.dump(settings)
    output.counts.tally.absorb(dump.notes)
    not_read = dump.not_read
    for ending, count in not_read.counts.items():
        output.counts.tally.add(Note("INPUT_NOT_READ", path=ending), count, not_read.example)
    if settings.config.output.validate is not None:
        shapes = given_shapes(settings, has_schemas=bool(state.job.catalogue.classes))
        state.begin("output.validate", after=ONTOLOGY if shapes is None else None)
        output.validate(shapes)
    return "written"


def _catalog(state: RunState) -> str:
    if not state.job.settings.config.output.catalog.enabled:
        return "skipped"
    state.begin("catalog-emit", after=FINALIZE)
    state.output.add_catalog()
    return "emitted"


NODES = {
    "walk-input": Node(_walk_input, ("walked", "empty")),
    INDEX: Node(index_entities, ("indexed", "skipped")),
    ENRICH: Node(_enrich, ("enriched", "skipped")),
    ONTOLOGY: Node(_ontology, ("emitted", "skipped")),
    FINALIZE: Node(_finalize, ("written", "empty")),
    "catalog-emit": Node(_catalog, ("emitted", "skipped")),
}
GATHERS = {RECORD_FOLD: _record_fold}
