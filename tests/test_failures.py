"""Runs that are killed, starved or crossed. What was published before stays whole."""

import errno
import io
import multiprocessing
import os
import random
import signal
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import psutil
import pytest
from graphs import (
    COMMAND,
    build,
    config,
    files_in,
    lines,
    many_records,
    quarantined,
    read_json,
    run,
    spawn,
    write,
)
from servers import wait_for

import squashage
from squashage import Run, SquashageError
from squashage.workers.pool import Pool
from squashage.workers.scatter import cores

pytestmark = pytest.mark.skipif(os.name != "posix", reason="these send POSIX signals")
needs_two_cores = pytest.mark.skipif(cores() < 2, reason="one core means no worker processes")

PAUSE = """
import os, time
from squashage.plugins import squash

def slow(state):
    # Every worker stops here, or the others would read the rest of the input meanwhile.
    if state.input["id"] >= 5000 and not os.path.exists("go"):
        open(f"paused-{os.getpid()}", "w").close()
        while not os.path.exists("go"):
            time.sleep(0.02)
    return squash(state)

def register(registry):
    registry.add_node("squash", slow)
"""


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.fixture
def paused():
    """A run that is half-way through its build pass, with an earlier run's output in `out`."""
    write("c.json", config(output={"path": "out/g.nq"}))
    write("in/a.jsonl", lines(many_records(10)))
    run("build", "--config", "c.json")
    write("in/a.jsonl", lines(many_records(30_000)))
    command = [*COMMAND, "build", "--config", "c.json", "--plugin", write("pause.py", PAUSE)]
    command += ["--workers", "2"]  # Fewer than the batches, so that some are still unread.
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as process:
        process.before = files_in("out")
        marker = wait_for(lambda: next(Path().glob("paused-*"), None))
        process.worker = int(marker.name.partition("-")[2])
        family = psutil.Process(process.pid).children(recursive=True)
        yield process
        process.kill()
    wait_for(lambda: all(map(is_gone, family)))


def published():
    return {name: content for name, content in files_in("out").items() if not name.startswith(".")}


@pytest.mark.parametrize(
    "how", [signal.SIGINT, pytest.param(signal.SIGTERM, marks=pytest.mark.full)]
)
def test_an_interrupted_run_says_so_and_leaves_nothing(paused, how):
    os.killpg(paused.pid, how)
    assert paused.stderr.read() == "Interrupted. Earlier output is intact.\n"
    assert paused.wait() == 130
    assert (files_in("out"), sorted(os.listdir("out"))) == (published(), sorted(published()))
    assert b"/i/11>" not in published()["g.nq"]


@pytest.mark.full
def test_the_next_run_clears_up_after_a_killed_one(paused):
    paused.kill()
    paused.wait()
    assert b"/i/11>" not in published()["g.nq"]
    assert files_in("out") != published()
    run("build", "--config", "c.json")
    assert sorted(os.listdir("out")) == ["g.nq", "g.prefixes.json", "g.report.json"]


@pytest.mark.full
def test_a_second_run_on_one_output_is_refused(paused):
    assert "another run is writing" in run("build", "--config", "c.json", status=2).stderr
    Path("go").touch()
    assert paused.wait() == 0


@pytest.mark.full
def test_an_input_that_changes_part_way_stops_the_run(paused):
    write("in/a.jsonl", lines(many_records(29_000)))
    Path("go").touch()
    assert "a.jsonl: the file changed during the run" in paused.stderr.read()
    assert paused.wait() == 2
    assert b"/i/11>" not in published()["g.nq"]


@pytest.mark.full
@needs_two_cores
def test_a_dead_workers_batch_is_tried_again(paused):
    os.kill(paused.worker, signal.SIGKILL)
    Path("go").touch()
    assert paused.wait() == 0
    after_the_kill = published()
    spawn("build", "--config", "c.json", "--plugin", "pause.py")
    assert published() == after_the_kill


@needs_two_cores
@pytest.mark.full
def test_a_record_that_always_kills_its_worker_is_quarantined():
    code = "import os\ndef register(r):\n    r.add_classifier('k', lambda s: os._exit(9) if s.input['id'] == 6 else None)"
    graph = build([{"_type": "A", "id": n} for n in range(9)], plugins=[write("killer.py", code)])
    (entry,) = quarantined()
    assert (entry["error"]["code"], entry["input"]["id"], len(graph.subjects())) == (
        "WORKER_KILLED",
        6,
        8,
    )


@pytest.mark.full
def test_kills_at_random_moments_leave_whole_files():
    versions = {}
    for count in (10, 12_000):
        write("in/a.jsonl", lines(many_records(count)))
        started = time.monotonic()
        spawn("build", "in", "-o", f"v{count}/g.nq")
        versions[count] = files_in(f"v{count}")
    duration, chance = time.monotonic() - started, random.Random(1)
    for _ in range(6):
        for name, content in versions[10].items():
            write(f"out/{name}", content)
        with subprocess.Popen([*COMMAND, "build", "in", "-o", "out/g.nq", "-q"]) as process:
            time.sleep(chance.uniform(0, duration))
            process.kill()
        found = published()
        assert all(found[name] in (versions[10][name], versions[12_000][name]) for name in found)
        assert found["g.report.json"] == versions[10]["g.report.json"] or found == versions[12_000]


@pytest.mark.full
@pytest.mark.parametrize("workers", [1, 2])
def test_no_room_to_write(workers):
    import resource

    write("in/a.jsonl", lines(many_records(12_000)))
    spawn("build", "in", "-o", "out/g.nq")
    before = files_in("out")

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20))

    said = spawn(
        "build", "in", "-o", "out/g.nq", "--workers", workers, status=2, preexec_fn=limit_file_size
    ).stderr
    assert b"cannot write: File too large" in said
    assert files_in("out") == before


def test_a_folder_that_cannot_be_written(monkeypatch):
    def refuse(*_, **__):
        raise OSError(errno.EROFS, os.strerror(errno.EROFS))

    write("in/a.jsonl", lines(many_records(2)))
    monkeypatch.setattr(Path, "mkdir", refuse)
    with pytest.raises(SquashageError, match="cannot write: Read-only file system"):
        Run.from_config(config()).execute().result()


def test_a_device_or_a_folder_is_never_replaced():
    write("in/a.jsonl", lines(many_records(2)))
    os.mkfifo("pipe.nq")
    Path("folder.nq").mkdir()
    for target in ("pipe.nq", "folder.nq"):
        assert "a folder or a device" in run("build", "in", "-o", target, status=2).stderr


def test_a_closed_pipe():
    write("in/a.jsonl", lines(many_records(3000)))
    with subprocess.Popen(
        [*COMMAND, "build", "in", "-o", "-"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert (
            process.stderr.read()
            == b"error: standard output was closed before all was written. [OUTPUT_CLOSED]\n"
        )
    assert process.returncode == 2


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("command", ["query", "build"])
def test_standard_output_on_a_full_disk(command, unbuffered):
    import resource

    write("in/a.jsonl", lines(many_records(100)))
    run("build", "in", "-o", "g.nq")
    arguments = ["g.nq", "SELECT * { ?s ?p ?o }"] if command == "query" else ["in", "-o", "-"]
    room = 1 << 20
    with open("result", "wb") as result:
        result.write(bytes(room - 100))
        result.flush()
        done = subprocess.run(
            [*COMMAND, command, *arguments],
            stdout=result,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=partial(resource.setrlimit, resource.RLIMIT_FSIZE, (room, room)),
        )
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
    assert b"standard output: cannot write: File too large" in done.stderr


def test_messages_that_nobody_reads_do_not_change_the_status():
    write("in/a.jsonl", lines(many_records(3)))
    for dump, status in [("in", 0), ("missing", 2)]:
        reading, writing = os.pipe()
        os.close(reading)
        done = subprocess.run([*COMMAND, "build", dump], stdout=writing, stderr=writing)
        os.close(writing)
        assert done.returncode == status


@pytest.mark.parametrize(
    "argument",
    [
        {"out": io.BytesIO()},
        {"name": 7},
        {"base": 7},
        {"records": 7},
        {"id_from": 7},
        {"workers": "2"},
        {"format": 7},
        {"cluster": 7},
        {"plugins": 7},
    ],
    ids=lambda argument: next(iter(argument)),
)
def test_an_argument_of_the_wrong_type_is_named(argument):
    with pytest.raises(SquashageError, match=next(iter(argument))):
        squashage.build([{"id": 1}], **argument)


@pytest.mark.full
def test_a_huge_compressed_record_is_refused_within_a_memory_cap():
    import gzip
    import resource

    with gzip.open(write("in/a.jsonl.gz", b""), "wb", compresslevel=1) as file:
        file.writelines(
            [b'{"id":1}\n{"id":2}\n{"a":"', *[b"x" * (1 << 20)] * 300, b'"}\n{"id":3}\n']
        )

    def limit_memory():
        resource.setrlimit(resource.RLIMIT_DATA, (256 << 20, 256 << 20))

    spawn("build", "in", "--workers", 1, status=1, preexec_fn=limit_memory)
    assert read_json("in.report.json")["records"]["projected"] == 3
    assert [entry["error"]["code"] for entry in quarantined()] == ["RECORD_TOO_LARGE"]


@pytest.mark.full
def test_a_worker_killed_while_it_answers_is_noticed_and_not_waited_for():
    pool, chance = Pool(2, Path(), "os", may_fork=False), random.Random(1)
    for _ in range(8):
        # The folder is the first argument, and `max` returns the large second one.
        futures = [
            pool.submit(partial(max, key=sys.getsizeof), b"x" * (8 << 20)) for _ in range(12)
        ]
        futures[0].result()
        time.sleep(chance.uniform(0, 0.02))
        pool.recover()
        assert all(future.done() for future in futures)
    assert pool.submit(str).result() == "."
    pool.close()


def test_a_file_that_cannot_be_replaced_leaves_the_others_as_they_were(monkeypatch):
    build(many_records(2), output={"path": "out/g.nq"})
    before, replace = files_in("out"), os.replace

    def refuse_the_report(source, target):
        if str(target).endswith("g.report.json"):
            raise PermissionError(errno.EACCES, "in use")
        replace(source, target)

    monkeypatch.setattr(os, "replace", refuse_the_report)
    with pytest.raises(SquashageError, match="in use"):
        build(many_records(3), output={"path": "out/g.nq", "provenance": {}})
    assert files_in("out") == before


def test_a_build_inside_a_worker_of_somebody_elses_pool():
    write("in/a.jsonl", lines(many_records(9000)))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(squashage.build, ("in", "out.nq"))["records"]["read"] == 9002
