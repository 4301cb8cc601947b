"""The class follows from predicates over the record: the slots `structural` and `rules`."""

from collections.abc import Sequence

from squashage.classify.proposal import Proposal, strongest
from squashage.config.classification import PredicateRule
from squashage.config.predicates import compile_predicate
from squashage.model.record import Record
from squashage.text.names import class_name


class PredicateClassifier:
    def __init__(self, rules: list[PredicateRule], slot: str) -> None:
        self._rules = [
            (
                compile_predicate(rule.predicate, f"classification.{slot}[{number}].predicate"),
                Proposal(
                    class_name(rule.class_name),
                    rule.priority,
                    tuple(rule.reasons),
                    source=f"classify:{slot}",
                ),
            )
            for number, rule in enumerate(rules)
        ]

    def __call__(self, record: Record) -> Sequence[Proposal]:
        data = record.data
        return strongest([proposal for holds, proposal in self._rules if holds(data)])
