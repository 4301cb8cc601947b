"""Checking records against JSON Schemas."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from functools import cached_property, partial
from typing import Any, NamedTuple

from squashage.model import pointers
from squashage.model.values import encode
from squashage.schemas import keywords
from squashage.schemas.bundle import Bundle, invalid
from squashage.schemas.keywords import Schema


class Mismatch(NamedTuple):
    field: str
    message: str
    only_observed: bool
    """The value is merely missing from a list of values that induction saw."""


def _without(schema: Schema, hints: tuple[str, ...]) -> Schema:
    stripped = keywords.copy_of(schema)
    for inner in keywords.all_schemas(stripped):
        if inner.get(keywords.OBSERVED):
            for keyword in hints:
                inner.pop(keyword, None)
    return stripped


def _finite(value: Any) -> Any:
    """The validator takes NaN for null, so any other fraction stands in for it."""
    if type(value) is dict:
        return {key: _finite(member) for key, member in value.items()}
    if type(value) is list:
        return list(map(_finite, value))
    return Decimal("0.5") if type(value) is Decimal and not value.is_finite() else value


def with_finite_numbers(record: Any) -> Any:
    """Encoding is much quicker than a walk, and shows that most records need none."""
    text = encode(record)
    return _finite(record) if b"NaN" in text or b"Infinity" in text else record


class Validator:
    def __init__(
        self, bundle: Bundle, key: str, *, dialect: str = keywords.DIALECT, formats: bool = False
    ) -> None:
        self._standalone = partial(bundle.standalone, key, dialect)
        self._place = bundle.places[key]
        self._places = bundle.places
        self._formats = formats

    @cached_property
    def _schema(self) -> Schema:
        return self._standalone()

    def _compile(self, hints_left_out: tuple[str, ...]) -> Any:
        import jsonschema_rs

        try:
            return jsonschema_rs.validator_for(
                _without(self._schema, hints_left_out), offline=True, validate_formats=self._formats
            )
        except (ValueError, jsonschema_rs.ReferencingError) as error:
            path = [str(step) for step in getattr(error, "instance_path", ())]
            place = self._places.get("".join(path[1:2]), self._place)
            raise invalid(error, place, path[2:]) from None

    @cached_property
    def _with_enums(self) -> Any:
        return self._compile(("minimum", "maximum"))

    @cached_property
    def _enforced(self) -> Any:
        return self._compile(keywords.HINTS)

    def check(self) -> None:
        """Refuses a broken schema."""
        self._with_enums.is_valid(None)

    def accepts(self, value: Any) -> bool:
        """Whether it meets all that the schema enforces."""
        return bool(self._enforced.is_valid(value))

    @cached_property
    def has_no_mismatch(self) -> Callable[[Any], bool]:
        """The quick way to ask, for each record."""
        is_valid: Callable[[Any], bool] = self._with_enums.is_valid
        return is_valid

    def mismatches(self, record: Any) -> list[Mismatch]:
        """At most one for each field."""
        if self.has_no_mismatch(record):
            return []
        record = _finite(record)
        found: dict[str, Mismatch] = {}
        for validator in (self._enforced, self._with_enums):
            for error in validator.iter_errors(record):
                for cause in _causes(error):
                    field = _field_of(cause)
                    only_observed = validator is self._with_enums
                    if not only_observed or cause.kind.name == "enum":
                        found.setdefault(field, Mismatch(field, cause.message[:200], only_observed))
        return list(found.values())


def _causes(error: Any) -> Iterator[Any]:
    """Inside an `anyOf`, the errors of the branch that got furthest."""

    def progress(branch: list[Any]) -> int:
        return max((2 * len(e.instance_path) + (e.kind.name != "type") for e in branch), default=0)

    branches = getattr(error.kind, "context", None)
    best = max(branches, key=progress) if branches else []
    if progress(best) <= 2 * len(error.instance_path):
        yield error
    else:
        for inner in best:
            yield from _causes(inner)


def _field_of(error: Any) -> str:
    steps = [pointers.ANY if isinstance(step, int) else step for step in error.instance_path]
    if error.kind.name == "required":
        steps.append(error.kind.property)
    return pointers.spell(steps)
