"""Turning decoded JSON into typed sections, with errors that name the key and suggest the fix."""

import json
import re
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

import msgspec
from msgspec import inspect

from squashage.errors import ConfigError
from squashage.model import pointers
from squashage.rdf.iris import is_iri
from squashage.text.names import suggestion

T = TypeVar("T")
# It is slow, and a dump has a refinement for each class.
_type_info: Callable[[Any], inspect.Type] = cache(inspect.type_info)


def convert(value: Any, kind: type[T], file: str) -> T:
    try:
        _check(value, _type_info(kind), "")
        return msgspec.convert(value, kind)
    except ConfigError as error:
        raise error.at(file) from None
    except msgspec.ValidationError as error:
        cause, _, path = str(error).partition(" - at `$")
        cause = re.sub(r"`([^`]*)`", lambda quoted: _in_json_words(quoted[1]), cause)
        fix = "Add it." if "missing" in cause else "Change the value."
        problem = ConfigError("CONFIG_INVALID", cause[0].lower() + cause[1:], path.strip(".`"), fix)
        raise problem.at(file) from None


def _in_json_words(types: str) -> str:
    names = {
        "str": "string",
        "int": "integer",
        "bool": "boolean",
        "decimal": "number",
        "float": "number",
    }
    return (
        " or ".join(names.get(name, name) for name in types.split(" | ") if name != "null")
        or "null"
    )


def _below(place: str, key: object) -> str:
    return f"{place}.{key}" if place else str(key)


def _check(value: Any, kind: inspect.Type, place: str) -> None:
    """Finds the faults that have a better message than the converter's own."""
    if isinstance(kind, inspect.Metadata):
        _check_format(value, (kind.extra_json_schema or {}).get("format"), place)
        _check(value, kind.type, place)
    elif isinstance(kind, inspect.UnionType):
        _check_union(value, kind, place)
    elif isinstance(kind, inspect.LiteralType) and isinstance(value, str):
        _check_choice(value, [str(choice) for choice in kind.values], place)
    elif isinstance(kind, inspect.ListType) and isinstance(value, list):
        for number, item in enumerate(value):
            _check(item, kind.item_type, f"{place}[{number}]")
    elif isinstance(kind, inspect.DictType) and isinstance(value, dict):
        for key, member in value.items():
            _check(member, kind.value_type, _below(place, key))
    elif isinstance(kind, inspect.StructType) and isinstance(value, dict):
        fields = {field.encode_name: field.type for field in kind.fields}
        for key, member in value.items():
            if key in fields:
                _check(member, fields[key], _below(place, key))
            elif key != kind.tag_field:
                fix = suggestion(str(key), fields)
                raise ConfigError("CONFIG_UNKNOWN_KEY", "unknown key", _below(place, key), fix)


def _check_union(value: Any, union: inspect.UnionType, place: str) -> None:
    tagged = {
        str(kind.tag): kind
        for kind in union.types
        if isinstance(kind, inspect.StructType) and kind.tag is not None
    }
    if tagged and isinstance(value, dict):
        key = str(next(iter(tagged.values())).tag_field)
        _check_choice(str(value.get(key, "")), list(tagged), _below(place, key))
        _check(value, tagged[value[key]], place)
    else:
        for kind in union.types:
            _check(value, kind, place)


def _check_choice(value: str, choices: list[str], place: str) -> None:
    if value not in choices:
        cause = f"{json.dumps(value)} is not one of {', '.join(choices)}"
        raise ConfigError("CONFIG_INVALID", cause, place, suggestion(value, choices))


def _check_format(value: Any, format_name: object, place: str) -> None:
    if not isinstance(value, str):
        return
    if format_name == "json-pointer" or (format_name == "table-pointer" and value):
        pointers.parse(value, place)
    elif format_name == "iri" and not is_iri(value):
        fix = "Write an absolute IRI without spaces, such as https://example.org/name."
        raise ConfigError("IRI_INVALID", f"{value!r} is not an IRI", place, fix)
