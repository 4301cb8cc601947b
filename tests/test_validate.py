"""Verdicts of SHACL validation, against pySHACL and against the standard's regexes."""

import json
import random
from pathlib import Path

import pyshacl
import pytest
import rdflib
import shifty
from graphs import CATALOGUE, RDFS, SH, XSD, V, build, rdflib_graph, run, surveyed, write

from squashage import SquashageError
from squashage.graphs.graph_files import as_triples
from squashage.graphs.shacl import Shapes
from squashage.graphs.validation import groups
from squashage.graphs.validation.graph import Graph
from squashage.graphs.validation.lookalikes import Lookalikes

PREFIXES = f"PREFIX sh: <{SH}> PREFIX : <{V}> PREFIX xsd: <{XSD}> PREFIX rdfs: <{RDFS}>\n"
S = rdflib.Namespace(SH)
WIDE = ", ".join(f"[sh:path :k{n}; sh:datatype xsd:integer]" for n in range(40))


@pytest.fixture
def small_groups(monkeypatch):
    monkeypatch.setattr(groups, "_MOST_TRIPLES", 3)
    monkeypatch.setattr(groups, "_REREADINGS", 1000)


def results(report):
    return sorted(
        (report.value(result, S.focusNode), report.value(result, S.sourceConstraintComponent))
        for result in report.objects(None, S.result)
    )


def assert_agrees(data_file, shapes_file):
    expected = pyshacl.validate(rdflib_graph(data_file), shacl_graph=rdflib_graph(shapes_file))[1]
    shapes, data = Shapes(as_triples(shapes_file), shapes_file), Graph.of_files([data_file])
    assert results(expected)
    found = {violation.focus for violation in shapes.violations(data)}
    assert found == {focus.n3() for focus, _ in results(expected)}
    assert results(rdflib.Graph().parse(data=shapes.report(data))) == results(expected)


@pytest.mark.parametrize("seed", range(3))
def test_damage_is_found_as_pyshacl_finds_it(seed, small_groups):
    run("build", CATALOGUE, "-o", "g.nt")
    chance = random.Random(seed)
    triples = [line.split(" ", 2) for line in Path("g.nt").read_text().split("\n")[:-1]]
    for _ in range(15):
        triples.pop(chance.randrange(len(triples)))
        chance.choice(triples)[2] = chance.choice(triples)[2]
        triples.append([chance.choice(triples)[0], *chance.choice(triples)[1:]])
    write("g.nt", "".join(" ".join(triple) + "\n" for triple in triples))
    assert_agrees("g.nt", "g.ontology.nt")


@pytest.mark.parametrize(
    "shape",
    [
        "sh:targetClass :A; sh:property [sh:path :p; sh:class :A]",
        "a rdfs:Class, sh:NodeShape; sh:property [sh:path :p; sh:minCount 1]",
        "sh:targetObjectsOf :k1; sh:datatype xsd:integer",
        "sh:targetNode :n1, :absent; sh:property [sh:path :q; sh:minCount 1]",
        "sh:targetSubjectsOf :p; sh:property [sh:path (:p :q); sh:minCount 1]",
        "sh:targetClass :A; sh:property [sh:path [sh:oneOrMorePath :p]; sh:class :A]",
        "sh:targetClass :A; sh:property [sh:path [sh:alternativePath (:p :q)]; sh:maxCount 1]",
        "sh:targetClass :A; sh:property [sh:path [sh:inversePath :p]; sh:minCount 1] . "
        ":T sh:targetClass :B; sh:property [sh:path :q; sh:minCount 1]",
        "sh:targetClass :A; sh:property [sh:path :p; sh:equals :q], [sh:path :q; sh:disjoint :p]",
        "sh:targetClass :A; sh:xone ([sh:class :B] [sh:not [sh:path :p; sh:maxCount 0]])",
        "sh:targetClass :A; sh:property [sh:path :p; sh:qualifiedMinCount 1; "
        "sh:qualifiedValueShape [sh:path :q; sh:minCount 1]]",
        f"sh:targetClass :A; sh:property {WIDE}, [sh:path :q; sh:minCount 1]",
        f"sh:targetClass :A; sh:property [sh:path :p; sh:node [sh:property {WIDE}]]",
        f"sh:targetClass :A; sh:closed true; sh:property {WIDE}",
        'sh:targetClass :A; sh:sparql [sh:select "SELECT $this { ?other <' + V + 'q> $this }"]',
        r'sh:targetClass :A; sh:property [sh:path :k1; sh:pattern "^\\d{1,9999}$"; sh:not [sh:in (1)]]',
    ],
    ids=range(16),
)
def test_hand_written_shapes_agree_with_pyshacl(shape, small_groups):
    chance = random.Random(1)
    lines = [":B rdfs:subClassOf :C . :C rdfs:subClassOf :A ."]
    for n in range(60):
        pairs = [f"a :{chance.choice('ABSD')}"]
        pairs += [f":{chance.choice('pq')} :n{chance.randrange(70)}" for _ in range(n % 3)]
        pairs += [f":k{chance.randrange(4)} {chance.choice(['1', '2', 'true'])}"]
        lines.append(f":n{n} {'; '.join(pairs)} .")
    write("g.ttl", PREFIXES + "\n".join(lines))
    write("s.ttl", f"{PREFIXES} :S {shape} .")
    assert_agrees("g.ttl", "s.ttl")


def sizes_given_to_the_engine(monkeypatch):
    given, validate = [], shifty.PreparedValidator.validate_algebra

    def counted(self, data, **options):
        given.append(len(data))
        return validate(self, data, **options)

    monkeypatch.setattr(shifty.PreparedValidator, "validate_algebra", counted)
    return given


def test_of_records_that_look_alike_the_engine_is_given_few(monkeypatch, small_groups):
    surveyed([{"id": n, "name": f"N {n}", "tags": list(range(n % 9))} for n in range(600)])
    given = sizes_given_to_the_engine(monkeypatch)
    run("validate", "out.nq")
    assert 0 < sum(given) < Path("out.nq").stat().st_size / 50


@pytest.mark.parametrize(
    ("constraint", "usual", "odd"),
    [
        ("sh:datatype xsd:date", '"2023-02-{n}"^^xsd:date', '"2023-02-30"^^xsd:date'),
        ("sh:datatype xsd:integer", "{n}", '"1x"^^xsd:integer'),
        ("sh:datatype xsd:string", '"{n}"', '"a"@en'),
        ("sh:nodeKind sh:IRI", ":v{n}", "[]"),
        ("sh:maxCount 3", "1, 2, {n}", "1, 2, 3, 4"),
        ("sh:minCount 3", "1, 2, {n}", "1, 2, 2"),
        ("sh:maxInclusive 50", "{n}", "51"),
        ("sh:minLength 2", '"{n}"', '"a"'),
        ("sh:hasValue 1", "1, {n}", "2, 3"),
        ("sh:uniqueLang true", '"a"@en, "b"@de, "{n}"', '"a"@en, "b"@en, "c"@de, "d"'),
        ("sh:disjoint :q", "{n}", "7"),
        ("sh:or ([sh:class :A] [sh:class :B])", "[a :A], [a :B, :C]", "[a :A], [a :C]"),
        ("sh:node [sh:xone ([sh:path :q; sh:minCount 1] [sh:path :r; sh:minCount 1])]", "[:q 1], [:r 1]", "[:q 1; :r 1]"),
        ("sh:node [sh:property [sh:path :q; sh:minCount 1]]", "[:q 1; :r 1]", "[:r 1]"),
        ("sh:class :A", "[a :A]", "[a :B]"),
        ("sh:node [sh:closed true; sh:ignoredProperties (:q)]", "[:q {n}]", "[:q 1; :r 1]"),
        ("sh:node [sh:property [sh:path (:q :r); sh:minCount 1]]", "[:q [:r 1]]", "[:q [:s 1]]"),
        ("sh:node [sh:property [sh:path :q; sh:datatype xsd:integer]]", "[:q 1, {n}]", "[:q 1, true]"),
        ("sh:qualifiedValueShape [sh:datatype xsd:integer]; sh:qualifiedMaxCount 1", "{n}, 'a', 'b'", "1, 2, 'a'"),
    ],
)  # fmt: skip
def test_one_odd_node_is_found_among_its_lookalikes(constraint, usual, odd, small_groups):
    values = [odd if n == 20 else usual.format(n=n) for n in range(10, 28)]
    lines = [f":n{n} a :T; :q 7; :p {value} ." for n, value in enumerate(values)]
    write("g.ttl", PREFIXES + "\n".join(lines))
    write("s.ttl", f"{PREFIXES} :S sh:targetClass :T; sh:property [sh:path :p; {constraint}] .")
    assert_agrees("g.ttl", "s.ttl")


def random_shape(chance, depth, path=False):
    def inner(path=False):
        return f"[{random_shape(chance, depth - 1, path or chance.random() < 0.3)}]"

    said = ["sh:class :A", "sh:datatype xsd:integer", "sh:nodeKind sh:IRI", "sh:in (1 :n1)"]
    said += ["sh:minCount 1", "sh:maxCount 1", "sh:maxCount 2", "sh:hasValue 1"] * path
    said += ["sh:closed true; sh:ignoredProperties (:p)", "sh:deactivated true"]
    if depth:
        said += [f"sh:{name} ({inner()} {inner()})" for name in ("or", "and", "xone")]
        said += [f"sh:not {inner()}", f"sh:node [{random_shape(chance, depth - 1)}]"]
        said += [f"sh:property {inner(True)}, {inner(True)}"] * 6
    return f"sh:path :{chance.choice('pq')}; " * path + chance.choice(said)


@pytest.mark.parametrize("seed", range(3))
def test_sparing_lookalikes_changes_no_verdict(seed, small_groups, monkeypatch):
    chance = random.Random(seed)
    monkeypatch.setattr(groups, "_MOST_TRIPLES", 1)
    for _ in range(12):
        lines = []
        for n in range(40):
            values = ["1", "2", "'a'", *(f":n{chance.randrange(45)}" for _ in range(3))]
            lines += [f":n{n} a :{name} ." for name in chance.sample("AB", n % 3)]
            for _ in range(chance.randrange(4)):
                lines.append(f":n{n} :{chance.choice('pq')} {chance.choice(values)} .")
        data = Graph.of_text((PREFIXES + "\n".join(lines)).encode())
        text = f"{PREFIXES} :S sh:targetSubjectsOf :p, :q; {random_shape(chance, 3)} ."
        shapes = Shapes(text.encode(), "shapes")
        with monkeypatch.context() as patch:
            patch.setattr(Lookalikes, "is_new", lambda *_: True)
            expected = {one.focus for one in shapes.violations(data)}
        assert {one.focus for one in shapes.violations(data)} == expected, text


def test_sparse_records_reach_the_engine_in_small_parts(monkeypatch):
    chance = random.Random(1)
    keys = [a + b + "Key" for a in "abcdefghijklmno" for b in "abcdefghijklmno"]
    surveyed([{"id": n} | dict.fromkeys(chance.sample(keys, 5), "x") for n in range(600)])
    given = sizes_given_to_the_engine(monkeypatch)
    run("validate", "out.nq")
    assert max(given) < Path("out.nq").stat().st_size / 20


def test_nodes_that_all_reach_each_other_are_not_read_again_and_again(monkeypatch):
    monkeypatch.setattr(groups, "_MOST_TRIPLES", 3)
    ring = "".join(f"<{V}n{n}> <{V}p> <{V}n{(n + 1) % 200}> .\n" for n in range(200))
    shape = ":S sh:targetSubjectsOf :p; sh:path [sh:oneOrMorePath :p]; sh:minCount 200 ."
    given = sizes_given_to_the_engine(monkeypatch)
    run("validate", write("g.nt", ring), "--shapes", write("s.ttl", PREFIXES + shape))
    assert sum(given) < 10 * len(ring)


def with_pattern(pattern, flags=""):
    inner = f"sh:path :f; sh:pattern {json.dumps(pattern)}; sh:flags {json.dumps(flags)}"
    return str(write("s.ttl", f"{PREFIXES} :S sh:targetClass :A; sh:property [{inner}] ."))


@pytest.mark.parametrize(
    ("pattern", "flags", "good", "bad"),
    [
        (r"^\p{L}{1,255}$", "", "é" * 255, "é" * 256),
        (r"^\p{L}{1,255}$", "", "abc", "abc\n"),
        (r"^[\s\S]{0,65535}$", "", "a\n" * 32767, "a" * 65536),
        (r"^a\w{1,255}$", "i", "Aé_1", "Bé"),
        (r"^\w{2,255}$", "m", "!\nab\n!", "!\na\n!"),
        (r"^a.\w{1,255}\b", "s", "a\nb!", "a\n!"),
        (r"^[\w-.]{1,255}$", "", "a-é.", "a,"),
        ("a.(", "q", "a.(", "ab("),
        ("^a [ ] b#$", "x", "a b#", "a b"),
        ("^[a-z-[aeiou]]+$", "", "xyz", "xaz"),
        (r"^\<a\>$", "", "<a>", "a"),
    ],
    ids=range(11),
)
def test_a_pattern_gives_the_right_verdict_everywhere(pattern, flags, good, bad):
    shapes = with_pattern(pattern, flags)
    records = [{"_type": "A", "id": 1, "f": good}, {"_type": "A", "id": 2, "f": bad}]
    build(records)
    (line,) = run("validate", "out.nq", "--shapes", shapes, status=1).stdout.splitlines()
    assert line.startswith("<https://e.org/i/2>")
    assert f"pattern(/{pattern}/{flags})" in line
    with pytest.raises(SquashageError, match="breaks its shapes 1 times"):
        build(output={"validate": {"shapes": shapes}})
    report = rdflib_graph("quarantine/output/out-validation.report.ttl")
    assert results(report) == [(rdflib.URIRef("https://e.org/i/2"), S.PatternConstraintComponent)]
    graph = build(classification={"shaclShape": {"shapesFrom": shapes}})
    assert [V + "A" in graph.types(subject) for subject in "12"] == [True, False]


def test_a_large_pattern_holds_under_not_and_or():
    large = r'[sh:pattern "^\\p{L}{1,255}$"]'
    shapes = f""":N sh:targetNode "abc", "1"; sh:not {large} .
        :O sh:targetNode "d", "2", 3; sh:or ({large} [sh:datatype xsd:integer]) ."""
    found = run(
        "validate", write("g.nt", ""), "--shapes", write("s.ttl", PREFIXES + shapes), status=1
    ).stdout
    assert [line.split()[0] for line in found.splitlines()] == ['"2"', '"abc"']
    assert "urn:" not in found


@pytest.mark.parametrize("pattern", [r"^\i+$", r"^[[:alpha:]\p{L}]{1,255}$"])
def test_a_pattern_that_cannot_be_matched_is_an_error(pattern):
    failed = run("validate", write("g.nt", ""), "--shapes", with_pattern(pattern), status=2)
    assert "cannot be matched" in failed.stderr
