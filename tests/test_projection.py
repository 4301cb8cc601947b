import hashlib
import json
from decimal import Decimal
from urllib.parse import unquote

import pyoxigraph
import pytest
from graphs import RDF, THING, Graph, I, Iri, V, build, counts, quarantined
from hypothesis import given
from hypothesis import strategies as st

from squashage.rdf.iris import absolute, escape_name, escape_subject


def hashed(class_name, record):
    text = json.dumps(
        [class_name, record], sort_keys=True, separators=(",", ":"), ensure_ascii=False
    )
    return I + "record/" + hashlib.sha256(text.encode()).hexdigest()[:20]


def test_the_content_hash_is_pinned():
    # printf '["A",{"_type":"A","n":1.10,"é":[true,null]}]' | sha256sum
    expected = hashlib.sha256('["A",{"_type":"A","n":1.10,"é":[true,null]}]'.encode()).hexdigest()
    graph = build('{ "\\u00e9": [true, null], "n": 1.10, "_type": "A" }')
    assert graph.subjects() == [f"{I}record/{expected[:20]}"]


@pytest.mark.parametrize(
    ("text", "name", "subject"),
    [
        ("a b", "a%20b", "a%20b"),
        ("a_b-c.d", "a_b-c.d", "a_b-c.d"),
        ("a%20b", "a%2520b", "a%2520b"),
        ("~empty", "%7Eempty", "%7Eempty"),
        ("a/b?c=d&e:f@g+h,i#j", "a%2Fb%3Fc%3Dd%26e%3Af%40g%2Bh%2Ci%23j", "a/b?c=d&e:f@g+h,i%23j"),
        ("東京😀", "東京😀", "東京😀"),
        ("a\u00a0\u202e\ue000", "a%C2%A0%E2%80%AE%EE%80%80", "a%C2%A0%E2%80%AE%EE%80%80"),
        ("x" * 513, *["~" + hashlib.sha256(b"x" * 513).hexdigest()[:20]] * 2),
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_escaping_is_pinned(text, name, subject):
    assert (escape_name(text), escape_subject(text)) == (name, subject)


@given(st.text(min_size=1, max_size=30))
def test_escaping_is_one_to_one_and_valid(text):
    for escaped in (escape_name(text), escape_subject(text)):
        assert unquote(escaped) == text
        pyoxigraph.NamedNode(I + escaped)


@pytest.mark.parametrize(
    ("number", "expected"),
    [
        ("1e3", ("1000", "decimal")),
        ("-0.0", ("-0.0", "decimal")),
        ("1E-18", ("0.000000000000000001", "decimal")),
        ("1E-19", ("1E-19", "double")),
        ("999999999999999999.5", ("999999999999999999.5", "decimal")),
        ("1999999999999999999.5", ("1999999999999999999.5", "double")),
        ("1e999999", ("1E+999999", "double")),
    ],
)
def test_numbers(number, expected):
    assert build(f'{{"id":1,"n":{number}}}').all("n") == [expected]


def test_a_fraction_with_too_many_digits_is_quarantined():
    build('{"id":1}\n{"id":2,"n":0.' + "1" * 5000 + "}")
    (entry,) = quarantined()
    assert (entry["error"]["code"], entry["classification"]["type"]) == (
        "NUMBER_TOO_LONG",
        "Generic",
    )


@pytest.mark.parametrize(
    ("policy", "value", "subject"),
    [
        ({"sanitize": "verbatim"}, "https://x.org/a?b=1", "https://x.org/a?b=1"),
        ({"sanitize": "verbatim"}, "urn:isbn:1", "urn:isbn:1"),
        ({"sanitize": "verbatim"}, "https://x.org/{a}", I + "https://x.org/%7Ba%7D"),
        ({"sanitize": "verbatim"}, "javascript:x", I + "javascript:x"),
        ({"sanitize": "url-tail"}, "https://x.org/F.aspx?ID=7#top", I + "F.aspx?ID=7"),
        ({"sanitize": "url-host-path"}, "https://me@X.org:81/a?b", I + "x.org:81/a"),
        ({"sanitize": "slug"}, " Power  Attack! ", I + "power-attack"),
        ({"scope": "class"}, 7, I + "A/7"),
        ({"fallback": "/other"}, "", I + "spare"),
        ({"fallback": "/other"}, True, I + "spare"),
    ],
)
def test_subject_policies(policy, value, subject):
    records = [{"_type": "A", "key": value, "other": "spare"}]
    assert build(records, subjectIri={"from": "/key"} | policy).subjects() == [subject]


def test_nested_nodes_are_fragments_of_the_subject_or_of_its_hash():
    record = {"_type": "A", "id": "https://x.org/p#me", "links": [{"a b": {"c": 1}}]}
    graph = build([record | {"id": 1}, record])
    assert graph.subjects("c", ("1", "integer")) == [
        I + "1#/links/0/a%20b",
        hashed("A", record) + "#/links/0/a%20b",
    ]


def test_long_paths_are_hashed_and_stay_apart():
    graph = build([{"id": 1, "k" * 400: {"m" * 400: {"a": 1}, "n" * 400: [{"a": 1}, {"a": 1}]}}])
    nodes = graph.subjects("a", ("1", "integer"))
    assert len(nodes) == 3
    assert all(len(node.partition("#")[2]) <= 512 for node in nodes)


def test_arrays():
    graph = build(
        [{"id": 1, "tags": ["a", "b", "a"], "gaps": [1, None, True], "deep": [["x"], [], [[1.5]]]}]
    )
    assert (graph.all("tags"), graph.all("tags:seq")) == (["a", "b"], [Iri(I + "1#/tags")])
    assert list(graph.nodes[I + "1#/tags"].values()) == [["a"], ["b"], ["a"]]
    assert graph.report["duplicateQuads"] == 1
    assert graph.nodes[I + "1#/gaps"] == {
        RDF + "_1": [("1", "integer")],
        RDF + "_3": [("true", "boolean")],
    }
    assert graph.all("deep") == [Iri(I + "1#/deep/0"), ("[[1.5]]", "JSON")]


COLLIDING = [
    {"_type": "A", "id": 1, "n": {"v": 1}, "same": 0},
    {"same": 0, "n": {"v": 1}, "id": 1, "_type": "A"},
    {"_type": "A", "id": 1, "n": {"v": 2}, "same": 0},
]


def test_colliding_records_can_be_merged():
    graph = build(COLLIDING, subjectIri={"from": "/id", "onCollision": "merge"})
    assert graph.report["records"] == counts(read=3, projected=2, duplicates=1)
    assert set(graph.values("1", "n")) == {Iri(hashed("A", COLLIDING[n]) + "#/n") for n in (0, 2)}
    assert graph.warning("SUBJECT_COLLISION")
    assert graph.report["quads"] == len(graph.quads)


def test_colliding_records_can_be_separated_or_quarantined():
    graph = build(COLLIDING)
    assert graph.subjects() == [I + "1", hashed("A", COLLIDING[2])]
    graph = build(COLLIDING, subjectIri={"from": "/id", "onCollision": "quarantine"})
    assert (graph.all("v"), [entry["input"] for entry in quarantined()]) == (
        [("1", "integer")],
        [COLLIDING[2]],
    )


def test_graphs_by_class():
    graph = build(
        [{"_type": "A", "id": 1}, {"_type": "B", "id": 2}],
        graphs={"A": "urn:g:a", "default": "urn:g:d"},
    )
    assert {(q.subject.value, q.graph_name.value) for q in graph.quads} == {
        (I + "1", "urn:g:a"),
        (I + "2", "urn:g:d"),
    }


def test_a_class_outside_the_class_map_is_generic_and_counted_by_its_name():
    section = {
        "discriminator": {"from": "/_type"},
        "ontologyClassifier": {"classes": {"A": "urn:c:a"}},
    }
    graph = build(
        [{"_type": "A", "id": 1}, {"_type": " e\u0301 ", "id": 2}], classification=section
    )
    assert (graph.types("1"), graph.types("2")) == ({"urn:c:a", THING}, {V + "Generic", THING})
    assert graph.report["classes"] == {"A": 1, "é": 1}


# Every record is projected, read back from the graph, and compared with what the rules keep of it.

keys = st.text(max_size=4)
numbers = st.integers() | st.decimals(-(10**23), 10**23, places=3).map(
    lambda d: d + Decimal("0.0001")
)
json_values = st.recursive(
    st.none() | st.booleans() | numbers | st.text(max_size=6),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner, max_size=4),
    max_leaves=14,
)


def spell(value):
    if isinstance(value, dict):
        return (
            "{"
            + ",".join(f"{json.dumps(key)}:{spell(member)}" for key, member in value.items())
            + "}"
        )
    if isinstance(value, list):
        return "[" + ",".join(map(spell, value)) + "]"
    return str(value) if isinstance(value, Decimal) else json.dumps(value)


def is_coordinates(value):
    level, depth = value, 0
    while level and all(isinstance(item, list) for item in level):
        level, depth = [inner for item in level for inner in item], depth + 1
    return depth and level and all(type(item) in (int, Decimal) for item in level)


def kept(value, in_array=False):
    """A value as the list of what its predicate leads to, less what the mapping leaves out."""
    if value is None or value in ([], {}):
        return []
    if isinstance(value, dict):
        return [{key: found for key, member in value.items() if (found := kept(member))}]
    if not isinstance(value, list):
        return [(type(value), value)]
    if is_coordinates(value):
        return [("json", value)]
    items = {
        number: found[0] for number, item in enumerate(value, 1) if (found := kept(item, True))
    }
    if not in_array and all(isinstance(item, dict) for item in value):
        return list(items.values())
    return [items] if items or in_array else []


def rebuilt(graph, term):
    if isinstance(term, Iri):
        about = graph.nodes.get(str(term), {})
        found = {}
        for predicate, objects in about.items():
            if predicate.startswith(RDF + "_"):
                found[int(predicate.removeprefix(RDF + "_"))] = rebuilt(graph, objects[0])
            elif predicate.startswith(V) and not predicate.endswith(":seq"):
                key = unquote(predicate.removeprefix(V).removeprefix("~empty").removeprefix("~"))
                found[key] = [rebuilt(graph, o) for o in about.get(predicate + ":seq", objects)]
        return found
    if isinstance(term, str):
        return str, term
    text, datatype = term
    if datatype == "JSON":
        return "json", json.loads(text, parse_float=Decimal)
    kind = {"integer": int, "boolean": bool}.get(datatype, Decimal)
    return kind, text == "true" if kind is bool else kind(text)


@pytest.mark.parametrize("ending", ["nq", "ttl", "jsonld"])
@given(st.lists(st.dictionaries(keys, json_values, max_size=5), min_size=1, max_size=8))
def test_records_can_be_rebuilt_from_the_graph(ending, records):
    records = [record | {"id": number} for number, record in enumerate(records)]
    build("\n".join(map(spell, records)), output={"path": f"out.{ending}"})
    graph = Graph(f"out.{ending}")
    assert [rebuilt(graph, Iri(f"{I}{r['id']}")) for r in records] == [kept(r)[0] for r in records]


def test_a_curie_may_name_a_class_or_a_graph():
    ontology = {"classes": {"A": "schema:Person"}, "prefixes": {"g": "https://g.org/"}}
    graph = build([{"_type": "A", "id": 1}], ontology=ontology, graphs={"A": "g:people"})
    assert "https://schema.org/Person" in graph.types("1")
    assert {quad.graph_name.value for quad in graph.quads} == {"https://g.org/people"}


@pytest.mark.parametrize(
    ("reference", "expected"),
    # The first four are from RFC 3986, section 5.4.
    [
        ("../g", "http://a/b/g"),
        ("?y", "http://a/b/c/d;p?y"),
        ("//g", "http://g"),
        ("../../../g", "http://a/g"),
        ("g//h", "http://a/b/c/g//h"),
        ("g\th", None),
        ("g> <h", None),
    ],
)
def test_relative_references(reference, expected):
    assert absolute(reference, "http://a/b/c/d;p?q") == expected
