"""The end of a run: its own provenance, its description, the monthly check, and its files."""

from collections.abc import Sequence
from typing import Any

from squashage import __version__
from squashage.describing.changes import Change, changes_since, in_a_sentence
from squashage.describing.description import describe_run
from squashage.errors import RunError
from squashage.flows.run_state import RunState
from squashage.nodes import registry
from squashage.output.layout import Place
from squashage.output.provenance import Passage, Provenance
from squashage.output.quarantine import Causes
from squashage.survey.guesses import Guesses
from squashage.text.names import count

STRICT = "STRICT_FAILED"


def publish(
    state: RunState, route: Sequence[Passage], guesses: Guesses, *, is_strict: bool
) -> dict[str, Any]:
    """Returns the report. Its file lacks `changes`, so that it depends on the input alone."""
    layout, output = state.job.layout, state.output
    provenance = Provenance(state.job.settings, state.job.started)
    if provenance.detail != "none":
        place = Place(layout.provenance_file, layout.written(provenance.graph))
        output.assembly.add_nodes(place, provenance.of_run(registry.RUN, route, __version__))
        output.assembly.close(place.file)
    description = describe_run(state.worker.plan, output.counts, guesses)
    earlier, changes = output.last_report(), []
    if earlier:
        changes = changes_since(earlier, output.report() | {"description": description})
    if is_strict:
        _refuse_findings(changes, output.quarantine.causes, state.job.settings.config.output.path)
    report = output.publish(description)
    return report | {"changes": [change._asdict() for change in changes]} if changes else report


def _refuse_findings(changes: list[Change], causes: Causes, graph: str) -> None:
    findings = [f"since the last build, {in_a_sentence(changes)}"] if changes else []
    if failed := causes.counts.total():
        findings.append(f"{count(failed, 'record')} failed. {causes.commonest()}")
    if findings:
        fix = (
            "Nothing was published. Mend the dump; add new files with 'squashage init --update'; "
            "or build without --strict to accept it."
        )
        raise RunError(STRICT, "; and ".join(findings), graph, fix)
