"""The class is the one whose usual keys are most like the record's."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from squashage.classify.proposal import Proposal
from squashage.config.classification import Fingerprint, PropertyFingerprint
from squashage.model.record import Record
from squashage.text.names import class_name

NODE = "classify:property-fingerprint"


class FingerprintClassifier:
    def __init__(self, config: PropertyFingerprint, known: Mapping[str, Fingerprint]) -> None:
        self._config = config
        self._known = {class_name(name): set(f.keys) - {"_source"} for name, f in known.items()}
        self._proposals = lru_cache(maxsize=1024)(self._propose)

    def _propose(self, record_keys: tuple[str, ...]) -> Sequence[Proposal]:
        keys = set(record_keys) - {"_source"}
        scores = {
            name: len(keys & usual) / (len(keys | usual) or 1)
            for name, usual in self._known.items()
        }
        best = max(scores.values(), default=0)
        priority = self._config.priority
        return [
            Proposal(name, priority, (f"fingerprint:{name} jaccard={score:.3f}",), score, NODE)
            for name, score in scores.items()
            if score == best >= self._config.min_match_score
        ]

    def __call__(self, record: Record) -> Sequence[Proposal]:
        return self._proposals(tuple(record.data))
