"""Saying what is wrong with a query that the engine will not take."""

import re
from collections.abc import Iterator, Mapping

from squashage.errors import InputError
from squashage.querying.expression import Kind
from squashage.querying.outline import Select
from squashage.querying.tokens import Token, Tokens
from squashage.text.names import suggestion

_UPDATES = "INSERT DELETE LOAD CLEAR DROP CREATE ADD MOVE COPY WITH".split()
_POSITION = re.compile(r"error at (\d+):(\d+): (.*)", re.DOTALL)


def invalid(cause: str, fix: str, code: str = "QUERY_INVALID") -> InputError:
    return InputError(code, cause, "the query", fix)


def an_update() -> InputError:
    fix = "Change the dump or the config, and build again."
    return invalid("it is an update, and the graph can only be read", fix, "QUERY_IS_UPDATE")


def refusal(text: str, prefixes: Mapping[str, str], said: str) -> InputError:
    """`said` is the engine's message, which seldom names the cause."""
    tokens = list(_tokens_of(text))
    words = [token.text.upper() for token in tokens if token.kind == "word"]
    if any("SERVICE" in word for word in words):
        fix = "Load the graph into a triple store to query other endpoints with it."
        return invalid("SERVICE is not supported", fix, "QUERY_REMOTE")
    if next((word for word in words if word not in ("PREFIX", "BASE")), "") in _UPDATES:
        return an_update()
    known = {*prefixes, *re.findall(r"(?i)\bPREFIX\s*([\w.-]*):", text)}
    labels = [token.text.partition(":")[0] for token in tokens if token.kind == "name"]
    if (label := next((one for one in labels if one not in known), None)) is not None:
        cause = f"the prefix {label}: is not declared. {suggestion(label, prefixes)}"
        if label in ("", "vocab"):
            cause = f"the prefix {label}: is not known, as no prefixes beside the graph are its own"
        return invalid(cause, f"Declare it, or use one of these: {': '.join(prefixes)}:")
    fix = "Write a SELECT, ASK, CONSTRUCT or DESCRIBE query in SPARQL 1.1."
    return invalid(_placed(said, text), fix)


def _tokens_of(text: str) -> Iterator[Token]:
    tokens = Tokens(text)
    while (token := tokens.take()).text:
        yield token


def check_grouping(select: Select) -> None:
    """The engine would not see such a variable inside what `Rewriting` puts around it."""
    inputs = [one for column in select.columns.values() for one in column.inputs()]
    if select.grouped_by is None and not any(one.is_aggregate for one in inputs):
        return
    if select.has_all_columns:
        raise invalid("SELECT * cannot go with GROUP BY", "Name the columns.")
    known = set(select.grouped_by or ())
    for name, column in select.columns.items():
        for one in column.inputs():
            if one.kind is Kind.VARIABLE and one.name not in known:
                fix = f"Add it to GROUP BY, or write (SAMPLE({one.name}) AS {one.name}_)."
                raise invalid(f"{one.name} is neither grouped nor aggregated", fix)
        known.add(name)


def _placed(said: str, text: str) -> str:
    found = _POSITION.match(said)
    if found is None:
        return said
    line, column = int(found[1]), int(found[2])
    before = "".join(text.split("\n")[line - 1 : line])[: column - 1]
    # The engine has often read a few letters past the fault.
    near = f", at or just before the end of {before[-30:].strip()!r}" if before.strip() else ""
    return f"line {line}, column {column}: unexpected text{near}"
