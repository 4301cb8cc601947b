"""Generated queries, answered by us and by rdflib."""

import decimal
import random
from decimal import Decimal

import pytest
import rdflib
from graphs import XSD, write

from squashage.querying import engine
from squashage.querying.results import PYTHON

INTEGERS = "0 1 -1 2 3 7 -12 100 9000000000000000000 9000000000000000001 -9223372036854775808 18446744073709551616 100000000000000000000000".split()
DECIMALS = "0.0 0.5 1.5 2.5 -2.5 19.99 0.1234567891 0.123456789 0.0000000000000000000001 1234567890123456789012.5".split()
OTHERS = ['"12"', '"seven"', '"seven"@en', "true", "<urn:thing>", f'"2024-05-10"^^<{XSD}date>']
TIMES = [f'"2024-05-10T{hour:02}:00:00{zone}"^^<{XSD}dateTime>' for hour in (0, 7, 9, 23) for zone in ("Z", "+09:00", "-05:00", "-00:30")]  # fmt: skip
PREFIXES = {"vocab": "urn:v:", "xsd": XSD}


class Dump:
    """Thirty records, each with the fields a, b, c and a group."""

    def __init__(self, chance, values):
        records = [
            f"<urn:s:{n:02}> <urn:v:g> {n % 4}"
            + "".join(f"; <urn:v:{field}> {chance.choice(values)}" for field in "abc")
            for n in range(30)
        ]
        self.file = write("g.ttl", " .\n".join(records) + " .").absolute()
        self.second = rdflib.Graph().parse(self.file)

    def both(self, text):
        question = engine.Question(text, PREFIXES)
        engine.check(question)
        ours = engine.answer((str(self.file),), question, PYTHON)
        with decimal.localcontext(prec=400):
            rows = self.second.query(f"PREFIX : <urn:v:> PREFIX xsd: <{XSD}> {text}")
            theirs = [[_value(term) for term in row] for row in rows]
        return [list(row.values()) for row in ours.content], theirs, ours.remarks


def _value(term):
    return term.toPython() if term is not None else None


ALL = "?s :a ?a; :b ?b; :c ?c; :g ?g"


def number(chance, depth):
    """With no division, so that its value is exact."""
    if not depth or chance.random() < 0.2:
        return chance.choice(["?a", "?b", "?c", "$a", chance.choice(INTEGERS + DECIMALS)])
    one, other, third = (number(chance, depth - 1) for _ in range(3))
    signs = chance.choices("+-*", k=2)
    return chance.choice(
        [
            f"({one} {signs[0]} {other})",
            f"({one} {signs[0]} {other} {signs[1]} {third})",
            f"(-({one}))",
            f"{chance.choice(['ABS', 'CEIL', 'floor', 'xsd:decimal'])}({one})",
            f"IF({condition(chance, depth - 1)}, {one}, {other})",
            f"COALESCE(1 / 0, {one})",
        ]
    )


def condition(chance, depth):
    one, other = number(chance, depth), number(chance, depth)
    simple = f"{one} {chance.choice(['<', '>', '<=', '>=', '=', '!='])} {other}"
    if not depth:
        return simple
    inner = condition(chance, depth - 1)
    return chance.choice(
        [
            simple,
            f"{simple} && {inner}",
            f"({inner} || {simple})",
            f"!({simple})",
            f"isNumeric({one}) && {inner}",
        ]
    )


def is_near(our_row, their_row):
    ours, theirs = our_row[1], their_row[1]
    if ours is None or theirs is None:
        return ours is theirs
    return abs(Decimal(ours) - Decimal(theirs)) <= Decimal("1e-17") * max(1, abs(Decimal(theirs)))


def seeds(quick, full):
    return [pytest.param(n, marks=[pytest.mark.full] * (n >= quick)) for n in range(full)]


@pytest.mark.parametrize("seed", seeds(2, 12))
def test_arithmetic_and_comparisons_are_exact_and_need_no_remark(seed):
    chance = random.Random(seed)
    dump = Dump(chance, INTEGERS + DECIMALS)
    for _ in range(8):
        value, test = number(chance, 2), condition(chance, 1)
        for text in (
            f"SELECT ?s ({value} AS ?x) {{ {ALL} }} ORDER BY ?s",
            f"SELECT ?s {{ {ALL} FILTER({test} || EXISTS {{ _:x :a ?a FILTER(?a * ?b > 2) }}) }} ORDER BY ?s",
            f"SELECT ?s {{ {ALL} FILTER({test}) }} ORDER BY DESC({value}) ?s LIMIT 20",
            f"SELECT ?g (SUM({value}) AS ?x) (MIN(?b) AS ?y) (MAX(?a * ?c) - SUM(DISTINCT ?b) AS ?z) "
            f"{{ {ALL} }} GROUP BY ?g HAVING(SUM(?a) > 0) ORDER BY MAX(?c) ?g",
            f"SELECT ?x {{ {{ SELECT DISTINCT ?s ?x {{ {ALL} BIND({value} AS ?x) }} "
            "ORDER BY ?x ?s LIMIT 9 OFFSET 2 } } ORDER BY DESC(?x)",
        ):
            ours, theirs, remarks = dump.both(text)
            assert (ours, remarks) == (theirs, []), text


@pytest.mark.parametrize("seed", seeds(2, 8))
def test_a_quotient_is_right_to_18_places_and_only_zero_does_not_divide(seed):
    chance = random.Random(seed)
    dump = Dump(chance, INTEGERS + DECIMALS)
    for _ in range(10):
        quotient = f"{number(chance, 1)} / {number(chance, 1)} * {chance.choice(DECIMALS[:6])} / 20"
        ours, theirs, remarks = dump.both(f"SELECT ?s ({quotient} AS ?x) {{ {ALL} }} ORDER BY ?s")
        assert not [two for two in zip(ours, theirs, strict=True) if not is_near(*two)], quotient
        assert ["by zero" in one.message for one in remarks] == [True] * (
            None in dict(theirs).values()
        )
    ours, theirs, _ = dump.both(
        f"SELECT ?g (AVG(?a * ?b) AS ?x) {{ {ALL} }} GROUP BY ?g ORDER BY ?g"
    )
    assert all(is_near(one, other) for one, other in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("seed", seeds(2, 8))
def test_among_values_of_any_kind_an_answer_is_right_or_has_a_remark(seed):
    """rdflib is asked about the rows that have numbers, since it orders what SPARQL does not."""
    chance = random.Random(seed)
    dump = Dump(chance, INTEGERS + DECIMALS + OTHERS)
    numeric = "FILTER(isNumeric(?a) && isNumeric(?b) && isNumeric(?c))"
    for _ in range(10):
        value = f"{number(chance, 2)} + ?a"
        ours = engine.answer(
            (str(dump.file),),
            engine.Question(f"SELECT ?s ({value} AS ?x) {{ {ALL} }}", PREFIXES),
            PYTHON,
        )
        by_subject = {row["s"]: row["x"] for row in ours.content}
        _, theirs, remarks = dump.both(f"SELECT ?s ({value} AS ?x) {{ {ALL} {numeric} }}")
        assert [[subject, by_subject[subject]] for subject, _ in theirs] == theirs, value
        assert (bool(ours.remarks), remarks) == (None in by_subject.values(), []), value


@pytest.mark.parametrize("values", [TIMES, [*INTEGERS[:8], "1.5e0", "-3e10", "2.5e-7", "0.25"]])
def test_times_and_doubles_sort_and_compare_by_value(values):
    dump = Dump(random.Random(1), values)
    for text in (
        f"SELECT ?a {{ {ALL} }} ORDER BY DESC(?a)",
        f"SELECT ?s {{ {ALL} FILTER(?a < ?b) }} ORDER BY ?s",
        f"SELECT ?g (MIN(?a) AS ?x) (MAX(?b) AS ?y) {{ {ALL} }} GROUP BY ?g ORDER BY ?g",
    ):
        ours, theirs, remarks = dump.both(text)
        assert (ours, remarks) == (theirs, []), text
