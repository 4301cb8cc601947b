"""Saying what is wrong with a query that the engine will not take."""

import re
from collections.abc import Iterator, Mapping

from squashage.errors import InputError
from squashage.querying.expression import Kind
from squashage.querying.outline import Select
from squashage.querying.tokens import Token, Tokens
from squashage.text.names import suggestion

_UPDATES = "INSERT DELETE LOAD CLEAR DROP CREATE ADD MOVE COPY WITH".split()
_HABITS = [
    ("= =", "Compare with one =."),
    (r"\b(AND|OR)\b", "Write && for AND, and || for OR."),
    (r"\b(LOWER|UPPER|LEN|LENGTH|SUBSTRING) \(", "SPARQL has LCASE, UCASE, STRLEN and SUBSTR."),
    (r"\bLIKE\b", "For LIKE, write CONTAINS(?text, ...) or REGEX(?text, ...)."),
    (
        r"SELECT (DISTINCT )?(variable )*(?!WHERE)[A-Z_]+ \(",
        "Write (COUNT(*) AS ?n), brackets and all.",
    ),
    (r"variable (ASC|DESC)(?! \()", "Write ORDER BY DESC(?n)."),
    (r"BY number", "Name the column's variable, and not its position."),
    ("SELECT|ASK|CONSTRUCT|DESCRIBE", "Check for a missing '.' or ';' between two patterns."),
    ("", "Write a SELECT, ASK, CONSTRUCT or DESCRIBE query."),
]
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
        cause, nearest = f"the prefix {label}: is not declared", suggestion(label, prefixes)
        if label in ("", "vocab"):
            cause = f"the prefix {label}: is not known, as no prefixes beside the graph are its own"
        fix = f"Declare it, or use one of these: {': '.join(prefixes)}:"
        return invalid(cause, f"{nearest} {fix}" if nearest.endswith("?") else fix)
    return invalid(_placed(said, text), _fix_for(tokens))


def _fix_for(tokens: list[Token]) -> str:
    if any(re.search(r"\\[^tbnrf\"'uU]", one.text.replace("\\\\", "")) for one in tokens):
        return "In a text, write a backslash twice."
    # With no user's text left in it, so that none is taken for syntax.
    bare = " ".join(
        one.text.upper() if one.kind in ("word", "mark") else one.kind for one in tokens
    )
    for pair in ("{}", "()"):
        if bare.count(pair[0]) != bare.count(pair[1]):
            return (
                f"It has {bare.count(pair[0])} of {pair[0]} and {bare.count(pair[1])} of {pair[1]}."
            )
    if any(one.kind == "iri" and ":" not in one.text for one in tokens) and "BASE" not in bare:
        return "Write an IRI in full, or with a prefix."
    return next(fix for sign, fix in _HABITS if re.search(sign, bare))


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
