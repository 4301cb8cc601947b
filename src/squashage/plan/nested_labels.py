"""`rdfsLabel` and `rdfsComment` from a field inside an object. They are the record's."""

from collections.abc import Iterator
from typing import Any

from squashage.model.pointers import ANY, ANY_DEPTH, Steps
from squashage.model.values import text_of
from squashage.operations.effects import Effect, Mark
from squashage.plan.rule import Rule
from squashage.rdf.triples import Term, tagged


def is_nested_label(mark: Mark) -> bool:
    """With `**`, every node that has the field gets a label of its own instead."""
    return mark.effect is Effect.ALSO and len(mark.steps) > 1 and ANY_DEPTH not in mark.steps


def is_a_label(value: Any) -> bool:
    """An empty text calls a record nothing."""
    if type(value) is str:
        return bool(value.strip())
    return value is not None and type(value) not in (dict, list)


def nested_labels(record: dict[str, Any], rule: Rule, steps: Steps) -> Iterator[Term]:
    """From the record and not from its triples, since a link may take the object's place."""
    return _texts(record, rule, steps, record, None)


def _texts(
    value: Any, rule: Rule, steps: Steps, holder: dict[str, Any], key: str | None
) -> Iterator[Term]:
    if type(value) is list:
        rest = steps[1:] if steps[:1] == (ANY,) else steps
        for item in value:
            yield from _texts(item, rule.item(), rest, holder, key)
    elif type(value) is dict:
        for name, member in value.items():
            if rule.is_map and steps[:1] in ((), (ANY,), (name,)):
                yield from _texts(member, rule.entry(), steps[1:], holder, name)
            elif steps and not rule.is_map:
                field = rule.member(name)
                if steps[0] in (ANY, field.name) and not field.dropped:
                    yield from _texts(member, field, steps[1:], value, key)
    elif is_a_label(value) and not steps and value not in rule.no_values:
        tag = rule.language.tag_for(holder, key) if rule.language else None
        yield tagged(value, tag) if tag and type(value) is str else text_of(value)
