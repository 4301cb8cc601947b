"""The nodes of the record flows. Each takes the state and returns the name of an output."""

from collections.abc import Callable
from functools import lru_cache, partial

from squashage.classify import cascade, conflict
from squashage.classify.cascade import Materials, Reviewer
from squashage.classify.proposal import SENTINELS, Classifier
from squashage.config.classification import Conflict
from squashage.config.settings import Settings
from squashage.dag.flow import Node
from squashage.model.record import Failure
from squashage.nodes.record_state import RecordState

RecordNode = Callable[[RecordState], str]
SQUASH, OBSERVE, QUARANTINE = "squash", "shape-observe", "record-quarantine"
JSON_READ, PROVENANCE = "json-read", "output-provenance"
CLASSIFIER_OUTPUTS = ("proposed", "no-match")
_NO_REASON = Failure(
    "projection", "RECORD_REFUSED", "a node sent the record to quarantine, and gave no reason."
)
_MOST_REMEMBERED = 4096


def _json_read(state: RecordState) -> str:
    return "loaded" if state.failure is None else "quarantined"


def classifier_node(classifier: Classifier) -> RecordNode:
    def propose(state: RecordState) -> str:
        proposals = classifier(state.record)
        if not proposals:
            return "no-match"
        state.proposals += proposals
        return "proposed"

    return propose


def reviewer_node(reviewer: Reviewer, outputs: tuple[str, ...]) -> RecordNode:
    def review(state: RecordState) -> str:
        before, state.proposals = state.proposals, reviewer(state.proposals)
        return outputs[state.proposals is before]

    return review


def _health_gate(config: Conflict) -> RecordNode:
    def gate(state: RecordState) -> str:
        if state.failure is not None:
            return "errors"
        for proposal in state.proposals:
            if proposal.class_name not in SENTINELS:
                return "has-proposals"
        if config.on_unknown == "quarantine":
            state.failure = conflict.UNKNOWN
            return "errors"
        state.classification = conflict.UNCLASSIFIED
        return "generic-fallback"

    return gate


def _conflict(config: Conflict) -> RecordNode:
    # Most dumps have a few different lists of proposals, however many records.
    resolve = lru_cache(_MOST_REMEMBERED)(partial(conflict.resolve, config=config))

    def choose(state: RecordState) -> str:
        outcome = resolve(tuple(state.proposals))
        if isinstance(outcome, Failure):
            state.failure = outcome
            return "tie" if outcome.bucket == "conflicts" else "unknown"
        state.classification = outcome
        return "resolved"

    return choose


def squash(state: RecordState) -> str:
    """The built-in projection: the record's types and every field, by the run's plan."""
    return "squashed" if state.project() else "quarantined"


def _provenance(is_wanted: bool) -> RecordNode:
    def trace(state: RecordState) -> str:
        state.is_traced = True
        return "written" if is_wanted else "skipped"

    return trace


def quarantine(state: RecordState) -> str:
    state.failure = state.failure or _NO_REASON
    return "recorded"


def with_quarantine(replacement: Node) -> RecordNode:
    """A plugin's `record-quarantine` runs once for each failed record, and cannot save it."""

    def run(state: RecordState) -> str:
        quarantine(state)
        if replacement.run is None or not state.tools.builds:
            return replacement.outputs[-1]
        return str(replacement.run(state))

    return run


def record_nodes(settings: Settings, materials: Materials, *, traces: bool) -> dict[str, Node]:
    config = settings.config.classification
    nodes = {
        "record-init": Node(None, ("done",)),
        JSON_READ: Node(_json_read, ("loaded", "quarantined")),
        "record-health-gate": Node(
            _health_gate(config.conflict), ("has-proposals", "generic-fallback", "errors")
        ),
        "classify-conflict": Node(_conflict(config.conflict), ("resolved", "tie", "unknown")),
        SQUASH: Node(squash, ("squashed", "quarantined")),
        OBSERVE: Node(lambda _: "observed", ("observed",)),
        PROVENANCE: Node(_provenance(traces), ("written", "skipped")),
        QUARANTINE: Node(quarantine, ("recorded",)),
    }
    for name, classifier in cascade.classifiers(config, materials).items():
        nodes[name] = Node(classifier and classifier_node(classifier), CLASSIFIER_OUTPUTS)
    for name, reviewer in cascade.reviewers(config, materials).items():
        outputs = cascade.REVIEWER_OUTPUTS[name]
        nodes[name] = Node(reviewer and reviewer_node(reviewer, outputs), outputs)
    return nodes
