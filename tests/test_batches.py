"""However the work is shared out and whatever is kept between passes, the bytes are the same."""

import gzip
import json
import os
import random
import subprocess
import sys
from collections import Counter
from hashlib import sha256
from pathlib import Path
from zlib import crc32

import pytest
from graphs import files_in, lines, read_json, write
from pyoxigraph import RdfFormat, parse

import squashage
from squashage.identity import table
from squashage.passes.tasks import Task
from squashage.passes.workspace import Workspace
from squashage.sources import batches, reader
from squashage.survey.profile import store
from squashage.survey.profile.profile import Profile
from squashage.workers import keyed_rows, shelves

ON_WORKERS = """
from squashage.passes import workspace
from squashage.workers import copies
workspace._WORTH_WORKERS, workspace.cores = 0, lambda: 2
in_forks = copies.Copies._in_forks
copies.Copies._in_forks = lambda *given: print("forked") or in_forks(*given)
from squashage.cli.main import main
main()
"""


@pytest.fixture(autouse=True)
def fixed_time(monkeypatch):
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1700000000")


@pytest.fixture
def readings(monkeypatch):
    """Gets a file's name each time that some of its records are read."""
    names, read_piece = [], reader.read_piece
    monkeypatch.setattr(
        reader, "read_piece", lambda file, piece: names.append(file.name) or read_piece(file, piece)
    )
    return names


def build_both_ways(readings, monkeypatch):
    """Into `kept` and `read`. Returns what only the second, with nothing from the survey, read."""
    counts = []
    for name in ("kept", "read"):
        squashage.build("in", "out/g.nq", workers=1)
        Path("out").rename(name)
        counts.append(Counter(readings))
        readings.clear()
        monkeypatch.setattr(Workspace, "_task", lambda _, batch, settled: Task(batch, settled))
    return counts[1] - counts[0]


def shop(**changes):
    """`changes` are to the last customer."""
    chance = random.Random(1)
    customers = [{"id": n, "name": f"Customer {n}", "city": f"c{n % 7}"} for n in range(1, 301)]
    orders = [
        {
            "id": f"ord_{chance.getrandbits(48):012x}",
            "customer": {"id": one["id"], "name": one["name"]},
            "total": chance.randrange(5000, 9000),
        }
        for one in chance.choices(customers, k=400)
    ]
    visits = [{"customer_id": chance.randint(1, 300), "page": "/"} for _ in range(50)]
    customers[-1] |= changes
    for name, records in (("customers", customers), ("orders", orders), ("visits", visits)):
        write(f"in/{name}.jsonl", lines(records))


@pytest.mark.parametrize(
    "changes",
    [{}, {"id": 299}, {"id": None}, {"id": "300"}, {"name": ""}, {"name": None}, {"name": 7}],
)
def test_the_index_from_the_survey_is_the_index_from_the_dump(changes, readings, monkeypatch):
    shop(**changes)
    monkeypatch.setattr(batches, "BATCH_BYTES", 4000)
    assert build_both_ways(readings, monkeypatch)["customers.jsonl"] > 1
    assert files_in("kept") == files_in("read")
    assert read_json("kept/g.report.json")["links"]["resolved"] > 440


def test_a_surveyed_dump_is_read_once_less(readings, monkeypatch):
    shop()
    Path("in/visits.jsonl").unlink()
    assert build_both_ways(readings, monkeypatch) == {"customers.jsonl": 1, "orders.jsonl": 1}


@pytest.mark.parametrize("key", ["$file", "$parent"])
def test_a_field_is_not_taken_for_the_surveys_own_column(key):
    write("in/a.jsonl", lines({key: f"p{n % 3}", "n": n} for n in range(30)))
    squashage.build("in", "g.nq", id_from=f"/{key}", workers=1)
    assert all(f"/p{n}> " in Path("g.nq").read_text() for n in range(3))


def test_a_large_copy_may_end_with_other_space(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 2000)
    text = json.dumps([{"id": n} for n in range(900)])
    write("in/a.json", text)
    write("in/b.json", text + "\n")
    assert "INPUT_FILES_EQUAL" in str(squashage.build("in", "g.nq", workers=1)["warnings"])


def test_a_common_value_does_not_pile_up_on_one_shelf(monkeypatch):
    monkeypatch.setattr(batches, "BATCH_BYTES", 50_000)
    monkeypatch.setattr(shelves, "BYTES_READ_AT_ONCE", 4000)
    sizes = []
    monkeypatch.setattr(
        store,
        "without_repeats",
        lambda rows: sizes.append(len(rows)) or keyed_rows.without_repeats(rows),
    )
    rows = [{"group": f"g{n % 2}", "code": "NA", "parent_id": 0, "v": n + 0.5} for n in range(8000)]
    write("in/a.jsonl", lines(rows))
    squashage.build("in", "g.nq", workers=1)
    assert 0 < max(sizes) < 10_000


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
@pytest.mark.parametrize("fork", [1, 3])
def test_ctrl_c_is_heard_while_the_process_forks(fork):
    shop()
    interrupts = f"""
import itertools, os, signal
forks = itertools.count(1)
os.register_at_fork(before=lambda: next(forks) == {fork} and signal.raise_signal(signal.SIGINT))
"""
    command = [sys.executable, "-c", interrupts + ON_WORKERS, "build", "in", "-o", "g.nq"]
    done = subprocess.run(command, capture_output=True)
    assert (done.returncode, Path("g.nq").exists(), b"Traceback" in done.stderr) == (
        130,
        False,
        False,
    )


def test_a_copy_of_a_file_is_told_from_one_of_its_size():
    shop()
    text = Path("in/orders.jsonl").read_bytes()
    write("in/orders (1).jsonl", text)
    write("in/orders (2).jsonl", text.replace(b"ord_", b"old_"))
    said = str(squashage.build("in", "g.nq", workers=1)["warnings"])
    assert ("orders (1).jsonl" in said, "orders (2).jsonl" in said) == (True, False)


@pytest.mark.skipif(sys.platform != "linux", reason="only there are workers forked")
def test_weighing_in_forks_gives_the_same_guesses():
    shop()
    printed = {}
    for workers in ("1", "2"):
        command = [sys.executable, "-c", ON_WORKERS, "build", "in", "-q", "-o", "out/g.nq"]
        done = subprocess.run([*command, "--workers", workers], capture_output=True)
        assert done.returncode == 0, done.stderr
        printed[workers] = done.stdout
        Path("out").rename(workers)
    assert (b"forked" in printed["1"], b"forked" in printed["2"]) == (False, True)
    assert files_in("1") == files_in("2")


@pytest.mark.parametrize("largest_mapped", [0, 1 << 30])
def test_rows_from_many_batches_come_together_by_their_keys(largest_mapped, monkeypatch):
    monkeypatch.setattr(shelves, "BYTES_READ_AT_ONCE", 2000)
    monkeypatch.setattr(table, "_LARGEST_MAPPED", largest_mapped)
    chance = random.Random(2)
    # The first two have one checksum.
    keys = [b"plumless", b"buckeroo", b"", *[b"%d" % chance.randrange(9000) for _ in range(6000)]]
    gathered, writer = shelves.Shelves(Path("rows")), table.TableWriter(Path("table"), len(keys))
    for start in range(0, len(keys), 500):
        rows = [b"\xff%b\xfe%b\xfdx" % (key, key) for key in keys[start : start + 500]]
        gathered.add(shelves.shelved(b"".join(rows)))
    repeated = Counter()
    for some, rows in gathered.take():
        alone, repeats = keyed_rows.without_repeats(rows)
        repeated.update(row.partition(b"\xfe")[0] for row in repeats)
        writer.add(some, alone)
    writer.close()
    counts, found = Counter(keys), table.Table(Path("table"))
    assert repeated == {key: count for key, count in counts.items() if count > 1}
    assert all(found.get(key) == ([key, b"x"] if counts[key] == 1 else None) for key in keys)
    assert found.get(b"9000") is None


def on_two_workers(*arguments):
    """With small batches."""
    program = f"from squashage.sources import batches\nbatches.BATCH_BYTES = 4000{ON_WORKERS}"
    subprocess.run([sys.executable, "-c", program, *arguments, "-q", "--workers", "2"], check=True)


def test_the_report_lists_fields_as_the_dump_has_them_whichever_worker_met_them():
    def parcel(n):
        fields = [("weight", n), ("note", None if n < 200 else "late"), ("colour", "red")]
        return {"id": n} | dict(fields if n == 0 else reversed(fields))

    write("parcels.jsonl", lines([parcel(n) for n in range(600)]))
    on_two_workers("init", "parcels.jsonl")
    on_two_workers("build", "-o", "out/g.nq")
    (described,) = read_json("out/g.report.json")["description"]["classes"]
    assert [one["field"] for one in described["fields"]] == ["/id", "/weight", "/colour", "/note"]


def test_what_workers_leave_out_of_a_batch_is_not_missed(monkeypatch):
    """Most of these values and records come when the samples and examples are full."""
    chance = random.Random(2)
    records = [{"id": n, "tags": [f"t{chance.randrange(900)}"]} for n in range(3000)]
    write("notes.jsonl", lines(records))
    seen, start = [], Profile.__init__

    def watched(profile, roots, store, *others):
        start(profile, roots, store, *others)
        samples = [roots["Note"].fields["id"].sample, roots["Note"].fields["tags"].items.sample]
        seen.append((samples, [one.data for one in store.examples("Note")]))

    monkeypatch.setattr(Profile, "__init__", watched)
    monkeypatch.setattr(batches, "BATCH_BYTES", 4000)
    squashage.build("notes.jsonl", "out/g.nq", workers=1)

    def with_the_least_checksums(values):
        counts = Counter(values)
        chosen = sorted(counts, key=lambda value: crc32(str(value).encode()))[:256]
        return {value: counts[value] for value in chosen}

    def digest(record):
        text = json.dumps(["Note", record], sort_keys=True, separators=(",", ":"))
        return sha256(text.encode()).digest()

    columns = [range(3000), [record["tags"][0] for record in records]]
    samples = list(map(with_the_least_checksums, columns))
    assert seen == [(samples, sorted(records, key=digest)[:200])]


@pytest.mark.parametrize("ending", ["nq", "jsonld", "nq.gz"])
def test_a_part_keeps_nothing_of_the_longer_one_that_it_is_written_over(ending, monkeypatch):
    # A few bytes of these numbers give many of triples, and each batch has fewer of them.
    records = [{"id": n, "n": list(range(9000 >> n)), "t": "x" * 3000} for n in range(12)]
    monkeypatch.setattr(batches, "BATCH_BYTES", 3000)
    report = squashage.build(write("a.jsonl", lines(records)), f"g.{ending}", workers=1)
    text = (gzip.open if ending.endswith("gz") else open)(f"g.{ending}", "rb")
    with text:
        syntax = RdfFormat.JSON_LD if ending == "jsonld" else RdfFormat.N_QUADS
        predicates = Counter(quad.predicate.value[-2:] for quad in parse(text, syntax))
    assert predicates["#n"] == sum(len(record["n"]) for record in records)
    assert predicates.total() == report["quads"]


@pytest.mark.skipif(sys.platform != "linux", reason="only there does the kernel copy parts")
@pytest.mark.parametrize("sent", [0, 1001])
def test_a_part_is_copied_whole_though_the_kernel_gives_up(sent, monkeypatch):
    shop()
    monkeypatch.setattr(batches, "BATCH_BYTES", 4000)
    squashage.build("in", "out/g.nq", workers=1)
    Path("out").rename("whole")
    sendfile, calls = os.sendfile, []

    def gives_up(target, source, offset, _):
        calls.append(sendfile(target, source, offset, sent))
        raise OSError

    monkeypatch.setattr(os, "sendfile", gives_up)
    squashage.build("in", "out/g.nq", workers=1)
    assert (files_in("out"), max(calls)) == (files_in("whole"), sent)
