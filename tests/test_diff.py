"""`diff`. What a patch or an update does is judged by Oxigraph and rdflib."""

import gzip
import json
import random
import re
import shutil
from decimal import Decimal
from pathlib import Path
from unittest.mock import patch

import pyoxigraph as ox
import pytest
import rdflib
import servers
from graphs import RDF, THING, XSD, I, V, config, lines, quads_in, run, spawn, write
from hypothesis import given
from hypothesis import strategies as st

from squashage import Run
from squashage.graphs import json_ld_pieces
from squashage.model.values import encode
from squashage.workers import external_sort

AWKWARD = [
    '" . } ; DROP ALL ; INSERT DATA { <urn:a> <urn:b> "c',
    r"\u0022 } ; DROP ALL #",
    r"\\u005C\U00000022\\",
    "\x1b[2J\x1b1234\x00\x7f\x85\x9b\u2028\u202e\uffff\t\b\f",
    "one .\ntwo <urn:g> .\r\n",
    "a <urn:g>",
    "_:b Łódź 🐉",
]
GRAPHS = {"A": "urn:g:a", "B": "urn:g:b"}


def built(name, records, graphs=None, **output):
    write("in/a.jsonl", records if isinstance(records, str | bytes) else lines(records))
    Run.from_config(config(output={"path": name} | output, graphs=graphs or {})).execute().result()
    return name


def diff(old, new, format_name="summary", status=1):
    return run("diff", old, new, "--format", format_name, status=status).stdout_bytes.decode()


def stored(path):
    store = ox.Store()
    store.load(path=str(path))
    return store


def assert_updates(old, new, status=1):
    store = stored(old)
    store.update(diff(old, new, "sparql", status))
    assert set(store) == set(stored(new))


def patch_rows(text, letter):
    rows = [line[2:] for line in text.split("\n") if line.startswith(f"{letter} ")]
    quads = list(ox.parse("\n".join(rows), ox.RdfFormat.N_QUADS))
    assert len(set(quads)) == len(quads)
    return set(quads)


def rows_of(summary):
    """The table, as class to (added, removed, changed, fields)."""
    found = re.findall(r"^  (\S.*?) +([\d,]+) +([\d,]+) +([\d,]+)(?:  (.*))?$", summary, re.M)
    return {name: (*(int(n) for n in counts), fields) for name, *counts, fields in found}


@pytest.fixture
def in_small_pieces():
    """So that a few records take many runs, blocks and pieces, as a large graph does."""
    with (
        patch.object(external_sort, "BYTES_SORTED_AT_ONCE", 2000),
        patch.object(external_sort, "CHUNK_BYTES", 200),
        patch.object(json_ld_pieces, "_PIECE", 300),
    ):
        yield


scalars = st.one_of(
    st.sampled_from(AWKWARD),
    st.text(max_size=4),
    st.sampled_from([1, 2, True, None, *map(Decimal, ["1.1", "1.10", "1.100", "1.0", "1e30"])]),
)
keys = st.sampled_from(["a", "b", "c d", ">"])
values = st.recursive(
    scalars, lambda inner: st.lists(inner, max_size=4) | st.dictionaries(keys, inner), max_leaves=6
)
identities = st.sampled_from(["1", "10", "1/a", "é >", "https://e.org/a#b", "https://e.org/a"])
tables = st.dictionaries(identities, st.dictionaries(keys, values), min_size=1, max_size=4)
endings = st.sampled_from(["nq", "nt", "ttl", "trig", "jsonld"])


def as_dump(table):
    records = [{"_type": "AB"[len(key) % 2], "id": key} | own for key, own in table.items()]
    return b"".join(encode(record) + b"\n" for record in records)


@given(tables, tables, st.data(), endings, endings, st.sampled_from([{}, GRAPHS]))
def test_a_patch_is_the_difference_and_an_update_gives_the_new_graph(
    in_small_pieces, before, edits, data, old_ending, new_ending, graphs
):
    kept = {key: own for key, own in before.items() if data.draw(st.integers(0, 3))}
    after = kept | {key: kept.get(key, {}) | own for key, own in edits.items()}
    old = built(f"old.{old_ending}", as_dump(before), graphs)
    new = built(f"new.{new_ending}", as_dump(after), graphs)
    in_old, in_new = set(quads_in(old)), set(quads_in(new))
    status = int(in_old != in_new)

    text = diff(old, new, "patch", status)
    assert (text[:5], text[-5:]) == ("TX .\n", "TC .\n")
    assert (patch_rows(text, "D"), patch_rows(text, "A")) == (in_old - in_new, in_new - in_old)
    assert_updates(old, new, status)
    said = f"Records: {len(after.keys() - before)} added, {len(before.keys() - after)} removed"
    assert said in diff(old, new, status=status) or not status


@pytest.mark.parametrize("ending", ["nq.gz", "trig.zst", "jsonld", "jsonld.gz"])
def test_one_graph_in_two_formats_is_no_change(in_small_pieces, ending):
    records = [{"_type": "ABC"[n // 7], "id": n, "t": AWKWARD, "x": 1.10} for n in range(21)]
    old, new = built("old.nq", records, GRAPHS), built(f"new.{ending}", records, GRAPHS)
    assert diff(old, new, status=0) == f"{old} to {new}: no change in {len(quads_in(old))} quads\n"


@pytest.mark.parametrize("format_name", ["nquads", "turtle"])
def test_a_folder_of_buckets_is_the_graphs_that_they_hold(format_name):
    records = [{"_type": kind, "id": kind} for kind in "ABC"]
    buckets = built("b", records, GRAPHS, format=format_name, bucketing={"enabled": True})
    assert "no change" in diff(built("one.nq", records, GRAPHS), buckets, status=0)
    assert rows_of(diff(built("one.nq", records[1:], GRAPHS), buckets)) == {"A": (1, 0, 0, "")}


def test_spelling_order_and_repeats_are_no_change():
    write("a.nt", '<urn:s> <urn:p> "é\\t" .\n<urn:s> <urn:p> "x"@en .\n<urn:s> <urn:q> "y" .\n')
    write(
        "b.nq",
        f'# A comment\r\n<urn:s>\t<urn:q> "y"^^<{XSD}string>.\r\n\n<urn:s> <urn:p> "x"@EN .\n'
        f'<urn:s> <urn:q> "y"^^<{XSD}string> .\n<urn:s> <urn:p> "é\t" .\n'
        '<urn:\\u0073> <urn:p> "\\u00E9\\t" .',
    )
    write(
        "c.jsonld",
        {"@id": "urn:s", "urn:q": "y", "urn:p": ["é\t", {"@value": "x", "@language": "en"}]},
    )
    assert "no change in 3 quads" in diff("a.nt", "b.nq", status=0)
    assert "no change in 3 quads" in diff("c.jsonld", "b.nq", status=0)


def test_lines_that_skip_the_parser_are_spelt_as_those_that_pass_it():
    characters = map(chr, [*range(0x180), 0x2028, 0xFFFD, 0x10FFFF])
    records = [{"id": f"a{c}", c: c} for c in characters]
    assert "no change" in diff(built("a.nq", records), built("b.ttl", records), status=0)


def test_users_text_stays_text_for_a_parser_that_unescapes_first_and_in_a_terminal():
    old = built("old.nt", [{"id": 1, "text": AWKWARD[::2]}])
    new = built("new.nt", [{"id": 1, "text": AWKWARD[1::2]}])
    update = diff(old, new, "sparql")
    graph = rdflib.Graph().parse(old)
    graph.update(update)
    assert set(map(str, graph.objects(None, rdflib.URIRef(V + "text")))) == set(AWKWARD[1::2])
    assert not re.search("[\x00-\t\v-\x1f\x7f-\x9f\u2028\u202e]", update + diff(old, new, "patch"))


@pytest.mark.parametrize(
    ("kept", "removed", "datatype"),
    [
        ("1.1", "1.10", "decimal"),
        ("1.10", "1.1", "decimal"),
        ("2024-05-10T08:00:00Z", "2024-05-10T08:00:00+00:00", "dateTime"),
    ],
)
def test_a_value_stays_when_another_spelling_of_it_goes(in_small_pieces, kept, removed, datatype):
    def graph(name, *texts):
        between = [f'<urn:s> <urn:p> "{text}"^^<{XSD}decimal> .\n' for text in ("1.101", "7.5")]
        own = [f'<urn:s> <urn:p> "{text}"^^<{XSD}{datatype}> .\n' for text in texts]
        return write(name, "".join(between + own))

    old, new = graph("old.nt", kept, removed), graph("new.nt", kept)
    assert_updates(old, new)
    assert "7.5" not in diff(old, new, "sparql")
    assert [quad.object.value for quad in patch_rows(diff(old, new, "patch"), "A")] == [kept]


def test_the_summary_counts_records_and_names_their_fields(in_small_pieces):
    def post(number, **changed):
        lines = [{"sku": "a", "n": 1}, {"sku": "b", "n": 2}]
        return {"_type": "Post", "id": number, "title": "T", "lines": lines} | changed

    old = built("old.nq", [post(n) for n in range(1, 13)] + [{"_type": "User", "id": "ann"}])
    other_lines = [{"sku": "a", "n": 5}, {"sku": "b", "n": 6}]
    edited = [post(1, lines=other_lines), post(10, title="U", lines=other_lines), post(13)]
    summary = diff(old, built("new.ttl", edited + [post(n) for n in (*range(2, 10), 11, 12)]))
    assert "Records: 1 added, 1 removed, 2 changed, 10 unchanged" in summary
    assert rows_of(summary) == {
        "Post": (1, 0, 2, "/lines/*/n (2), /title (1)"),
        "User": (0, 1, 0, ""),
    }
    assert f"added    {I}13\n  removed  {I}ann\n  changed  {I}1\n" in summary


def test_the_summary_knows_maps_parents_terms_and_minted_targets():
    def pets(score, tag):
        return [
            {"_type": "Animal", "id": "a"},
            {"_type": "Dog", "id": "d", "scores": {"ann": {"n": score}}, "tags": [tag], "pal": "e"},
        ]

    links = {"engine": "reference", "links": [{"from": "/pal", "to": "Dog", "onDangling": "mint"}]}
    write("squashage.config.json", config(enrichment={"entityLink": links}))
    refinement = {"map": ["scores"], "parents": ["Animal"], "arrayEnumIri": {"tags": "Tag"}}
    write("schemas/refinements/Dog.refine.json", refinement)
    write("in/a.jsonl", lines(pets(1, "old")))
    run("bootstrap")
    shutil.copy("out.nq", "old.nq")
    write("in/a.jsonl", lines([*pets(2, "young"), {"_type": "Dog", "id": "e"}]))
    run("build")
    assert rows_of(diff("old.nq", "out.nq")) == {
        "Dog": (1, 0, 1, "/scores/*/n (1), /tags (1)"),
        "Tag (not records)": (1, 1, 0, ""),
    }


def test_the_summary_fits_a_screen_whatever_the_names():
    def records(value):
        fields = {f"\x1b[2J{'long ' * (n % 30)}{n}": value for n in range(60)}
        return [{"_type": f"Class{'x' * n}", "id": n} | fields for n in range(50)]

    summary = diff(built("old.nq", records(1)), built("new.nq", records(2)))
    assert len(summary.splitlines()) <= 24
    assert max(map(len, summary.splitlines())) <= 100
    assert "\x1b" not in summary
    assert sum(row[2] for row in rows_of(summary).values()) == 50


def test_the_summary_says_why_everything_differs():
    write("may/users.json", [{"id": 1, "name": "Ann"}])
    shutil.copytree("may", "june")
    run("build", "may")
    run("build", "june")
    assert "--name" in diff("may.nq", "june.nq")
    records = [{"_type": "A", "id": 1}]
    assert "named graphs" in diff(built("a.nq", records, GRAPHS), built("b.ttl", records, GRAPHS))


LINE = "<urn:s> <urn:p> <urn:o> .\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("b.nq", LINE * 40 + "<urn:s> <urn:p> .\n" + LINE, r"line 41\b.*RDF_INVALID"),
        ("b.nq", LINE + LINE[:12], "RDF_INVALID"),
        ("b.nq", b'<urn:s> <urn:p> "\xff" .\n', "RDF_INVALID"),
        ("b.nq", "<urn:s> <urn:p> _:b .\n", "BLANK_NODES"),
        ("b.ttl", "<urn:s> <urn:p> [] .", "BLANK_NODES"),
        ("b.nq.gz", gzip.compress(LINE.encode())[:-9], "RDF_UNREADABLE"),
        ("b.nq.gz", gzip.compress(LINE.encode())[:10] + b"\xff" * 30, "RDF_UNREADABLE"),
        ("b.nq.zst", LINE, "RDF_UNREADABLE"),
        ("b.nq", None, "RDF_UNREADABLE"),
    ],
    ids=range(9),
)
def test_a_graph_that_cannot_be_compared_gives_an_error_and_no_update(name, content, said):
    if content is not None:
        write(name, content)
    result = run("diff", write("a.nq", LINE), name, "--format", "sparql", status=2)
    assert re.search(f"{name}: .*{said}", result.stderr)
    assert result.stdout == ""


def test_damaged_json_ld_is_refused_with_its_line(in_small_pieces):
    graph = Path(built("a.jsonld", [{"_type": "A", "id": n} for n in range(30)], GRAPHS))
    rows = graph.read_text().split("\n")
    write("cut.jsonld", "\n".join(rows[:-9]) + "\n")
    assert "RDF_INVALID" in run("diff", graph, "cut.jsonld", status=2).stderr
    rows[-9] = rows[-9].replace(",", ",,", 1)
    said = run("diff", graph, write("b.jsonld", "\n".join(rows)), status=2).stderr
    assert f"line {len(rows) - 8} " in said


def test_large_graphs_are_read_by_workers_that_report_their_faults():
    rows = [
        f'<urn:s{n}> <{RDF}type> <{THING}> .\n<urn:s{n}> <urn:p> "{"x" * 900}" .\n'
        for n in range(3000)
    ]
    write("a.nq", "".join(rows))
    write("b.nq", "".join(rows[:0:-1]))
    assert (
        b"0 added, 1 removed, 0 changed, 2,999 unchanged"
        in spawn("diff", "a.nq", "b.nq", status=1).stdout
    )
    write("b.nq", "".join(rows) + "junk\n")
    assert re.search(
        rb"b\.nq: .*line 6001.*RDF_INVALID", spawn("diff", "a.nq", "b.nq", status=2).stderr
    )


@pytest.mark.full
def test_an_update_goes_over_http_to_a_running_store():
    def records(texts, numbers):
        return f'{{"_type": "A", "id": 1, "text": {json.dumps(texts)}, "n": {numbers}}}\n'

    old = built("old.nq", records(AWKWARD[::2], "[1.1, 1.10]") + '{"id": 2}\n', GRAPHS)
    new = built("new.trig", records(AWKWARD[1::2], "[1.10]") + '{"_type": "B", "id": 3}\n', GRAPHS)
    as_quads, as_update = "application/n-quads", {"Content-Type": "application/sparql-update"}
    with servers.oxigraph("serve") as address:
        servers.ask(address, "/store", Path(old).read_bytes(), {"Content-Type": as_quads})
        servers.ask(address, "/update", diff(old, old, "sparql", 0).encode(), as_update)
        servers.ask(address, "/update", diff(old, new, "sparql").encode(), as_update)
        served = servers.ask(address, "/store", headers={"Accept": as_quads})
    assert set(ox.parse(served, ox.RdfFormat.N_QUADS)) == set(stored(new))


def edit(value, chance):
    """Changes, removes and repeats a few values at any depth."""
    if isinstance(value, dict):
        return {key: edit(v, chance) for key, v in value.items() if chance.random() > 0.002}
    if isinstance(value, list):
        items = [edit(item, chance) for item in value if chance.random() > 0.005]
        return items[-1:] + items if chance.random() < 0.01 else items
    return chance.choice([*AWKWARD, 0.5, 7]) if chance.random() < 0.003 else value


def edit_dump(folder):
    chance = random.Random(1)
    for path in sorted(Path(folder).rglob("*json")):
        if path.suffix == ".ndjson":
            write(path, lines(edit(list(map(json.loads, path.read_bytes().splitlines())), chance)))
        else:
            write(path, edit(json.loads(path.read_bytes()), chance))


@pytest.mark.full
@pytest.mark.parametrize("name", ["dnd5e-srd", "synthea-ndjson", "github-webhooks", "pokeapi"])
def test_an_update_gives_the_graph_of_an_edited_real_dump(corpus, name):
    if name == "pokeapi":
        # All of it takes minutes.
        for folder in corpus(name).glob("api/v2/[bcg]*"):
            shutil.copytree(folder, Path("dump", folder.relative_to(corpus(name))))
    else:
        shutil.copytree(corpus(name), "dump")
    run("init", "dump")
    run("build", "-o", "old.nq")
    edit_dump("dump")
    run("build", "-o", "new.nq")
    store, wanted = stored("old.nq"), stored("new.nq")
    store.update(diff("old.nq", "new.nq", "sparql"))
    assert len(store) == len(wanted)
    assert all(quad in wanted for quad in store)
