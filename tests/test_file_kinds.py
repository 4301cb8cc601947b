"""Tar archives, more endings, RFC 7464, UTF-16, and files that are nearly JSON."""

import ast
import bz2
import codecs
import gzip
import io
import json
import lzma
import random
import re
import tarfile
from pathlib import Path

import pytest
from graphs import Graph, I, build, files_in, lines, quarantined, run, write
from test_sources import THREE, ids

from squashage import SquashageError
from squashage.sources import batches
from squashage.storage.compression import compress

DERIVED = "http://www.w3.org/ns/prov#wasDerivedFrom"
TARS = {"endings": ["tar", ".tgz"]}
PACKERS = {
    "tar": bytes,
    "tar.gz": gzip.compress,
    "TGZ": gzip.compress,
    "tar.bz2": lambda data: bz2.compress(data, 1),
    "tar.xz": lzma.compress,
    "tar.zst": lambda data: compress(data, ".zst"),
}


def tar(*members):
    """Each member is a name and its content, or a name, a kind and what it links to."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w", errors="surrogateescape") as archive:
        for name, *rest in members:
            member, content = tarfile.TarInfo(name), b""
            if len(rest) == 2:
                member.type, member.linkname = rest
            else:
                content = rest[0].encode() if isinstance(rest[0], str) else rest[0]
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def noisy(numbers):
    """JSON Lines that hardly shrink, so that a cut in the packed file is one in the middle."""
    return lines({"id": n, "x": random.Random(n).randbytes(500).hex()} for n in numbers)


@pytest.mark.parametrize("ending", PACKERS)
def test_a_tar_in_each_compression(ending):
    inner = gzip.compress(lines(THREE[:2]).encode())
    plain = tar(("z.json", '{"id":3}'), ("README", "junk"), ("a/b.jsonl.gz", inner))
    # Parallel packers write one stream after another.
    write(f"in/d.{ending}", PACKERS[ending](plain[:700]) + PACKERS[ending](plain[700:]))
    graph = build(input=TARS)
    assert (ids(graph), graph.warning("INPUT_CUT_OFF")) == ([1, 2, 3], None)
    assert ids(build(input={"basePath": f"in/d.{ending}", "exclude": "z.json"})) == [1, 2]


@pytest.mark.parametrize("ending", PACKERS)
def test_a_tar_that_broke_off_keeps_what_came_before(ending):
    packed = PACKERS[ending](tar(("a.jsonl", noisy(range(9))), ("b.jsonl", noisy(range(9, 400)))))
    write(f"in/d.{ending}", packed[: len(packed) * 3 // 4])
    graph = build(input=TARS)
    assert 100 < len(found := ids(graph)) < 400
    assert found == list(range(len(found)))
    assert list(graph.warning("INPUT_CUT_OFF")["fields"]) == [f"d.{ending}"]


@pytest.mark.parametrize(
    ("end", "expected"), [(540, [1, 2]), (600, [1, 2, 3]), (1024, [1, 2, 3]), (1100, [1, 2, 3])]
)
def test_a_tar_cut_in_a_member_its_padding_or_a_header(end, expected):
    write("in/d.tar", tar(("a.jsonl", lines(THREE)), ("b.json", '{"id":4}'))[:end])
    graph = build(input=TARS)
    assert ids(graph) == expected
    assert graph.warning("INPUT_CUT_OFF")


def test_members_that_cannot_be_reached_get_a_warning():
    first, second = ("a.json", '{"id":1}'), ("b.json", '{"id":2}')
    for packed in (tar(first, second).replace(b"b.json", b"c.json"), tar(first) + tar(second)):
        write("in/d.tar", packed)
        graph = build(input=TARS)
        assert (ids(graph), bool(graph.warning("INPUT_CUT_OFF"))) == ([1], True)
        message = graph.warning("INPUT_CUT_OFF")["message"]
        assert "damaged or joined" in message
        assert "compressed" not in message


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.tar", b"no archive " * 99),
        ("d.tar", b""),
        ("d.tgz", tar(("a.json", "{}"))),
        # Stored as it is, so only the checksum at the very end tells of the change.
        ("d.tgz", gzip.compress(tar(("a.json", "[{}]")), 0).replace(b"[{}]", b" {} ")),
    ],
    ids=["junk", "empty", "not packed", "changed"],
)
def test_a_damaged_tar_is_named(name, content):
    write(f"in/{name}", content)
    with pytest.raises(SquashageError, match=f"{name}: cannot be read"):
        build(input=TARS)


def test_odd_member_names():
    names = {
        "./a.json": "a.json",
        "/b.json": "b.json",
        "../../c.json": "c.json",
        "d/./e//f.json": "d/e/f.json",
        "g" * 150 + ".JSON": "g" * 150 + ".JSON",
        "h\udce9.json": "h%5Cxe9.json",
    }
    members = [(name, json.dumps({"id": n})) for n, name in enumerate(names)]
    skipped = [(name, "junk") for name in (".git/a.json", "._a.json", "in.tar", "in.zip", "a.json")]
    write("in/d.tar", tar(("dir.json", tarfile.DIRTYPE, ""), *skipped, *members))
    build(input=TARS, output={"provenance": {"detail": "record"}})
    assert list(map(str, Graph("out.prov.nq").all(DERIVED))) == [
        f"{I}source/d.tar/{name}#record=1" for name in names.values()
    ]
    assert quarantined() == []
    assert {path.name for path in Path().rglob("[a-h]*")} == {"d.tar"}


def test_links_in_a_tar_are_followed_as_in_a_folder():
    links = [
        ("x/soft.json", tarfile.SYMTYPE, "../y/real.json"),
        ("y/real.json", "{}"),
        ("y/hard.json", tarfile.LNKTYPE, "y/real.json"),
        ("y/broken.json", tarfile.SYMTYPE, "nowhere.json"),
    ]
    write("in/d.tar", tar(*links))
    assert build(input=TARS | {"records": {"add": {"id": "$file"}}}).all("id") == [
        "soft",
        "hard",
        "real",
    ]


@pytest.mark.parametrize("ending", ["jsonld", "json-seq", "geojsonl", "geojsons", "tar", "log"])
def test_another_ending_is_read_in_a_folder_only_if_it_is_listed(ending):
    write("in/a.json", {"id": 1})
    text = b'{"id":2}'
    write(f"in/b.{ending}.gz", gzip.compress(tar(("b.json", text)) if ending == "tar" else text))
    assert ids(build()) == [1]
    assert ids(build(input={"endings": ["." + ending.upper()]})) == [1, 2]
    assert ids(build(input={"basePath": f"in/b.{ending}.gz"})) == [2]
    assert ids(build(input={"basePath": f"in/*.{ending}.gz"})) == [2]
    run("build", "in", "-o", "surveyed/g.nq")
    read = json.loads(files_in("surveyed")["g.report.json"])["records"]["read"]
    assert read == (1 if ending == "log" else 2)


@pytest.mark.parametrize(
    "output",
    [
        {"path": "in/g.jsonld"},
        {"path": "in/g.jsonld.gz"},
        {"path": "in/out", "format": "jsonld", "bucketing": {"enabled": True}},
    ],
)
def test_our_own_json_ld_is_never_read_back(output):
    write("in/a.jsonld", THREE)
    run("build", "in", "-o", "in/other.jsonld")
    for _ in range(2):
        sections = {"basePath": "in", "endings": ["jsonld"]}
        write("squashage.config.json", {"input": sections, "output": output})
        run("build")
    run("build", "in", "-o", "last.nq")
    reports = [json.loads(path.read_bytes()) for path in Path().rglob("*.report.json")]
    assert [report["records"]["read"] for report in reports] == [3, 3, 3]


@pytest.mark.parametrize("reach", [7, 16, 1 << 20])
@pytest.mark.parametrize("indent", [None, 2])
def test_a_text_sequence_loses_only_the_text_that_was_cut_short(indent, reach, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", reach)
    texts = [f"\x1e{json.dumps(record, indent=indent)}\n" for record in THREE]
    assert (ids(build("".join(texts))), quarantined()) == ([1, 2, 3], [])
    assert ids(build("".join([texts[0], '\x1e{"id": 9, "na', *texts[1:]]))) == [1, 2, 3]
    assert len(quarantined()) == 1


def utf16(text, order):
    return ("\ufeff" + text).encode(f"utf-16-{order}", "surrogatepass")


@pytest.mark.parametrize("order", ["le", "be"])
@pytest.mark.parametrize("length", [1, 300_000])
def test_utf_16_gives_the_graph_that_utf_8_does(order, length):
    records = [{"id": n, "text": "é" * n + "😀" * length} for n in (1, 2)]
    text = json.dumps(records, ensure_ascii=False, indent=1)
    assert (len(utf16(text, order)) > 2 << 20) == (length > 1)
    graph = build(utf16(text, order))
    assert graph.all("text") == [record["text"] for record in records]
    assert graph.quads == build(text).quads


@pytest.mark.parametrize("reach", [9, 1 << 20])
def test_half_a_pair_in_utf_16_costs_its_record(reach, monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", reach)
    assert ids(build(utf16('{"id":1}\r\n{"id":"\ud83d"}\r\n{"id":3}\r\n', "le"))) == [1, 3]
    assert [entry["source"]["line"] for entry in quarantined()] == [2]


def test_utf_32_is_not_taken_for_utf_16():
    with pytest.raises(SquashageError, match="UTF-32"):
        build(codecs.BOM_UTF32_LE + lines(THREE).encode("utf-32-le"))


def refusal(text):
    """What the user is told of a file that gives no record."""
    write("in/a.json", text)
    with pytest.raises(SquashageError) as raised:
        build()
    return str(raised.value)


@pytest.mark.parametrize("reach", [20, 1 << 20])
@pytest.mark.parametrize(
    ("lead", "tail", "what"),
    [
        ("var data = ", ";\n", "script"),
        ("\ufeffwindow.YTD.tweets.part0 = ", "", "script"),
        ("/* Made by a tool. */\nexport const rows: Row[] = ", ";\nshow(rows);", "script"),
        ("export default ", ";", "script"),
        ("module.exports=", "", "script"),
        ("jQuery17_1(", ");", "JSONP"),
        (")]}',\n", "", "guard"),
        ("while(1);", "", "guard"),
    ],
)
def test_a_script_builds_once_it_is_mended_as_the_message_says(
    lead, tail, what, reach, monkeypatch
):
    monkeypatch.setattr(batches, "BATCH_BYTES", reach)
    text = lead + json.dumps(THREE, indent=1) + tail
    said = refusal(text)
    assert what in said
    quoted = re.search("Remove `(.+)` from its start", said)[1]
    text = re.sub(r"\s+".join(map(re.escape, quoted.split())), "", text, count=1)
    if "after the last bracket" in said:
        text = text[: text.rindex("]") + 1]
    write("in/a.json", text)
    assert (ids(build()), quarantined()) == ([1, 2, 3], [])


@pytest.mark.parametrize("text", [repr(THREE), "\n".join(map(repr, THREE)), '{"id": 1, "a": None}'])
def test_what_python_prints_builds_once_it_is_dumped(text):
    assert "json.dump" in refusal(text)
    write("in/a.json", lines(map(ast.literal_eval, text.split("\n"))))
    assert (ids(build())[0], quarantined()) == (1, [])


@pytest.mark.parametrize(
    "text",
    [
        '{ "_id" : ObjectId("5f1d"), "id" : 1 }\n' * 2,
        '{ "at" : ISODate("2020-01-01"), "id" : 1 }',
        "[\n  {\n    _id: ObjectId('5f1d'),\n    id: 1\n  }\n]\n",
    ],
    ids=["mongo", "date", "mongosh"],
)
def test_what_the_mongo_shell_prints_builds_once_it_is_exported(text):
    assert "mongoexport" in refusal(text)
    write("in/a.json", {"_id": {"$oid": "5f1d"}, "id": 1})
    assert build(input={"records": {"typedValues": "mongodb"}}).all("_id") == ["5f1d"]


def test_an_assignment_among_json_lines_costs_its_line():
    assert ids(build('state={"a":1}\n' + lines(THREE))) == [1, 2, 3]
