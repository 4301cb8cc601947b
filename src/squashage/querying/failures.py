"""Telling why an expression had no value for some rows, and what to write instead."""

from collections.abc import Iterator
from typing import Any

from pyoxigraph import BlankNode, Literal, NamedNode, Store

from squashage.querying.expression import ARITHMETIC, COMPARISONS, Expression, Kind
from squashage.querying.numbers import is_text, number_of
from squashage.querying.outline import Outline
from squashage.querying.remarks import Remark, described, excerpt
from squashage.querying.rewriting import Failed, Rewriting
from squashage.rdf.namespaces import XSD, local_name
from squashage.text.names import suggestion

_OF_NUMBERS = {*ARITHMETIC, *"SUM AVG ABS CEIL FLOOR ROUND".split()}
_OF_TEXTS = (
    "STRLEN SUBSTR UCASE LCASE STRSTARTS STRENDS CONTAINS STRBEFORE STRAFTER ENCODE_FOR_URI "
    "CONCAT REGEX REPLACE MD5 SHA1 SHA256 SHA384 SHA512"
).split()
_OF_TIMES = "YEAR MONTH DAY HOURS MINUTES SECONDS TZ".split()
_NO_VALUE = "QUERY_NO_VALUE"


def about_failures(rewriting: Rewriting, outline: Outline, store: Store) -> Iterator[Remark]:
    for call, value in rewriting.not_numbers.items():
        code, cause, fix = _cause(call, [value], outline)
        yield Remark(code, f"{excerpt(call.text)} is empty for some groups: {cause}. {fix}")
    for failed in rewriting.failed.values():
        row, (role, expression) = _Row(failed, outline, store), failed.use
        culprit, values = row.culprit(expression)
        if culprit.kind is Kind.VARIABLE and culprit.name not in outline.fields:
            # `about_variables` tells of it.
            continue
        if any(isinstance(one, BlankNode) for one in failed.inputs.values()):
            code, cause, fix = _NO_VALUE, "one has a blank node", "Test for it with isBlank."
        elif (value := row.value(culprit)) is not None:
            cause = f"{excerpt(culprit.text)} is {described(value)}, and neither true nor false"
            code, fix = _NO_VALUE, "Compare it with something, or test it with BOUND."
        elif culprit.is_aggregate:
            # It has had a remark of its own, or its group is empty.
            continue
        else:
            code, cause, fix = _cause(culprit, values, outline)
        said = f"{excerpt(expression.text)} has no value for some rows: {cause}"
        yield Remark(code, f"{said}. {role.value}. {fix}")


def about_variables(outline: Outline) -> Iterator[Remark]:
    """Those that nothing gives a value, as when one is misspelt."""
    parts = (part for whole in outline.expressions for part in whole.walk())
    used = [part.name for part in parts if part.kind is Kind.VARIABLE] + outline.in_the_template
    for name in dict.fromkeys(used):
        if name not in outline.fields:
            nearest = suggestion(name, outline.fields)
            yield Remark(_NO_VALUE, f"nothing in the query gives {name} a value. {nearest}")


class _Row:
    """Works out the parts of an expression, for the row that it failed on."""

    def __init__(self, failed: Failed, outline: Outline, store: Store) -> None:
        self._outline, self._store = outline, store
        self._names = {text: f"?input{number}" for number, text in enumerate(failed.inputs)}
        values = [_in_sparql(value) for value in failed.inputs.values()]
        self._data = f"VALUES ({' '.join(self._names.values())}) {{({' '.join(values)})}}"

    def value(self, expression: Expression) -> Any:
        rewriting = Rewriting(self._names)
        text = f"SELECT ({rewriting.expression(expression)} AS ?value) {{ {self._data} }}"
        rows: Any = self._store.query(
            self._outline.prologue + text,
            prefixes=self._outline.given_prefixes,
            custom_functions=rewriting.functions,
            custom_aggregate_functions=rewriting.aggregates,
        )
        return next(rows)[0]

    def culprit(self, expression: Expression) -> tuple[Expression, list[Any]]:
        """The innermost part that fails, with the values of its own parts."""
        parts = [] if expression.is_aggregate else [part.bare for part in expression.parts]
        values = list(map(self.value, parts))
        tried = list(zip(parts, values, strict=True))
        if expression.name == "IF" and values[0] == Literal(False):
            del tried[1]
        failing = next((part for part, value in tried if value is None), None)
        return (expression, values) if failing is None else self.culprit(failing)


def _in_sparql(value: Any) -> str:
    if isinstance(value, NamedNode | Literal):
        return str(value)
    return "UNDEF" if value is None else "<urn:blank>" if isinstance(value, BlankNode) else "0"


def _cause(culprit: Expression, values: list[Any], outline: Outline) -> tuple[str, str, str]:
    """A code, the cause, and the fix."""
    name = culprit.name
    if not culprit.parts:
        return _NO_VALUE, *_lacks_a_value(culprit, outline)
    operands = list(zip([part.bare for part in culprit.parts], values, strict=True))
    said = [f"{_with_field(part, outline)} is {described(value)}" for part, value in operands]
    cause = (
        " and ".join(
            text
            for text, part in zip(said, culprit.parts, strict=True)
            if part.kind is not Kind.CONSTANT
        )
        or f"{excerpt(culprit.text)} has none"
    )
    for at, (part, value) in enumerate(operands):
        if is_text(value) and (datatype := _wanted_of_a_text(name, values, at)):
            if name == "+" and not any(map(str.isdigit, value.value)):
                return _NO_VALUE, said[at], "To join texts, write CONCAT(?one, ?other)."
            if part.kind is Kind.CONSTANT:
                return (
                    _NO_VALUE,
                    f"{cause}, and {excerpt(part.text)} is a text",
                    _retyped(value, datatype),
                )
            cause = f"{_with_field(part, outline)} holds texts, such as {excerpt(str(value))}"
            return "QUERY_TEXT_NOT_CAST", cause, f"Write xsd:{datatype}({excerpt(part.text)})."
        takes_text = name in _OF_TEXTS and (at == 0 or name != "SUBSTR")
        if takes_text and not is_text(value):
            return _NO_VALUE, said[at], f"{name} takes texts: write STR({excerpt(part.text)})."
    return _NO_VALUE, cause, _fix(culprit, values)


def _retyped(text: Literal, datatype: str) -> str:
    if datatype == "decimal":
        return "Leave out its quotes."
    midnight = "T00:00:00" if datatype == "dateTime" and "T" not in text.value else ""
    return f'Write "{excerpt(text.value)}{midnight}"^^xsd:{datatype}.'


def _lacks_a_value(culprit: Expression, outline: Outline) -> tuple[str, str]:
    name = culprit.name
    if culprit.kind is not Kind.VARIABLE:
        return f"{excerpt(culprit.text)} has none", "Check how it is written."
    for column in (select.columns.get(name) for select in outline.selects):
        if column and any(one.is_aggregate for one in column.inputs()):
            return f"{name} is unbound there", f"In HAVING, write {excerpt(column.text)} for it."
    fix = f"Test it with BOUND({name}), or give it a default, as in COALESCE({name}, 0)."
    return f"{name} is unbound there", fix


def _with_field(part: Expression, outline: Outline) -> str:
    field = outline.fields.get(part.name) if part.kind is Kind.VARIABLE else ""
    return f"{part.text} (the field {field})" if field else excerpt(part.text)


def _wanted_of_a_text(name: str, values: list[Any], at: int) -> str:
    """The datatype that a text would need to have there, if that is the fault."""
    if name in _OF_TIMES:
        return "dateTime" if "T" in values[at].value else "date"
    other = values[at - 1]
    if name in COMPARISONS and number_of(other) is None:
        is_typed = isinstance(other, Literal) and other.datatype.value.startswith(XSD)
        return local_name(other.datatype.value) if is_typed and not is_text(other) else ""
    return "decimal" if name in _OF_NUMBERS or name in COMPARISONS else ""


def _fix(culprit: Expression, values: list[Any]) -> str:
    last = excerpt(culprit.parts[-1].text)
    datatypes = {value.datatype.value for value in values if isinstance(value, Literal)}
    if culprit.name == "/" and (divisor := number_of(values[1])) and not divisor.value:
        return f"Nothing can be divided by zero: keep the rows where {last} != 0."
    if datatypes == {f"{XSD}date", f"{XSD}dateTime"}:
        return "Put xsd:dateTime( ) around the date, or xsd:date( ) around the time."
    if culprit.name in ("REGEX", "REPLACE"):
        return "Check the pattern, which can neither look around nor refer back."
    if culprit.name in _OF_NUMBERS:
        return "Keep the rows that have numbers, with FILTER(isNumeric( ))."
    return "Leave such values out with a FILTER, or give a default with COALESCE."
