"""The claim that a field refers to a key, which the evidence then weighs."""

import dataclasses
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat

from squashage.model.pointers import Steps
from squashage.survey import lexicon
from squashage.survey.links.readings import WHOLE, Form, Way
from squashage.survey.profile.fields import Field
from squashage.survey.profile.key_names import KeyKind
from squashage.survey.profile.keys import Key
from squashage.survey.profile.value_kinds import ValueKind, usual_kind
from squashage.survey.weights import ACT, OFFER, NamesAKey, Sign

_REASONS_GIVEN = 4
_NAME_THE_CLASS = {
    *(NamesAKey.CALLED_AS_KEY, NamesAKey.CALLED_AS_CLASS, NamesAKey.CALLED_AS_RELATIVE),
    *(NamesAKey.HAS_CLASS, NamesAKey.NEARLY_CLASS, NamesAKey.CALLED_AS_TABLE),
    *(NamesAKey.ROLE, NamesAKey.TYPE_BESIDE),
}


@dataclass(eq=False)
class Candidate:
    field: Field
    targets: tuple[Key, ...]
    """One, unless the values themselves or a type beside them tell several classes apart."""
    hits: dict[str, str]
    """The sampled values that name a record, each with the key that it was read as."""
    tried: list[str]
    way: Way = WHOLE
    type_field: str = ""
    """The key beside the field that says which class each value is of."""
    others: tuple[Steps, ...] = ()
    """The fields that name the target together with this one."""
    names_parents: bool = False
    """Some values say whose child they name, as `Members.Key` does."""
    signs: list[Sign] = dataclasses.field(default_factory=list)
    doubt: str = ""
    """Why the joint choice holds it back, whatever its score."""

    @cached_property
    def misses(self) -> list[str]:
        """Values such as 0 and `none` stand for no record, and are neither hits nor misses."""
        return [v for v in self.tried if v not in self.hits and v.lower() not in lexicon.STAND_INS]

    @property
    def share(self) -> float:
        return len(self.hits) / max(len(self.hits) + len(self.misses), 1)

    @property
    def share_of_uses_missed(self) -> float:
        sample = self.field.summary.sample
        missed = sum(map(sample.get, self.misses, repeat(1)))
        return missed / max(missed + sum(map(sample.get, self.hits, repeat(1))), 1)

    @property
    def target(self) -> Key:
        """The one with the most hits."""
        return self.targets[0]

    @cached_property
    def value_kind(self) -> ValueKind:
        return usual_kind(list(self.hits.values() or self.tried)[-40:])

    @property
    def says_its_class(self) -> bool:
        """Whether each value leads to one record of the whole dump, as a URL or a path does."""
        return (
            self.way.form in (Form.CLASS_AND_KEY, Form.PATH) or self.target.kind is KeyKind.ADDRESS
        )

    @property
    def is_named(self) -> bool:
        """Whether the field's name, or a type beside it, says the class."""
        return any(sign.kind in _NAME_THE_CLASS for sign in self.signs)

    @property
    def is_an_own_address(self) -> bool:
        """Whether the values are their own records' keys, wrapped in text: `arn:s3:::NAME`."""
        return self.way != WHOLE and any(sign.kind is NamesAKey.NAMES_ITSELF for sign in self.signs)

    def adds_nothing(self, other: "Candidate") -> bool:
        """Whether the other reads each of these hits in the same way."""
        return self.hits.items() <= other.hits.items()

    @property
    def score(self) -> float:
        return round(sum(sign.weight for sign in self.signs), 1)

    @property
    def is_acted_on(self) -> bool:
        return self.score >= ACT and not self.doubt

    @property
    def is_worth_offering(self) -> bool:
        return self.score >= OFFER

    def reasons(self, side: int = 1) -> list[str]:
        """Those for, or with -1 those against. The weightiest come first."""
        signs = sorted(self.signs, key=lambda sign: -abs(sign.weight))
        reasons = [sign.reason for sign in signs if side * sign.weight > 0][:_REASONS_GIVEN]
        return [self.doubt, *reasons] if self.doubt and side < 0 else reasons
