from importlib.resources import files

import json_schemas
import jsonschema
import pytest
from graphs import build, config, read_json, run, write
from hypothesis import given
from hypothesis import strategies as st
from test_walkthrough import CONFIG, FEAT

from squashage import Run, SquashageError
from squashage.config import jsonc


@pytest.mark.parametrize(
    ("sections", "message"),
    [
        ({"clasification": {}}, "clasification: unknown key. Did you mean 'classification'?"),
        (
            {"output": {"provenance": {"detial": "run"}}},
            "output.provenance.detial: unknown key. Did you mean 'detail'?",
        ),
        ({"output": {"format": "turtel"}}, "Did you mean 'turtle'?"),
        (
            {"enrichment": {"entityLink": [{"engine": "reference", "links": [{"form": "/a"}]}]}},
            "entityLink[0].links[0].form: unknown key. Did you mean 'from'?",
        ),
        ({"enrichment": {"entityLink": {"engine": "refrence"}}}, "Did you mean 'reference'?"),
        (
            {"subjectIri": {"from": "id"}},
            "subjectIri.from: 'id' is not a JSON Pointer. Start it with a slash",
        ),
        ({"graphs": {"default": "not an iri"}}, "graphs.default"),
        ({"concurrency": 0}, "concurrency: expected integer >= 1"),
        ({"ontology": {"instanceBase": "https://e.org/#"}}, "ontology.instanceBase"),
        ({"ontology": {"prefixes": {"a b": "urn:a:"}}}, "cannot be a prefix"),
        ({"ontology": {"schemas": ["none/*.json"]}}, "ontology.schemas[0]: no file matches"),
        ({"output": {"catalog": {"enabled": True}}}, "output.catalog"),
        ({"output": {"path": "out.rdf"}}, "End it with one of .nq"),
    ],
)
def test_errors_name_the_key_and_suggest_the_fix(sections, message):
    said = run("build", "--config", write("c.json", config(**sections)), status=2).stderr
    assert message in said
    assert "Traceback" not in said


def test_broken_json_is_placed():
    text = '{\n  // note\n  "input": {"basePath": "in"}\n  "output": {}\n}'
    assert (
        "c.jsonc, line 4, column 3"
        in run("build", "--config", write("c.jsonc", text), status=2).stderr
    )
    assert (
        "Save it as UTF-8"
        in run("build", "--config", write("c.jsonc", text.encode("utf-16")), status=2).stderr
    )


def test_comments_trailing_commas_a_byte_order_mark_and_other_spellings():
    write("in/a.json", {"id": 1})
    text = (
        '\ufeff{/* a */ "input": {"basePath": "in", "format": "json",},\r\n'
        '"output": {"kind": "file", "path": "a//b.nq", "format": "nq", "encoding": "stream"}, // "b"\r\n'
        '"ontology": {"engine": "map", "baseIRI": "https://e.org/v"},'
        '"classification": {"ontology": {"classes": {"A": "urn:a"}}},}'
    )
    write("squashage.config.jsonc", text)
    run("build", "-o", "other.ttl")
    prefixes = read_json("other.prefixes.json")
    assert (prefixes["vocab"], prefixes["b"]) == (
        "https://e.org/v/",
        "https://squashage.dev/instance/b/",
    )


@pytest.mark.parametrize(
    "text",
    [
        '{"a"://c\n"http://e.org"}',
        '{"a":/*c*/"http://e.org"}',
        '{"a":"http://e.org"}//c:',
        '{"a":"http://e.org",\n}',
        '{"a":"http://e.org",//c\n}',
    ],
)
def test_a_lone_comment_or_trailing_comma_is_told_from_an_address(text):
    assert jsonc.loads(text, "here") == {"a": "http://e.org"}


texts = st.text(st.sampled_from('/*"\\,]} \na:'), max_size=8)


@given(
    st.recursive(
        texts, lambda inner: st.lists(inner) | st.dictionaries(texts, inner), max_leaves=20
    ),
    texts,
)
def test_strings_that_look_like_comments_survive(value, comment):
    noted = {"a": jsonc.Noted(value, comment)}
    assert jsonc.loads(jsonc.dumps(noted), "here") == {"a": value}


def test_the_shipped_schemas_are_current_and_accept_real_files():
    for name, example in (("squashage-config.json", CONFIG), ("refinement.schema.json", FEAT)):
        shipped = files("squashage.config") / name
        assert shipped.read_bytes() == json_schemas.generate(name), "Run: make schemas"
        jsonschema.validate(example, read_json(shipped))
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(example | {"unknown": 1}, read_json(shipped))


def test_every_error_is_ours_and_has_a_code():
    with pytest.raises(SquashageError) as raised:
        Run.from_config("none.json")
    assert raised.value.code == "FILE_UNREADABLE"


def test_an_input_file_is_never_overwritten():
    build([{"id": 1}], output={"path": "g.jsonld"})
    with pytest.raises(SquashageError, match="one of the input files"):
        build(input={"basePath": "g.jsonld"}, output={"path": "g.jsonld"})


def test_config_that_does_nothing_gets_a_warning():
    write("in/empty.json", "")
    links = {
        "entityLink": {
            "engine": "reference",
            "links": [{"from": "/nmae"}, {"from": "/**/id", "collapse": []}],
        }
    }
    graph = build(
        [{"id": 1, "to": [{"id": 1}]}],
        enrichment=links,
        graphs={"Aa": "urn:g"},
        input={"records": "/nope"},
    )
    found = {warning["code"]: warning["example"] for warning in graph.report["warnings"]}
    expected = {
        "INPUT_EMPTY": "empty.json",
        "LINK_RULE_UNUSED": "/nmae",
        "GRAPH_CLASS_UNKNOWN": "Aa",
        "RECORDS_POINTER_UNUSED": "input.records",
    }
    assert found.items() >= expected.items()
    assert graph.warning("LINK_RULE_UNUSED")["count"] == 1
