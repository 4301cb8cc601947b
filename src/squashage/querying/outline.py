"""As much of a query as it takes to check its answer: its expressions, and the terms it names.

The engine has no way to show what it has parsed. Whether a query is valid is still its to say.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from squashage.querying.expression import Expression, Kind, Pattern, Role, Use
from squashage.querying.tokens import Token, Tokens, UnreadableError

_AFTER_A_CLAUSE = re.compile(r"HAVING|ORDER|LIMIT|OFFSET|VALUES|WHERE|FROM", re.IGNORECASE)
_COUNTS = ("LIMIT", "OFFSET")
_NOTHING = Token("mark", "")


class Mention(NamedTuple):
    """A constant that the graph should have, as it was written."""

    text: str
    field: str
    """For an object, its predicate, if that is one name."""
    is_predicate: bool
    subject: str
    """The variable that its statement is about, if any."""
    is_data: bool
    """It is one of some `VALUES`."""


@dataclass
class Select:
    """The columns of a query or a subquery, and how it groups its rows."""

    columns: dict[str, Expression] = field(default_factory=dict)
    has_all_columns: bool = False
    grouped_by: list[str] | None = None


class Outline:
    """Reads a query. Its `prefixes` are those given, and those that it declares."""

    def __init__(self, text: str, prefixes: Mapping[str, str]) -> None:
        self._tokens = Tokens(text)
        self.given_prefixes = dict(prefixes)
        self.prefixes = dict(prefixes)
        self.prologue = ""
        self.selects: list[Select] = []
        self.mentions: list[Mention] = []
        self.expressions: list[Expression] = []
        self.fields: dict[str, str] = {}
        """For each variable that can have a value, the predicate that gives it one, if any."""
        self.classes: dict[str, set[str]] = defaultdict(set)
        """For each variable, what it is said to be `a`."""
        self.in_the_template: list[str] = []
        self.has_alternatives = False
        self.default_graphs: list[str] = []
        """Those after `FROM`, as they were written."""
        self.named_graphs: list[str] = []
        self._read_prologue()
        self.pattern: Pattern = [self.prologue, *self._group(is_whole=True)]

    def _read_prologue(self) -> None:
        tokens = self._tokens
        while keyword := tokens.accept("PREFIX|BASE|VERSION"):
            label = tokens.take().text
            if keyword == "PREFIX":
                self.prefixes[label[:-1]] = tokens.take().text[1:-1]
        self.prologue = tokens.since(0) + "\n"

    def _group(self, *, is_whole: bool = False, keyword: str = "") -> Pattern:
        """Up to its closing brace. It may be that of the `keyword` VALUES or CONSTRUCT."""
        tokens, select = self._tokens, Select()
        pattern: Pattern = []
        statement: list[Token] = []
        tests: list[Expression] = []
        opened_by = ""
        while True:
            first, token = tokens.start(), tokens.peek()
            word = token.text.upper() if token.kind == "word" else ""
            if not token.text or token.text == "\\":
                if token.text or not is_whole:
                    raise UnreadableError
                return pattern
            if word.startswith("SELECT"):
                self.selects.append(select := Select())
            if word and (clause := self._clause(select, tests)):
                pattern += clause
                statement = []
                continue
            start = tokens.at
            self._term()
            if token.kind == "blank" or word in ("TRUE", "FALSE"):
                pattern.append(f" {word.lower() or token.text}")
            else:
                pattern.append(tokens.since(start))
            if token.text == "}":
                return pattern
            if token.text == "{":
                pattern += self._group(keyword=keyword or opened_by)
                opened_by = ""
            elif word in ("VALUES", "CONSTRUCT") and tokens.peek().text.upper() != "WHERE":
                opened_by = word
            self.has_alternatives |= word == "UNION"
            self._note(Token(token.kind, tokens.since(first)), statement, keyword)
            statement = [] if token.text in ".{" else [*statement, token]

    def _note(self, token: Token, statement: list[Token], keyword: str) -> None:
        """`statement` has the tokens before it, from its subject on."""
        *_, earlier, before = _NOTHING, _NOTHING, *statement[-2:]
        is_one_name = before.kind in ("name", "iri") or before.text == "a"
        field = before.text if is_one_name and earlier.text not in ("|", "^", "!") else ""
        name = f"?{token.text[1:]}"
        if token.kind in ("iri", "name") and before.text.upper() in ("FROM", "NAMED"):
            is_named = before.text.upper() == "NAMED"
            (self.named_graphs if is_named else self.default_graphs).append(token.text)
        if token.kind == "variable" and keyword == "CONSTRUCT":
            self.in_the_template.append(name)
        elif token.kind == "variable":
            self.fields[name] = self.fields.get(name) or field * (field != "a")
        elif token.kind in ("iri", "name", "string", "number") and keyword != "CONSTRUCT":
            subject = _subject_of(statement, is_an_object=bool(field))
            if field == "a":
                self.classes[subject].add(token.text)
            is_second = statement == [before] and before.kind == "variable"
            is_predicate = (is_second or before.text in (";", "[")) and not keyword
            if before.text.upper() not in _COUNTS:
                self.mentions.append(
                    Mention(token.text, field, is_predicate, subject, bool(keyword))
                )

    def _term(self) -> Token:
        """Takes a token, and with a string its language or datatype."""
        tokens = self._tokens
        token = tokens.take()
        if token.kind == "string" and not tokens.accept("@[a-z0-9-]+") and tokens.accept(r"\^\^"):
            tokens.take()
        return token

    def _clause(self, select: Select, tests: list[Expression]) -> Pattern:
        """One that holds expressions, if such a one starts here."""
        tokens = self._tokens
        keyword = tokens.accept("FILTER|BIND|SELECT|GROUP|HAVING|ORDER")
        if keyword == "FILTER":
            return self._filters(tests)
        if keyword == "BIND":
            return [" BIND", *self._named({})]
        if keyword == "SELECT":
            pattern: Pattern = [" SELECT ", tokens.accept("DISTINCT|REDUCED"), " "]
            select.has_all_columns = bool(tokens.accept(r"\*"))
            pattern += ["*"] if select.has_all_columns else []
            return pattern + self._each(lambda: self._named(select.columns))
        if keyword == "HAVING":
            each = self._each(lambda: ["(", self._use(Role.TEST, self._primary), ")"])
            return [" HAVING ", *each]
        if keyword:
            tokens.expect("BY")
        if keyword == "GROUP":
            keys: dict[str, Expression] = {}
            pattern = [" GROUP BY ", *self._each(lambda: self._named(keys))]
            select.grouped_by = list(keys)
            return pattern
        return [" ORDER BY ", *self._each(self._sort_key)] if keyword else []

    def _filters(self, tests: list[Expression]) -> Pattern:
        """One for each side of `&&`, so that the engine can try each as early as it may."""
        pattern: Pattern = []
        for test in _conjuncts(self._use(Role.TEST, self._primary).expression):
            pattern += [" FILTER(", Use(Role.TEST, _guarded(test, tests)), ")"]
            tests.append(test)
        return pattern

    def _each(self, read: Callable[[], Pattern]) -> Pattern:
        pattern: Pattern = []
        while True:
            kind, text = self._tokens.peek()
            if (kind == "mark" and text != "(") or (kind == "word" and _AFTER_A_CLAUSE.match(text)):
                return pattern
            pattern += [*read(), " "]

    def _sort_key(self) -> Pattern:
        direction = self._tokens.accept(r"(?:ASC|DESC)\b") or "ASC"
        if self._tokens.peek().kind == "number":
            raise UnreadableError
        return [f"{direction}(", self._use(Role.ORDER, self._primary), ")"]

    def _named(self, columns: dict[str, Expression]) -> Pattern:
        """A variable, a call, or an expression in brackets that may have `AS ?name`."""
        tokens = self._tokens
        is_in_brackets = bool(tokens.accept(r"\("))
        if not is_in_brackets and tokens.peek().kind == "number":
            raise UnreadableError
        use = self._use(Role.VALUE, self._expression if is_in_brackets else self._primary)
        name = f"?{tokens.take().text[1:]}" if is_in_brackets and tokens.accept("AS") else ""
        if is_in_brackets:
            tokens.expect(r"\)")
        if name:
            columns[name] = use.expression
            self.fields.setdefault(name, "")
            # The engine takes no bare variable for this in GROUP BY.
            return ["(COALESCE(", use, f") AS {name})"]
        if use.expression.bare.kind is Kind.VARIABLE:
            columns[use.expression.bare.name] = use.expression
            return [use.expression.bare.name]
        return ["(", use, ")"]

    def _use(self, role: Role, read: Callable[[], Expression]) -> Use:
        expression = read().bare
        self.expressions.append(expression)
        return Use(role, expression)

    def _expression(self) -> Expression:
        return self._chain(r"\|\|", lambda: self._chain("&&", self._comparison))

    def _chain(self, operators: str, read: Callable[[], Expression]) -> Expression:
        start, left = self._tokens.start(), read()
        while operator := self._tokens.accept(operators):
            is_a_list = operator in ("||", "&&") and left.name == operator
            parts = [*(left.parts if is_a_list else [left]), read()]
            left = Expression(Kind.OPERATOR, operator, self._tokens.since(start), parts)
        return left

    def _comparison(self) -> Expression:
        tokens = self._tokens
        start = tokens.start()
        left = self._chain("[<>!]=|[<>=]", self._sum)
        is_negated = tokens.accept("NOT")
        if not tokens.accept("IN"):
            return left
        parts = [left, *self._arguments()]
        return Expression(Kind.LIST, "NOT IN" if is_negated else "IN", tokens.since(start), parts)

    def _sum(self) -> Expression:
        return self._chain("[+-]", lambda: self._chain("[*/]", self._unary))

    def _unary(self) -> Expression:
        start = self._tokens.start()
        # The engine takes a number's sign for an operator too.
        if not (sign := self._tokens.accept("[!+-]")):
            return self._primary()
        parts = [self._unary()]
        return Expression(Kind.OPERATOR, sign, self._tokens.since(start), parts)

    def _primary(self) -> Expression:
        tokens = self._tokens
        start = tokens.start()
        if tokens.accept(r"<<\("):
            parts = [self._primary() for _ in range(3)]
            tokens.expect(r"\)>>")
            return Expression(Kind.CALL, "TRIPLE", tokens.since(start), parts)
        if tokens.accept(r"\("):
            parts = [self._expression()]
            tokens.expect(r"\)")
            return Expression(Kind.BRACKETS, "(", tokens.since(start), parts)
        if tokens.peek().kind == "word" and (keyword := tokens.accept("NOT|EXISTS")):
            tokens.expect("EXISTS" if keyword == "NOT" else r"\{")
            tokens.accept(r"\{" if keyword == "NOT" else "")
            pattern, name = self._group(), "NOT EXISTS" if keyword == "NOT" else keyword
            return Expression(Kind.EXISTS, name, tokens.since(start), pattern=pattern)
        kind, text = self._term()
        if kind == "mark":
            raise UnreadableError
        if kind == "variable":
            return Expression(Kind.VARIABLE, f"?{text[1:]}", text)
        if kind in ("word", "name", "iri") and tokens.peek().text == "(":
            return self._call(start, text.upper() if kind == "word" else self._whole(text))
        text = text.lower() if kind == "word" else tokens.since(start)
        return Expression(Kind.CONSTANT, text, text)

    def _whole(self, name: str) -> str:
        label, _, local = name.partition(":")
        return f"<{self.prefixes[label]}{local}>" if label in self.prefixes else name

    def _call(self, start: int, name: str) -> Expression:
        tokens, call = self._tokens, Expression(Kind.CALL, name, "")
        if not call.is_aggregate:
            call.parts = self._arguments()
        else:
            tokens.expect(r"\(")
            call.is_distinct = bool(tokens.accept("DISTINCT"))
            is_of_all = tokens.accept(r"\*")
            call.parts = [Expression(Kind.CONSTANT, "*", "*") if is_of_all else self._expression()]
            if tokens.accept(";") and tokens.accept("SEPARATOR") and tokens.accept("="):
                kind, call.separator = tokens.take()
                if kind != "string":
                    raise UnreadableError
            tokens.expect(r"\)")
        call.text = tokens.since(start)
        return call

    def _arguments(self) -> list[Expression]:
        self._tokens.expect(r"\(")
        parts: list[Expression] = []
        while not self._tokens.accept(r"\)"):
            if parts:
                self._tokens.expect(",")
            parts.append(self._expression())
        return parts


def _subject_of(statement: list[Token], *, is_an_object: bool) -> str:
    """Of the next token, unless a path or a bracket lies between them."""
    is_plain = len(statement) == 1 + is_an_object or any(
        token.text == ";" for token in statement[-1 - is_an_object :][:1]
    )
    if not is_plain or statement[0].kind != "variable" or Token("mark", "[") in statement:
        return ""
    return f"?{statement[0].text[1:]}"


def _conjuncts(test: Expression) -> list[Expression]:
    if test.bare.name != "&&":
        return [test.bare]
    return [one for part in test.bare.parts for one in _conjuncts(part)]


def _guarded(test: Expression, earlier: list[Expression]) -> Expression:
    """Behind the earlier tests of its own variables, so that it fails only where those hold."""
    own = {one.name for one in test.inputs()}
    guards = [one for one in earlier if own >= {part.name for part in one.inputs()} > set()]
    parts = [Expression(Kind.BRACKETS, "(", one.text, [one]) for one in (*guards[-3:], test)]
    return Expression(Kind.OPERATOR, "&&", test.text, parts) if guards else test
