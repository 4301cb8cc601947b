"""The query that the engine is given: one that means the same, and cannot go wrong in silence.

`?a * ?b` becomes `COALESCE(?a * ?b, <times>(?a, ?b))`, so Python works only on the rows that the
engine cannot. Around each whole expression is one more such call, which notes that it failed.
"""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, NamedTuple

from pyoxigraph import Literal, NamedNode, Store

from squashage.querying import numbers, ordering
from squashage.querying.aggregates import Count, Extreme, Joined, Total
from squashage.querying.expression import Expression, Kind, Pattern, Role, Use
from squashage.rdf.namespaces import SQUASHAGE, XSD

_STAND_INS = numbers.FUNCTIONS | ordering.FUNCTIONS
_UNBOUND = NamedNode(f"{SQUASHAGE}query:unbound")
_Spelling = Callable[[Expression], str]


class Failed(NamedTuple):
    """An expression that had no value, with a row for which it had none."""

    use: Use
    inputs: dict[str, Any]
    """By their text. An unbound one is `None`."""


class Rewriting:
    """Gives the text and the functions that it calls, and hears of what fails as it is run."""

    def __init__(self, replaced: Mapping[str, str] | None = None) -> None:
        """`replaced` has what to write for some inputs, by their text."""
        self._replaced = replaced or {}
        self.functions: dict[NamedNode, Callable[..., Any]] = {}
        self.aggregates: dict[NamedNode, Callable[[], Any]] = {}
        self.failed: dict[Use, Failed] = {}
        self.not_numbers: dict[Expression, Any] = {}
        """For each sum or mean that met one."""
        self._aggregates: dict[str, str] = {}
        self._patterns = 0

    def pattern(self, pattern: Pattern) -> str:
        """It may be written twice, and a blank node's name may be used in only one."""
        self._patterns += 1
        ending = f"_{self._patterns}"
        texts = (part if isinstance(part, str) else self._use(part) for part in pattern)
        return "".join(text + ending if text.startswith(" _:") else text for text in texts)

    def _named(self, function: Any, among: dict[NamedNode, Any]) -> NamedNode:
        name = NamedNode(f"{SQUASHAGE}query:{len(self.functions) + len(self.aggregates)}")
        among[name] = function
        return name

    def _call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self._named(function, self.functions)}({', '.join(arguments)})"

    def _use(self, use: Use) -> str:
        text = self.expression(use.expression)
        if _may_fail(use):
            inputs = {one.text: self.expression(one) for one in use.expression.inputs()}
            values = [f"COALESCE({one}, {_UNBOUND})" for one in inputs.values()]
            noted = self._call(partial(self._note, use, list(inputs)), *values)
            text = f"IF({text}, true, false)" if use.role is Role.TEST else text
            text = f"COALESCE({text}, {noted})"
        return self._call(_sort_key, text) if use.role is Role.ORDER else text

    def _note(self, use: Use, names: list[str], *values: Any) -> None:
        # A row that lacks a value says less than one that has the wrong kind.
        known = self.failed.get(use)
        if known is None or (None in known.inputs.values() and _UNBOUND not in values):
            bound = [None if value == _UNBOUND else value for value in values]
            self.failed[use] = Failed(use, dict(zip(names, bound, strict=True)))

    def expression(self, expression: Expression) -> str:
        if expression.text in self._replaced:
            return self._replaced[expression.text]
        if expression.is_aggregate:
            if expression.text not in self._aggregates:
                self._aggregates[expression.text] = self._aggregate(expression)
            return self._aggregates[expression.text]
        if expression.kind is Kind.EXISTS:
            return f"{expression.name} {{{self.pattern(expression.pattern)}"
        if expression.name == "ISNUMERIC" and len(expression.parts) == 1:
            value = self.expression(expression.parts[0])
            may_be = f"isLiteral({value}) && DATATYPE({value}) != <{XSD}string>"
            return f"(isNumeric({value}) || ({may_be} && {self._call(_is_numeric, value)}))"
        if not _has_a_stand_in(expression):
            return _spelt(expression, self.expression)
        return f"COALESCE({self._in_the_engine(expression)}, {self._in_python(expression)})"

    def _in_the_engine(self, expression: Expression) -> str:
        if _has_a_stand_in(expression) or expression.kind is Kind.BRACKETS:
            return _spelt(expression, self._in_the_engine)
        return self.expression(expression)

    def _in_python(self, expression: Expression) -> str:
        bare = expression.bare
        if not _has_a_stand_in(bare):
            return self.expression(bare)
        return self._call(_STAND_INS[bare.name], *map(self._in_python, bare.parts))

    def _aggregate(self, call: Expression) -> str:
        role = Role.COUNTED if call.name in ("COUNT", "SAMPLE") else Role.AGGREGATED
        value = self._use(Use(role, call.parts[0].bare))
        if call.name in ("MIN", "MAX"):
            return f"{self._named(partial(Extreme, call.name == 'MAX'), self.aggregates)}({value})"
        if call.name in ("SUM", "AVG"):
            refuse = partial(self.not_numbers.setdefault, call)
            total = partial(Total, call.name == "AVG", call.is_distinct, refuse)
            return f"{self._named(total, self.aggregates)}({value})"
        if call.name == "GROUP_CONCAT":
            joined = partial(Joined, _text_of(call.separator or '" "'), call.is_distinct)
            return f"{self._named(joined, self.aggregates)}({value})"
        if call.name == "COUNT" and call.parts[0].bare.kind not in (Kind.VARIABLE, Kind.CONSTANT):
            counted = partial(Count, _UNBOUND, call.is_distinct)
            return f"{self._named(counted, self.aggregates)}(COALESCE({value}, {_UNBOUND}))"
        return f"{call.name}({'DISTINCT ' * call.is_distinct}{value})"


def _text_of(string: str) -> str:
    rows: Any = Store().query(f"SELECT (STR({string}) AS ?text) {{}}")
    return str(next(rows)[0].value)


def _sort_key(term: Any) -> Literal:
    return Literal(ordering.sort_key(term))


def _is_numeric(term: Any) -> Literal:
    return Literal(numbers.number_of(term) is not None)


def _has_a_stand_in(expression: Expression) -> bool:
    return expression.name in _STAND_INS and bool(expression.parts)


def _may_fail(use: Use) -> bool:
    """In a way that is worth a word. A variable may well be unbound."""
    if use.expression.kind is Kind.VARIABLE:
        return use.role in (Role.TEST, Role.AGGREGATED)
    return not (_is_sure(use.expression) or use.expression.is_aggregate)


def _is_sure(expression: Expression) -> bool:
    if expression.name in ("!", "&&", "||", "("):
        return all(map(_is_sure, expression.parts))
    return expression.kind in (Kind.EXISTS, Kind.CONSTANT) or expression.name == "BOUND"


def _spelt(expression: Expression, spell: _Spelling) -> str:
    name, parts = expression.name, list(map(spell, expression.parts))
    if expression.kind is Kind.OPERATOR:
        return f" {name} ".join(parts) if parts[1:] else f"{name} {parts[0]}"
    if expression.kind is Kind.LIST:
        return f"{parts[0]} {name} ({', '.join(parts[1:])})"
    if expression.kind is Kind.CALL:
        return f"{name}({', '.join(parts)})"
    return f"({parts[0]})" if expression.kind is Kind.BRACKETS else name
