"""Notes each proposed class that the class map lacks. It rejects nothing."""

from collections.abc import Collection

from squashage.classify.proposal import CLASS_UNKNOWN, SENTINELS, Proposal

NODE = "classify:ontology"


class ClassMapCheck:
    def __init__(self, classes: Collection[str]) -> None:
        self._known = {*classes, *SENTINELS}

    def __call__(self, proposals: list[Proposal]) -> list[Proposal]:
        reasons = [
            f"ontology-unknown: {proposal.class_name} (from {proposal.source})"
            for proposal in proposals
            if proposal.class_name not in self._known
        ]
        if not reasons:
            return proposals
        return [*proposals, Proposal(CLASS_UNKNOWN, 0, tuple(reasons), source=NODE)]
