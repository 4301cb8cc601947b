"""The class is what a field of the record says."""

from collections.abc import Sequence
from functools import lru_cache

from squashage.classify.proposal import Proposal
from squashage.config.classification import Discriminator
from squashage.records import pointers
from squashage.records.names import class_name, pascal_case
from squashage.records.record import Record

NODE = "classify:discriminator"


def sanitized(text: str, sanitize: str) -> str:
    return class_name(text if sanitize == "verbatim" else pascal_case(text))


class DiscriminatorClassifier:
    def __init__(self, config: Discriminator) -> None:
        self._config = config
        self._pointers = [(p, pointers.parse(p)) for p in (config.pointer, config.fallback) if p]
        self._proposals = lru_cache(maxsize=4096)(self._propose)

    def _propose(self, pointer: str, value: str) -> Sequence[Proposal]:
        name = sanitized(value, self._config.sanitize)
        reason = f'discriminator at "{pointer}" resolved to "{value}"'
        return (Proposal(name, self._config.priority, (reason,), 1, NODE),) if name else ()

    def __call__(self, record: Record) -> Sequence[Proposal]:
        for pointer, steps in self._pointers:
            value = pointers.resolve(record.data, steps)
            if type(value) is str and (proposals := self._proposals(pointer, value)):
                return proposals
        return ()
