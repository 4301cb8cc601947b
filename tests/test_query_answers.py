"""An answer is right, or comes with a message. It never ends the caller."""

import signal
import subprocess
import time
from decimal import Decimal

import psutil
import pytest
from graphs import COMMAND, XSD, build, run, write

import squashage
from squashage.querying import engine
from squashage.querying.results import PYTHON

SORTED = "SELECT ?v { ?s :v ?v } ORDER BY ?v"
LARGE = [5, 2**64, 10**20]
PEOPLE = f"""
@prefix : <urn:v:> . @prefix xsd: <{XSD}> .
:ann a :Person; :name "Ann"; :age 31; :zip "12"; :born "1993-04-01"^^xsd:date; :city "Leeds" .
:bob a :Person; :name "Bob"; :age 0; :zip "7"; :knows :ann; :motto "go"@en; :day "2024-01-02" .
:ayr a :Town; :title "Ayr" .
"""


def with_values(values):
    build([{"id": n, "v": value} for n, value in enumerate(values)])


def answered(text, graph=PEOPLE):
    """In this process, which is quicker. Returns the rows' values, and the remarks."""
    question = engine.Question(text, {"vocab": "urn:v:", "xsd": XSD})
    engine.check(question)
    content, remarks = engine.answer((str(write("g.ttl", graph).absolute()),), question, PYTHON)
    rows = content if type(content) is bool else [list(row.values()) for row in content]
    return rows, list(map(str, remarks))


def in_order(*terms):
    values = " ".join(f"({term} {n})" for n, term in reversed(list(enumerate(terms))))
    rows, _ = answered(f"SELECT ?n {{ VALUES (?v ?n) {{ {values} }} }} ORDER BY ?v")
    return rows == [[n] for n in range(len(terms))]


def test_numbers_sort_among_texts():
    with_values([n if n % 2 else str(n) for n in range(60)])
    found = [row["v"] for row in squashage.query("out.nq", SORTED)]
    assert found == [*range(1, 60, 2), *sorted(map(str, range(0, 60, 2)))]


def test_integers_of_any_size_sort():
    with_values([3**n for n in range(60)])
    printed = run("query", "out.nq", SORTED, "--format", "csv").stdout.split()
    assert printed == ["v", *[str(3**n) for n in range(60)]]


def test_times_sort_by_their_instants_with_a_zone_or_none():
    hours = {"": 0, "+09:00": 9, "-05:00": -5}
    times = [(7 * n % 24, list(hours)[n % 3]) for n in range(24)]
    times.sort(key=lambda one: one[0] - hours[one[1]])
    once = {hour - hours[zone]: f"{hour:02}:00:00{zone}" for hour, zone in times}
    assert in_order(*[f'"2024-05-10T{time}"^^xsd:dateTime' for time in once.values()])


@pytest.mark.parametrize(
    "terms",
    [
        '"-INF"^^xsd:double -1e300 -100000000000000000000 -12.5 -12 -1.25 -1.2 0 1e-30 0.1 0.11 1 9 10 1e19 100000000000000000001 "INF"^^xsd:double',
        '"-0044-03-15"^^xsd:date "1999"^^xsd:gYear "2024-02-29"^^xsd:date "2024-02-29T00:00:00.5Z"^^xsd:dateTime "12024-01-01"^^xsd:date',
        '"-P1D"^^xsd:duration "PT9M"^^xsd:duration "PT10M"^^xsd:dayTimeDuration "P30D"^^xsd:duration "P1M"^^xsd:duration "P1Y"^^xsd:duration',
        '"09:00:00+09:00"^^xsd:time "05:00:00Z"^^xsd:time "07:00:00"^^xsd:time',
        'UNDEF <urn:a> <urn:b> 5 false true "A" "a" "a"@de "a"@en "ab" "x"^^xsd:integer',
    ],
)
def test_the_order_of_values(terms):
    assert in_order(*terms.split())


@pytest.mark.parametrize(
    ("values", "text", "rows"),
    [
        (LARGE, "SELECT (MIN(?v) AS ?a) (MAX(?v) AS ?b) {%}", [[5, 10**20]]),
        (LARGE, "SELECT ?v {% FILTER(?v > 10)} ORDER BY ?v", [[2**64], [10**20]]),
        (LARGE, "SELECT ?v {% FILTER(?v NOT IN (5, 18446744073709551616.0))}", [[10**20]]),
        ([9 * 10**18, 9 * 10**18 + 1], "SELECT (SUM(?v) AS ?x) {%}", [[18 * 10**18 + 1]]),
        (["0.1234567891"], "SELECT (?v * 0.123456789 > 0 AS ?x) {%}", [[True]]),
        ([1], "SELECT (ROUND(?v / 3 * 1.5 * 100) AS ?x) {%}", [[50]]),
        ([0, 1], "SELECT (AVG(?v / 2.5) AS ?x) {%}", [[Decimal("0.2")]]),
        ([7], "SELECT (?v-2-3 AS ?x) (?v -1*2 AS ?y) (?v<8&&?v>6 AS ?z) {%}", [[2, 5, True]]),
        ([1, 1], "SELECT (GROUP_CONCAT(?v; separator='|') AS ?x) {%}", [["1|1"]]),
        (['"99999999999999999999"'], "SELECT (xsd:integer(?v) + 1 AS ?x) {%}", [[10**20]]),
        (["1e0", "2.5"], "SELECT (SUM(?v) AS ?x) (AVG(?v) AS ?y) {%}", [[3.5, 1.75]]),
        ([1, 2], "SELECT (SUM(?v) AS ?x) (?x * 2 AS ?y) {%}", [[3, 6]]),
        ([1], "SELECT (xsd:integer(EXISTS { _:a :name [] }) + ?v AS ?x) {%}", [[2]]),
        (['"a"@en', '"a"@fr'], "SELECT (GROUP_CONCAT(DISTINCT ?v) AS ?x) {%}", [["a a"]]),
        (["true"], "SELECT (xsd:integer(?v) * 100000000000000000000 AS ?x) {%}", [[10**20]]),
        ([], "SELECT (SUM(?v) AS ?x) (AVG(?v) AS ?y) (MAX(?v) AS ?z) {%}", [[0, 0, None]]),
        (
            ['"2024-05-10T07:00:00"^^xsd:dateTime'],
            'SELECT (?v > "2024-05-10T05:00:00Z"^^xsd:dateTime AS ?x) {%}',
            [[True]],
        ),
    ],
)
def test_everyday_arithmetic_is_answered(values, text, rows):
    data = f"VALUES ?v {{ {' '.join(map(str, values))} }}"
    assert answered(text.replace("%", data)) == (rows, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("SELECT ?n { ?s :nmae ?n }", "no field :nmae. Did you mean :name? [QUERY_TERM_MISSING]"),
        ("SELECT ?s { ?s a :person }", "no class :person. Did you mean :Person?"),
        ("SELECT ?s { ?s a ?t FILTER(?t = :Persons) }", "no term :Persons. Did you mean :Person?"),
        ("SELECT ?n { ?s :knows/:nmae ?n }", ":nmae. Did you mean :name?"),
        ('SELECT ?s { ?s :city "leeds" }', 'It has the text "Leeds"'),
        ("SELECT ?s { ?s :zip 12 }", 'does not have the number 12. It has the text "12"'),
        ('SELECT ?s { ?s :motto "go" }', 'It has the text "go"@en'),
        ("SELECT ?s { ?s :zip ?z FILTER(?z = 12) }", 'Compare STR(?z) with "12"'),
        ("SELECT (SUM(?z) AS ?x) { ?s :zip ?z }", "(the field :zip) holds texts"),
        ("SELECT ?s { ?s :zip ?z FILTER(?z > 10) }", "Write xsd:decimal(?z). [QUERY_TEXT_NOT_CAST]"),
        ("SELECT ?x { ?s :zip ?z BIND(COALESCE(?s, 1) AS ?y) BIND(ROUND(2 * ?z) AS ?x) }", "xsd:decimal(?z)"),
        ("SELECT ?s { ?s :day ?d FILTER(YEAR(?d) = 2024) }", "Write xsd:date(?d)"),
        ('SELECT ?s { ?s :born ?d FILTER(?d > "1990-01-01") }', '"1990-01-01"^^xsd:date'),
        ('SELECT ?s { ?s :age ?a FILTER(?a > "3") }', "Leave out its quotes"),
        ("SELECT ?s { ?s :born ?d FILTER(?d < NOW()) }", "xsd:dateTime( ) around the date"),
        ("SELECT (10 / ?a AS ?x) { ?s :age ?a }", "?a != 0. [QUERY_NO_VALUE]"),
        ("SELECT (1 / MIN(?a) AS ?x) { ?s :age ?a }", "MIN(?a) != 0"),
        ('SELECT ?s { ?s :age ?a FILTER(CONTAINS(?s, "ann")) }', "write STR(?s)"),
        ('SELECT ?s { ?s :name ?n FILTER REGEX(?n, "(?=A)") }', "Check the pattern"),
        ("SELECT ?s { ?s :age ?age FILTER(?aeg > 1) }", "gives ?aeg a value. Did you mean '?age'?"),
        ("SELECT (COUNT(?t) AS ?n) { ?s a :Person }", "gives ?t a value"),
        ("SELECT ?name { ?s :name ?name } ORDER BY DESC(?nmae)", "gives ?nmae a value"),
        ("CONSTRUCT { ?s :x ?nmae } { ?s :name ?name }", "gives ?nmae a value"),
        ('SELECT ?s { ?s :born ?d FILTER(YEAR(?d) = "1993") }', "Leave out its quotes"),
        ('SELECT ?s { ?s :knows ?o FILTER(?o = "Ann") }', "holds links"),
        ('SELECT ?s { ?s :city ?c FILTER(?c = "leeds") }', 'has the text "Leeds"'),
        ("SELECT ?s { ?s :age 31.0 }", "It has the integer 31"),
        ("SELECT ?s { VALUES ?c { :Persn } ?s a ?c }", "Did you mean :Person?"),
        ("SELECT ?s { ?s a :Town; :name ?n }", "no :Town has the field :name. It has :title"),
        ('SELECT ?s { ?s a :Town FILTER(BOUND(?s) || NOW() > "2024-01-01"^^xsd:dateTime) }', "not a valid xsd:dateTime"),
        ('SELECT (?n + " " AS ?x) { ?s :name ?n }', "write CONCAT"),
        ("SELECT (COUNT(*) AS ?n) { ?s a ?t } GROUP BY ?t HAVING(?n > 1)", "write COUNT(*) for it"),
        ("SELECT (MAX(?c) AS ?x) { ?s a :Person OPTIONAL { ?s :city ?c } }", "BOUND(?c)"),
        ("SELECT ?s { ?s :knows ?o FILTER(?o) }", "neither true nor false"),
        ("SELECT ?s { ?s :name ?n } ORDER BY (?n + 1)", "sort as the lowest"),
        ("SELECT ?s { ?s a ?t FILTER NOT EXISTS { ?s :name ?n FILTER(?n > 1) } }", "holds texts"),
    ],
)  # fmt: skip
def test_what_went_wrong_is_pointed_out_with_its_fix(text, said):
    (remark,) = answered(text)[1]
    assert said in remark


@pytest.mark.parametrize(
    "text",
    [
        "SELECT ?c (COUNT(?c) AS ?n) { ?s a :Person OPTIONAL { ?s :city ?c } } GROUP BY ?c ORDER BY ?c",
        "SELECT * { ?s ?p ?o FILTER(isNumeric(?o) && ?o > 10) } LIMIT 5 OFFSET 0",
        "SELECT ?s { ?s :zip ?z FILTER(xsd:decimal(?z) > 10) } # :nmae",
        "SELECT ?s { ?s :born ?d FILTER(DATATYPE(?d) = xsd:date) }",
        "SELECT ?x { VALUES (?k ?x) { (:new 'new') } BIND(:other AS ?y) }",
        "CONSTRUCT { ?s :called ?n; a :Named } WHERE { ?s :name ?n } ORDER BY ?n LIMIT 1",
        "PREFIX service: <urn:v:> BASE <urn:v:> DESCRIBE service:ann",
        "select?n where{?s:name?n.filter(strlen(?n)=3)[]:knows?s}order by desc(?n)limit 1",
        'SELECT ?s { ?s a :Person OPTIONAL { ?s :city ?c } FILTER(BOUND(?c)) FILTER(?c = "Leeds") }',
        'SELECT ?s { ?s :name|:city "Bob" }',
        "BASE <http://e.org/> PREFIX x: <#> SELECT ?n { ?s :name ?n FILTER(TRUE) }",
        "SELECT ?c (COUNT(*) AS ?n) { ?s :city ?x } GROUP BY (?x AS ?c)",
        "SELECT ?s { { ?s a :Town } UNION { ?s :name ?n } }",
        "SELECT ?n { ?s a :Person; :knows [ :city ?c ]; :knows/:name ?n }",
        "ASK { ?s :name ?n; :age 31 . MINUS { ?s :knows ?o } }",
        "SELECT (COUNT(*) AS ?n) { ?s ?p ?o } GROUP BY STR(?p) (LANG(STR(?o)) AS ?l) HAVING(COUNT(*) > 1) (true)",
    ],
)
def test_a_sound_query_gets_no_remark(text):
    rows, remarks = answered(text)
    assert (bool(rows), remarks) == (True, [])


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("SELECT ?s (COUNT(*) AS ?n) {?s :v ?v} GROUP BY ?v", "?s is neither grouped nor aggregated"),
        ("SELECT ?s (COUNT(*) AS ?n) {?s :v ?v}", "?s is neither grouped nor aggregated"),
        ("SELECT * {?s :v ?v} GROUP BY ?v", "Name the columns"),
        ("SELECT (?s + SUM(?v) AS ?t) {?s :v ?v}", "?s is neither grouped nor aggregated"),
        ("SELECT ?s {\n?s :v ?v ?w }", "line 2, column"),
        ("SELECT ?s { ?s :v ?v } ORDER BY 1", "not its position"),
        ("SELECT ?s { ?s :v ?v } ORDER BY ?v DESC", "DESC(?n)"),
        ("SELECT COUNT(*) { ?s :v ?v }", "(COUNT(*) AS ?n)"),
        ("SELECT ?s { ?s :v ?v FILTER(?v == 1) }", "one ="),
        ('SELECT ?s { ?s :v ?v FILTER(REGEX(?v, "\\d")) }', "backslash twice"),
        ("SELECT ?s { ?s :v ?v", "1 of { and 0 of }"),
        ("DELETE WHERE { ?s ?p ?o }", "[QUERY_IS_UPDATE]"),
        ("ASK { ?s ?p 1SERVICE <urn:x> {} }", "[QUERY_REMOTE]"),
        ("PREFIX : <urn:> ASK { SERVICE:x {} }", "[QUERY_INVALID]"),
        ("ASK { FILTER(" + "(" * 5000 + "1" + ")" * 5000 + ") }", "nest too deep"),
    ],
    ids=lambda text: text[:40],
)  # fmt: skip
def test_a_refusal_names_its_cause(text, said):
    with pytest.raises(squashage.SquashageError) as raised:
        answered(text)
    assert said in f"{raised.value} [{raised.value.code}]"


def test_a_row_for_which_an_expression_fails_is_not_counted():
    text = "SELECT (COUNT(1/?q) AS ?n) (COUNT(DISTINCT 1/?q) AS ?m) (SAMPLE(0/?q) AS ?x) { VALUES ?q {0 1 1} }"
    assert answered(text)[0] == [[2, 1, 0]]


def test_remarks_reach_the_terminal_and_python():
    build([{"id": 1, "name": "Ann"}])
    result = run("query", "out.nq", "SELECT ?n { ?s :nmae ?n }", "--format", "csv")
    assert result.stdout.split() == ["n"]
    assert result.stderr.startswith("warning: the graph has no field :nmae. Did you mean :name?")
    with pytest.warns(squashage.QueryWarning, match="Did you mean :name"):
        assert squashage.query("out.nq", "SELECT ?n { ?s :nmae ?n }") == []


@pytest.mark.parametrize("store", [[], ["--store", "store"]])
@pytest.mark.parametrize("graph", ["g.nt", "g.ttl"])
def test_datatypes_that_the_engine_changes_are_named(graph, store):
    prefix = f"@prefix xsd: <{XSD}> .\n" if graph == "g.ttl" else ""
    datatype = "xsd:unsignedByte" if prefix else f"<{XSD}unsignedByte>"
    write(graph, f'{prefix}<urn:s> <urn:p> "5"^^{datatype} .\n')
    assert not run("query", graph, "SELECT ?o { ?s ?p ?o }", *store).stderr
    for text in ("CONSTRUCT WHERE { ?s ?p ?o }", "ASK { ?s ?p ?o FILTER(DATATYPE(?o) = 1) }"):
        assert "xsd:unsignedByte as xsd:integer" in run("query", graph, text, *store).stderr


def endless_query():
    """Returns the command and its engine, once that is at work."""
    write("g.nt", "".join(f"<urn:s{n}> <urn:p> <urn:o> .\n" for n in range(3000)))
    text = "SELECT (COUNT(*) AS ?n) { ?a ?p ?b . ?c ?q ?d . ?e ?r ?f }"
    command = psutil.Popen([*COMMAND, "query", "g.nt", text], stderr=subprocess.PIPE, text=True)
    while not (busy := [one for one in command.children() if one.cpu_times().user > 0.5]):
        assert command.poll() is None
        time.sleep(0.05)
    return command, busy[0]


@pytest.mark.parametrize("sent", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_a_signal_ends_a_query_and_its_engine(sent):
    command, _ = endless_query()
    command.send_signal(sent)
    # This returns once the engine has let go of standard error too.
    command.communicate()
    assert command.returncode == (-sent if sent == signal.SIGKILL else 130)


def test_an_engine_that_dies_gives_a_message():
    command, its_engine = endless_query()
    its_engine.kill()
    assert "[QUERY_FAILED]" in command.communicate()[1]
    assert command.returncode == 2


OVERLAPPING = """
@prefix : <urn:v:> .
:a { :ann :age 31 . :bob :age 7 } :b { :ann :age 31 . :cy :age 2 } :c { :di :age 100 }
"""


@pytest.mark.parametrize(
    ("graphs", "asked", "total"),
    [
        ("FROM :a FROM :b", (), 40),
        ("from<urn:v:a> from :c FROM NAMED :b", (), 138),
        ("FROM :a FROM <urn:v:a>", (), 38),
        ("FROM :c", ("urn:v:a", "urn:v:b"), 40),
    ],
)
def test_default_graphs_are_merged(graphs, asked, total):
    text = f"SELECT (SUM(?age) AS ?n) {graphs} {{ ?s :age ?age }}"
    question = engine.Question(text, {"vocab": "urn:v:"}, asked)
    source = (str(write("g.trig", OVERLAPPING).absolute()),)
    assert engine.answer(source, question, PYTHON).content == [{"n": total}]


def test_named_graphs_stay_beside_merged_ones():
    text = "SELECT ?g ?age FROM :a FROM :b FROM NAMED :c { :ann :age 31 GRAPH ?g { ?s :age ?age } }"
    source = (str(write("g.trig", OVERLAPPING).absolute()),)
    rows = engine.answer(source, engine.Question(text, {"vocab": "urn:v:"}), PYTHON).content
    assert [(str(row["g"]), row["age"]) for row in rows] == [("urn:v:c", 100)]
