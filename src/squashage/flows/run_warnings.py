"""What only the whole run can notice: config that did nothing, and files that gave nothing."""

from collections.abc import Iterator

from squashage.config.idle_keys import idle_keys
from squashage.engine.codes import POINTER_FOUND, POINTER_MISSED
from squashage.flows.run_state import RunState
from squashage.linking.reference import Reference
from squashage.model import pointers
from squashage.model.tally import Note
from squashage.rdf.syntaxes import WITH_GRAPHS
from squashage.sources.downloads import unfinished


def about_links(state: RunState) -> Iterator[Note]:
    rules = state.worker.plan.engines.references
    named = {name for rule in rules for name in (*rule.within, *rule.to)}
    for name in sorted(named - set(state.classes or ())):
        yield Note("LINK_CLASS_UNKNOWN", name)
    notes = state.output.counts.tally.notes
    paths = {note.path for note in notes if note.code.startswith("LINK_") and note.path[:1] == "/"}
    for rule in rules:
        if not any(_reaches(rule, pointers.parse(path)) for path in paths):
            yield Note("LINK_RULE_UNUSED", path=pointers.spell(rule.steps))


def _reaches(rule: Reference, path: pointers.Steps) -> bool:
    """A stub's links are counted at the stub, one step short of the rule's field."""
    # A recursive shape's links are counted under one of its paths, which may not be the rule's.
    is_deep = pointers.ANY_DEPTH in rule.steps
    left = pointers.left_of((pointers.ANY_DEPTH, *rule.steps[-2:]) if is_deep else rule.steps, path)
    if rule.collapse is not None:
        left += [rest for steps in left for rest in pointers.into_member(steps, rule.steps[-1])]
    return any(map(pointers.has_arrived, left))


def about_the_run(state: RunState) -> Iterator[Note]:
    settings, layout, plan = state.job.settings, state.job.layout, state.worker.plan
    config, classes = settings.config, state.classes or []
    dump = state.workspace.dump(settings)
    yield from (Note("INPUT_CUT_OFF", path=name) for name in dump.cut_short)
    yield from (Note("INPUT_READABLE", path=name) for name in sorted(dump.not_read.readable))
    for copy, first in state.equal_files:
        yield Note("INPUT_FILES_EQUAL", path=f"{first} and {copy}")
    yield from (Note("INPUT_EMPTY", path=file.name) for file in dump.files if not file.size)
    yield from (Note("SOURCE_EMPTY", path=source) for source in dump.empty_sources)
    counts, reading = state.output.counts, state.worker.reading
    for name in unfinished(dump.downloads, counts.with_next_page):
        yield Note("INPUT_MORE_PAGES", path=name)
    if reading.has_pointers and not counts.pointers_fit:
        yield Note("RECORDS_POINTER_UNUSED", path="input.records")
    for place in reading.expected:
        if place not in counts.input_keys_used:
            yield Note("INPUT_KEY_UNUSED", path=place)
    missed, found = map(counts.tally.by_field, (POINTER_MISSED, POINTER_FOUND))
    yield from (Note("INPUT_KEY_UNUSED", path=place) for place in missed if place not in found)
    yield from (
        Note("GRAPH_CLASS_UNKNOWN", name)
        for name in config.graphs
        if name not in (*classes, "default")
    )
    if layout.format not in WITH_GRAPHS and layout.bucket_stems is None:
        for graph in sorted({plan.classes[name].graph or "" for name in classes} - {""}):
            yield Note("GRAPH_NAMES_DROPPED", path=graph)
    yield from (Note("CONFIG_WITHOUT_EFFECT", path=key) for key in idle_keys(config, layout.format))
    for said in state.job.catalogue.warnings:
        yield Note("REFINEMENT_NOT_APPLIED", path=said.rstrip("."))
