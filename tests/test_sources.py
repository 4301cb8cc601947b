import bz2
import gzip
import json
import lzma
import os
import threading
import zipfile
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import import_module
from pathlib import Path
from unittest import mock

import pytest
from graphs import (
    build,
    counts,
    files_in,
    lines,
    quads_in,
    quarantined,
    read_json,
    run,
    spawn,
    write,
)
from hypothesis import given
from hypothesis import strategies as st

import squashage
from squashage import SquashageError
from squashage.config.checking import convert
from squashage.config.model import Input
from squashage.sources import batches, reader
from squashage.sources.files import InputFile
from squashage.sources.json_text import cutter, scanner
from squashage.sources.reader import Reader
from squashage.sources.shaping.tables import Reading
from squashage.storage.compression import compress

THREE = [{"id": 1}, {"id": 2}, {"id": 3}]


@contextmanager
def serving(handler):
    """The address of a web server for the folder `site`."""
    with HTTPServer(("127.0.0.1", 0), partial(handler, directory="site")) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}"
        finally:
            site.shutdown()


def read(text, reach=1 << 20, pointers=()):
    """What a file's batches hold, when they are at most `reach` bytes."""
    data = text.encode() if isinstance(text, str) else text
    file = InputFile("a.json", "", "", len(data), content=data)
    reading = Reading(convert({"basePath": "in", "records": list(pointers)}, Input, "test"))
    with mock.patch.object(batches, "BATCH_BYTES", reach), mock.patch.object(scanner, "STRETCH", 7):
        found = [
            r for batch in batches.cut([file], reading) for r in Reader(reading).records(batch)
        ]
    return [record.failure.code if record.failure else record.data for record in found]


def ids(graph):
    return [int(value[0]) for value in graph.all("id")]


tricky_text = st.text(st.sampled_from('"\\{}[],: \nxé'), max_size=6)
values = st.recursive(
    st.none() | st.integers(-9, 9) | tricky_text,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(tricky_text, inner, max_size=3),
    max_leaves=6,
)
some_records = st.lists(st.dictionaries(tricky_text, values, max_size=3), min_size=1, max_size=5)
LAYOUTS = {
    "array": (json.dumps, ()),
    "indented array": (lambda rs: json.dumps(rs, indent=1), ()),
    "array at the margin": (lambda rs: json.dumps(rs, indent=0), ()),
    "lines": (lines, ()),
    "lines with CRLF and a mark": (lambda rs: "\ufeff" + lines(rs).replace("\n", "\r\n\r\n"), ()),
    "indented in a row": (lambda rs: "\n".join(json.dumps(r, indent=2) for r in rs), ()),
    "run together": (lambda rs: "".join(map(json.dumps, rs)), ()),
    "arrays in a row": (lambda rs: lines([rs[:2], rs[2:]]), ()),
    "envelope": (lambda rs: json.dumps({"a": [[1]], "r": rs, "z": "]"}), ("/r/*",)),
    "envelope by its array": (lambda rs: json.dumps({"d": {"r": rs}}, indent=1), ("/d/r",)),
    "bundle": (lambda rs: json.dumps({"e": [{"u": 1, "r": r} for r in rs]}), ("/e/*/r",)),
    "pages": (lambda rs: json.dumps([{"r": rs[:1]}, {"r": []}, {"r": rs[1:]}]), ("/*/r/*",)),
    "members": (lambda rs: json.dumps({f"k{n}": r for n, r in enumerate(rs)}), ("/*",)),
    "by index": (lambda rs: json.dumps([{"n": 2}, rs]), ("/1",)),
    "pointer that fits nothing": (json.dumps, ("/nothing/*",)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
@given(some_records, st.integers(1, 90))
def test_records_come_out_whole_at_any_batch_size(layout, records, reach):
    spell, pointers = LAYOUTS[layout]
    assert read(spell(records), reach, pointers) == records
    assert read(spell(records), pointers=pointers) == records


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_batch_boundary(layout):
    spell, pointers = LAYOUTS[layout]
    records = [{'a"]': ["\\", {"}": '\\"'}]}, {}, {"b": [[], {}], "c": ",\n"}]
    text = spell(records)
    for reach in range(1, len(text) + 1):
        assert read(text, reach, pointers) == records, reach


@pytest.mark.parametrize("reach", [5, 1 << 20])
def test_an_array_cut_anywhere_keeps_the_records_before_the_cut(reach):
    text = json.dumps(THREE)
    for end in range(1, len(text)):
        whole = text[:end].count("}")
        assert read(text[:end], reach) == [*THREE[:whole], "JSON_CUT_OFF"], text[:end]


@given(
    st.text(st.sampled_from('{}[]",:\\\n a1'), max_size=40),
    st.integers(1, 20),
    st.sampled_from([(), ("/a/*",), ("/*/0",)]),
)
def test_any_text_is_read_to_its_end(text, reach, pointers):
    assert all(isinstance(found, dict | str) for found in read(text, reach, pointers))


@pytest.mark.parametrize("reach", [12, 1 << 20])
@pytest.mark.parametrize(
    ("bad", "code"),
    [
        ('{"a":1,}', "JSON_TRAILING_COMMA"),
        ('{"a":1 /* no */}', "JSON_COMMENT"),
        ("{'a':1}", "JSON_INVALID"),
        ('{"a":"\\ud83d"}', "JSON_LONE_SURROGATE"),
        ('{"a":' + "9" * 5000 + "}", "NUMBER_TOO_LONG"),
        ('{"a":' + "[" * 3000 + "]" * 3000 + "}", "RECORD_TOO_DEEP"),
        ("7", "JSON_READ_NON_OBJECT"),
        ("null", "JSON_READ_NON_OBJECT"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_value_costs_itself_alone(bad, code, reach):
    expected = [{"id": 1}, code, {"id": 2}]
    assert read(f'{{"id":1}}\n{bad}\n{{"id":2}}\n', reach) == expected
    assert read(f'[{{"id":1}},{bad},{{"id":2}}]', reach) == expected
    assert read(f'{{"r":[{{"id":1}},{bad},{{"id":2}}]}}', reach, ["/r/*"]) == expected
    assert read(f'{{\n"id":1\n}}\n{bad}\n{{\n"id":2\n}}', reach) == expected


@pytest.mark.parametrize("name", ["Lodz", "Łódź", "東京🗼"])
def test_a_column_counts_characters_as_an_editor_does(name):
    bad = f'{{"name": "{name}", "size": ?}}'
    write("in/a.jsonl", f'{{"id":1}}\n{bad}\n{{"id":2}}\n')
    run("build", "in", status=1)
    (path,) = Path("quarantine/parse").iterdir()
    assert read_json(path)["error"]["message"].startswith(f"column {bad.index('?') + 1}:")


@pytest.mark.parametrize("bad", ['{"a":', '{"a":"x', "[INFO] started", "}", '{"a":1,'])
def test_a_broken_line_costs_that_line_alone_wherever_it_is(bad):
    for position in range(4):
        found = read(
            "\n".join(
                [*lines(THREE).split("\n")[:position], bad, *lines(THREE).split("\n")[position:]]
            )
        )
        assert isinstance(found.pop(position), str)
        assert found == THREE


@pytest.mark.parametrize(
    "text", ["a\nb", "\n", "}\n{", 'say \\"x\\",\r\n\\"y\\": [\n]', "x\n" * 30]
)
@pytest.mark.parametrize("between", [",", ",\n"])
def test_a_raw_line_break_in_a_string_costs_that_record_alone(text, between):
    elements = between.join(['{"id":1}', f'{{"t":"{text}","u":[1]}}', '{"id":2}', '{"id":3}'])
    expected = [{"id": 1}, "JSON_INVALID", {"id": 2}, {"id": 3}]
    for reach in [*range(1, len(elements), 3), 1 << 20]:
        assert read(f"[{elements}]", reach) == expected, reach
        assert read(f'{{"r":[{elements}]}}', reach, ["/r/*"]) == expected, reach


def test_a_missing_quote_in_indented_text_costs_that_record_alone():
    text = json.dumps([{"id": 1}, {"t": "open", "u": 1}, {"id": 2}], indent=1)
    assert read(text.replace('open"', "open")) == [{"id": 1}, "JSON_INVALID", {"id": 2}]


def test_a_record_with_too_many_values_is_refused_and_a_position_counts_once():
    many, line = {"a": list(range(60))}, {"a": [[0, 1]] * 30}
    prose = {"a": "a, [b], {c}, " * 40}
    with mock.patch.object(cutter, "MOST_VALUES", 50):
        for spell in (lines, json.dumps):
            with mock.patch.object(batches, "BATCH_BYTES", 20):
                write("in/a.json", spell([{"id": 1}, many, line, prose]))
                assert build().report["records"]["projected"] == 3
            (entry,) = quarantined()
            assert (entry["error"]["code"], json.loads(entry["text"])) == ("RECORD_TOO_LARGE", many)


def test_reading_stops_once_too_many_records_have_failed():
    write("in/a.jsonl", lines(THREE * 20) + "junk\n" * 5000)
    with mock.patch.object(reader, "explain", wraps=reader.explain) as explain:
        with pytest.raises(SquashageError, match="more than 10 records failed"):
            build(quarantine={"limit": 10})
    assert explain.call_count == 11


def test_a_record_may_nest_to_the_limit():
    assert build('{"id":1,' + '"a":{' * 195 + '"z":1' + "}" * 196).all("z") == [("1", "integer")]


def test_a_record_over_the_size_limit_is_refused_by_name():
    with mock.patch.object(cutter, "LARGEST_RECORD", 50):
        for spell in (lines, json.dumps):
            assert read(spell([{"id": 1}, {"a": "x" * 99}, {"id": 2}]), 20) == [
                {"id": 1},
                "RECORD_TOO_LARGE",
                {"id": 2},
            ]


def test_python_numbers():
    graph = build('{"id":1,"a":NaN,"b":Infinity,"c":-Infinity}')
    assert [graph.all(key)[0] for key in "abc"] == [
        ("NaN", "double"),
        ("INF", "double"),
        ("-INF", "double"),
    ]


@pytest.mark.parametrize(
    ("encoding", "cause"), [("utf-16-le", "UTF-16"), ("utf-32", "UTF-32"), ("latin-1", "not UTF-8")]
)
def test_another_encoding_is_named(encoding, cause):
    with pytest.raises(SquashageError, match=cause):
        build('{"id":"é"}\n'.encode(encoding))


@pytest.mark.parametrize(
    ("ending", "pack"),
    [
        ("gz", gzip.compress),
        ("BZ2", bz2.compress),
        ("xz", lzma.compress),
        ("zst", lambda data: compress(data, ".zst")),
    ],
)
def test_compressed_files(ending, pack):
    write(f"in/a.JSONL.{ending}", pack(lines(THREE).encode()))
    assert ids(build()) == [1, 2, 3]


def test_a_compressed_file_that_broke_off_keeps_what_came_before():
    packed = gzip.compress(lines({"id": n, "x": n * 7919} for n in range(5000)).encode())
    write("in/a.jsonl.gz", packed[: len(packed) // 2])
    graph = build()
    assert 1000 < len(ids(graph)) < 5000
    assert graph.warning("INPUT_CUT_OFF")


def test_a_file_that_is_not_what_its_ending_says_is_named():
    write("in/a.json.gz", "{}")
    with pytest.raises(SquashageError, match=r"a\.json\.gz: cannot be read"):
        build()


def test_every_member_of_a_zip():
    Path("in").mkdir()
    with zipfile.ZipFile("in/d.zip", "w") as archive:
        archive.writestr("z.json", '{"id":3}')
        archive.writestr("__MACOSX\\y.json", "junk")
        archive.writestr("../a/b.jsonl.gz", gzip.compress(b'{"id":1}\n{"id":2}'))
        for skipped in ("__MACOSX/z.json", "a/._b.json", "README.md"):
            archive.writestr(skipped, "junk")
    assert ids(build()) == [1, 2, 3]
    assert sorted(os.listdir()) == ["in", "out.nq", "out.prefixes.json", "out.report.json"]


def test_files_are_taken_in_code_point_order_and_hidden_ones_skipped():
    for number, name in enumerate([".json", "B.json", "a.geojson", "a/z.ndjson", "é [1].JSON"]):
        write(f"in/{name}", {"id": number})
    for name in (".git/a.json", "__MACOSX/a.json", "._a.json", "notes.txt"):
        write(f"in/{name}", "junk")
    graph = build()
    assert (ids(graph), quarantined()) == ([0, 1, 2, 3, 4], [])


@pytest.mark.parametrize(
    ("section", "expected"),
    [
        ({"basePath": "in/*/*.json"}, [1, 2]),
        ({"basePath": "in/**/c.json"}, [2]),
        ({"basePath": "in/a/d.log"}, [3]),
        ({"basePath": ["in/z.json", "in/b"]}, [2, 4]),
        ({"include": "a/**"}, [1]),
        ({"include": ["*.log", "z.json"]}, [3, 4]),
        ({"exclude": "a"}, [2, 4]),
        ({"exclude": ["[bc].json"]}, [4]),
    ],
)
def test_choosing_files(section, expected):
    for number, name in enumerate(["a/b.json", "b/c.json", "a/d.log", "z.json"], 1):
        write(f"in/{name}", {"id": number})
    assert ids(build(input=section)) == expected


@pytest.mark.parametrize("source", ["nowhere", "in", "in/*.json"])
def test_no_matching_input_is_an_error(source):
    write("in/notes.txt", "x")
    assert "INPUT_MISSING" in run("build", source, "-o", "new/out.nq", status=2).stderr
    assert os.listdir() == ["in"]


def test_a_loop_of_links_ends():
    write("in/a/x.json", {"id": 1})
    os.symlink("..", "in/a/up")
    os.symlink("self", "in/self")
    assert build().report["records"]["read"] == 1


def test_envelope_keys_that_are_left_out_are_named():
    write("in/a.json", {"count": 2, "entry": [{"fullUrl": "u", "resource": r} for r in THREE]})
    write("in/b.json", {"entry": []})
    write("in/c.json", {"id": 4})
    graph = build(input={"records": "/entry/*/resource", "keepEnvelope": False})
    assert ids(graph) == [1, 2, 3, 4]
    assert graph.warning("ENVELOPE_KEYS_LEFT_OUT")["fields"] == {"/entry/*/fullUrl": 3, "/count": 1}


def test_standard_input_to_standard_output():
    done = spawn("build", "-", "-o", "-", "--format", "nt", input=lines(THREE).encode())
    assert done.stdout.count(b"/dump/Dump/") == 9
    assert os.listdir() == []


def test_an_iterable_of_dicts():
    report = squashage.build(iter([{"id": 1, "x": 0.1}, {"id": 2, "x": object()}, [1]]), "out.nq")
    assert report["records"] == counts(read=3, projected=1, quarantined=2)
    assert b'"0.1"^^' in Path("out.nq").read_bytes()


def test_build_dot_gives_the_same_graph_after_any_other_run_there():
    write("a.jsonl", lines(THREE) + "junk\n")
    write("sales.report.json", {"id": 4})
    write("schemas/mine.json", {"id": 5})
    run("build", ".", "-o", "first.nq", status=1)
    first = files_in(".")["first.nq"]
    run("init", ".")
    run("bootstrap", status=1)
    run("build", ".", "-o", "sub/other.jsonld", status=1)
    run("build", ".", "-o", "plain.json", "--format", "jsonld", status=1)
    run("build", ".", "-o", "first.nq", status=1)
    assert files_in(".")["first.nq"] == first
    assert first.count(b"#id>") == 5


def test_names_do_not_depend_on_the_locale():
    write("dümp [1]/größen.jsonl", lines(THREE))
    write("dümp [1]/städte.jsonl", lines([{"name": "Å"}, {"name": "B"}]))
    spawn("build", "dümp [1]", "-o", "a/é.nq")
    spawn(
        "build",
        "dümp [1]",
        "-o",
        "b/é.nq",
        env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"},
    )
    assert files_in("a") == files_in("b")


def test_a_member_with_no_name_under_a_pointer():
    assert read("{,1]", 1, ["/a/*"]) == ["JSON_INVALID"]


@pytest.mark.parametrize(("ending", "pack"), [("xz", lzma.compress), ("bz2", bz2.compress)])
def test_every_stream_of_a_joined_file_is_read_or_refused(ending, pack):
    first, second = pack(lines(THREE[:1]).encode()), pack(lines(THREE[1:]).encode())
    write(f"in/a.jsonl.{ending}", first + bytes(4) + second)
    assert ids(build()) == [1, 2, 3]
    write(f"in/a.jsonl.{ending}", first + b"damaged" + second[7:])
    with pytest.raises(SquashageError, match="cannot be read"):
        build()


@pytest.mark.parametrize("reach", [16, 1 << 20])
def test_a_long_banner_costs_no_good_line(reach):
    banner = "Connecting\nSigned in as:\nExporting users,\nResults:\n"
    assert read(banner + lines(THREE) + "Done\n", reach) == [
        *["JSON_INVALID"] * 4,
        *THREE,
        "JSON_INVALID",
    ]


def test_commas_between_top_level_values_are_named():
    write("in/a.jsonl", '{"id":1},\n{"id":2},\n{"id":3}\n')
    assert ids(build()) == [1]
    assert {"put [ ] around" in entry["error"]["message"] for entry in quarantined()} == {True}


def test_python_values_that_are_not_json_each_get_their_reason():
    records = [*[{"id": n, "x": object()} for n in range(50)], 7, {"id": 50, "s": {"b", "c", "a"}}]
    assert squashage.build(records, "out.nq")["records"]["quarantined"] == 51
    errors = [entry["error"] for entry in quarantined()]
    assert [error["code"] for error in errors] == [
        *["RECORD_NOT_JSON"] * 50,
        "JSON_READ_NON_OBJECT",
    ]
    assert "object" in errors[0]["message"]
    assert [q.object.value for q in quads_in("out.nq") if q.predicate.value.endswith("#s")] == [
        *"abc"
    ]


@pytest.mark.parametrize("position", [0, 5])
def test_a_broken_line_among_long_ones_costs_that_line_alone(position):
    records = [{"id": n, "text": "x" * 70_000} for n in range(9)]
    found = read(lines(records[:position]) + '{"v": [1,\n' + lines(records[position:]), 200_000)
    assert isinstance(found.pop(position), str)
    assert found == records


def test_a_signed_web_address_is_sent_as_given():
    write("site/a&b é.json", THREE)
    asked = set()

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            asked.add(self.path)

    with serving(Handler) as site:
        squashage.build(f"{site}/a%26b é.json?sig=a%2Fb", "g.nq")
    assert asked == {"/a%26b%20%C3%A9.json?sig=a%2Fb"}


def test_a_zip_may_be_packed_with_zstandard():
    packer = (
        zipfile if hasattr(zipfile, "ZIP_ZSTANDARD") else import_module("backports.zstd.zipfile")
    )
    with packer.ZipFile("a.zip", "w", packer.ZIP_ZSTANDARD) as archive:
        archive.writestr("a.json", lines({"id": n} for n in range(3)))
    squashage.build("a.zip", "g.nq")
    assert read_json("g.report.json")["records"]["projected"] == 3


def test_a_chained_url_is_refused_by_name():
    with pytest.raises(SquashageError, match="URLs chained with :: are not read"):
        squashage.build("zip://a.json::a.zip", "g.nq")
