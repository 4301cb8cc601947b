"""The nodes of the induce, refine and bootstrap flows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from squashage.dag.flow import Node
from squashage.dag.walk import NodeRaisedError, walk
from squashage.errors import ConfigError, InputError, RunError, SquashageError, placed
from squashage.flows.run_state import RunState
from squashage.model.values import pretty
from squashage.nodes.services import Services
from squashage.operations.closed_enum import widenings
from squashage.operations.refiner import RefineWarning, Surroundings
from squashage.output.publication import nothing_projected
from squashage.output.quarantine import Causes
from squashage.output.staging import output_errors, write_own
from squashage.passes.induce_pass import Summarised, summarise_batch
from squashage.passes.tasks import MOST_CLASSES, Settled, too_many_classes
from squashage.passes.worker import Job
from squashage.passes.workspace import Workspace
from squashage.refining import folder as files
from squashage.refining.refinement import Refinement, refine
from squashage.schemas import induction, structure
from squashage.schemas.class_summary import ClassSummary, Cutoffs
from squashage.schemas.keywords import Schema
from squashage.sources.own_files import is_own

_SHAPE_FOLD = "squashage:shape-fold"


def summarise(
    workspace: Workspace,
    job: Job,
    name: str,
    into: dict[str, ClassSummary],
    causes: Causes,
    worst_examples: Callable[[], dict[str, bytes]] = dict,
) -> Iterator[Summarised]:
    """One pass that adds every record to its class's summary."""
    cutoffs: dict[str, Cutoffs] = {}
    # Workers leave out what would be dropped here, or they would soon outrun this process.
    so_far = (Settled(cutoffs=dict(cutoffs), worst_examples=worst_examples()) for _ in count())
    for result in workspace.sweep(name, summarise_batch, job, causes, so_far):
        for class_name, summary in result.summaries.items():
            if into.setdefault(class_name, summary) is not summary:
                into[class_name].absorb(summary)
            cutoffs[class_name] = into[class_name].cutoffs()
        if len(into) > MOST_CLASSES:
            raise too_many_classes(max(result.summaries))
        yield result
    if not into:
        raise nothing_projected(causes)


def _shape_fold(state: RunState, body: str) -> str:
    state.begin(_SHAPE_FOLD)
    causes = Causes(state.job.settings.config.quarantine.limit)
    for _ in summarise(
        state.workspace, replace(state.job, body=body), "induce", state.summaries, causes
    ):
        pass
    state.results["induce"] = {
        "classes": {name: state.summaries[name].records for name in sorted(state.summaries)},
        "skipped": causes.counts.total(),
        "cause": causes.commonest() if causes.counts else "",
        "drafts": 0,
        "folder": str(state.folder.drafts),
    }
    return "partial" if causes.counts else "all-success"


def _merge_shapes(state: RunState) -> str:
    has_input = state.workspace.batches(state.job.settings)
    state.begin("merge-shape-cache", after=_SHAPE_FOLD if has_input else None)
    if not state.summaries:
        raise nothing_projected(Causes(1))
    state.roots = {name: structure.settle(summary) for name, summary in state.summaries.items()}
    return "merged"


def _induce(state: RunState) -> str:
    state.begin("induce-schemas", after="merge-shape-cache")
    state.drafts = induction.induce(state.roots, state.job.settings.vocabulary)
    return "induced"


def _write_drafts(state: RunState) -> str:
    state.begin("write-drafts", after="induce-schemas")
    folder = state.folder
    stale = set(folder.draft_files()) - set(state.drafts)
    # Stale ones go first: where case is ignored, one of them may be the same file as a new one.
    for name in stale:
        with output_errors(str(folder.drafts)):
            if is_own(str(folder.drafts / name)):
                (folder.drafts / name).unlink()
    for name, draft in state.drafts.items():
        write_own(folder.drafts / name, pretty(draft, sort=True))
    write_own(folder.finals / files.FINGERPRINTS, pretty(induction.fingerprints(state.roots)))
    state.results["induce"]["drafts"] = len(state.drafts)
    return "written"


def _walk_drafts(state: RunState) -> str:
    state.drafts = state.folder.read_drafts()
    if not state.drafts:
        fix = "Run 'squashage induce' first."
        raise InputError(
            "DRAFTS_MISSING", "there are no drafts here", str(state.folder.drafts), fix
        )
    return "walked"


@dataclass
class DraftState:
    name: str
    schema: Schema
    folder: files.SchemaFolder
    around: Surroundings
    services: Services
    is_hand_written: bool
    refinement: Refinement = field(default_factory=dict)
    has_refinement: bool = False
    is_applied: bool = False
    is_written: bool = False
    warnings: list[RefineWarning] = field(default_factory=list)


def _read_draft(state: DraftState) -> str:
    if files.is_extracted(state.name):
        return "shared"
    if not state.is_hand_written:
        return "loaded"
    message = f"{files.final_of(state.name)} is hand-written, and was left alone."
    state.warnings.append(RefineWarning("FINAL_HAND_WRITTEN", message))
    return "hand-written"


def _read_refinement(state: DraftState) -> str:
    refinement = state.folder.read_refinement(state.name)
    if refinement is None:
        return "missing"
    state.refinement, state.has_refinement = refinement, True
    return "loaded"


def _apply(state: DraftState) -> str:
    with placed(str(state.folder.refinements / files.refinement_of(state.name))):
        state.schema, state.warnings = refine(state.schema, state.refinement, state.around)
    state.warnings += widenings(state.folder.read_final(state.name), state.schema, state.refinement)
    state.is_applied = state.has_refinement
    return "applied"


def _write_final(state: DraftState) -> str:
    if not state.is_hand_written:
        path = state.folder.finals / files.final_of(state.name)
        write_own(path, pretty(state.schema, sort=True))
        state.is_written = True
    return "written"


def _refine_fold(state: RunState, body: str) -> str:
    """A broken refinement costs its class alone; the others' finals are still written."""
    folder, flow = state.folder, state.worker.registry.flow(body, {})
    by_hand = folder.hand_written()
    around = files.surroundings(state.drafts, state.job.settings.prefixes, list(by_hand.values()))
    result: dict[str, Any] = {"refined": [], "passthrough": [], "warnings": [], "errors": []}
    state.results["refine"] = result | {"folder": str(folder.finals)}
    for name, draft in state.drafts.items():
        one = DraftState(
            name, draft, folder, around, state.services, files.final_of(name) in by_hand
        )
        try:
            walk(flow.entry, None, one, [])
        except NodeRaisedError as raised:
            result["errors"].append(_refinement_error(raised))
            continue
        if one.is_written and not files.is_extracted(name):
            result["refined" if one.is_applied else "passthrough"].append(draft.get("title", name))
        result["warnings"] += [_warning(files.refinement_of(name), w) for w in one.warnings]
    for name, message in files.unused_refinements(folder, state.drafts):
        result["warnings"].append(_warning(name, RefineWarning("REFINEMENT_UNUSED", message)))
    return "partial" if result["errors"] else "all-success"


def _warning(file: str, warning: RefineWarning) -> dict[str, str]:
    return {"file": file, "code": warning.code, "message": warning.message}


def _refinement_error(raised: NodeRaisedError) -> ConfigError:
    error = raised.__cause__
    if isinstance(error, ConfigError):
        return error
    if isinstance(error, SquashageError):
        raise error
    raise RunError(
        "NODE_FAILED", f"{type(error).__name__}: {error}", f"node {raised.step!r}"
    ) from error


def _build_gate(state: RunState) -> str:
    if state.results.get("refine", {}).get("errors"):
        return "blocked"
    state.load_finals()
    return "ready"


NODES = {
    "merge-shape-cache": Node(_merge_shapes, ("merged",)),
    "induce-schemas": Node(_induce, ("induced",)),
    "write-drafts": Node(_write_drafts, ("written",)),
    "walk-drafts": Node(_walk_drafts, ("walked",)),
    "read-draft": Node(_read_draft, ("loaded", "shared", "hand-written")),
    "read-refinement": Node(_read_refinement, ("loaded", "missing")),
    "refinement-missing-warn": Node(lambda _: "warned", ("warned",)),
    "apply-refinement": Node(_apply, ("applied",)),
    "write-final": Node(_write_final, ("written",)),
    "induce-gate": Node(
        lambda state: "skip" if state.skips_induction else "induce", ("induce", "skip")
    ),
    "build-ready-gate": Node(_build_gate, ("ready", "blocked")),
}
GATHERS = {_SHAPE_FOLD: _shape_fold, "squashage:refine-fold": _refine_fold}
