"""A real dask scheduler with two workers, and a real S3 store, all on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
import zipfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psutil
import pytest
from graphs import COMMAND, config, files_in, lines, many_records, read_json, run, spawn, write
from servers import HOST, answers, free_ports, seaweed, serving, store_settings, wait_for
from test_failures import PAUSE
from test_table_formats import TABLES, save
from test_tables import TRACED, large_tables

from squashage import build
from squashage.workers.cluster import Cluster


@pytest.fixture
def store(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("weed")) as system:
        yield system


@contextmanager
def cluster(env=None, workers=2, threads=1):
    from distributed import Client

    port, *pages = free_ports(1 + 1 + workers)
    dask, address = [sys.executable, "-m", "dask"], f"tcp://{HOST}:{port}"
    with ExitStack() as stack:
        common = ["--host", HOST, "--no-dashboard", "--dashboard-address"]
        stack.enter_context(
            serving([*dask, "scheduler", "--port", port, *common, f"{HOST}:{pages[0]}"], ".")
        )
        for page in pages[1:]:
            options = [
                "--nthreads",
                threads,
                "--local-directory",
                Path("dask").absolute(),
                *common,
                f"{HOST}:{page}",
            ]
            stack.enter_context(serving([*dask, "worker", address, *options], ".", env))
        wait_for(lambda: answers(port))
        with Client(address, set_as_default=False) as client:
            if workers:
                client.wait_for_workers(workers, timeout=60)
        yield address


@pytest.fixture
def local():
    write("in/a.jsonl", lines(many_records(12_000)) + "junk\n")
    write("in/b.json", many_records(2500))
    with zipfile.ZipFile("in/c.zip", "w") as archive:
        archive.writestr("c.json", '{"_type": "C", "id": 1}')
    spawn("build", "in", "-o", "local/g.nq", status=1)
    return files_in("local")


def test_a_cluster_gives_the_same_bytes_with_or_without_shared_storage(local, monkeypatch):
    with cluster() as address:
        spawn("build", "in", "-o", "shared/g.nq", "--cluster", address, status=1)
        monkeypatch.setattr(Cluster, "can_see", lambda *_: False)
        build("in", "apart/g.nq", cluster=address)
    assert files_in("shared") == files_in("apart") == local


def test_tables_of_several_batches_give_the_same_bytes_on_a_cluster(monkeypatch):
    write("squashage.config.json", config(input=large_tables(), output=TRACED))

    def built(*options):
        run("build", *options)
        return {path.name: path.read_bytes() for path in Path().glob("out.*")}

    near = built()
    assert near["out.nq"].count(b"/v/text>") == 3 * 899
    with cluster() as address:
        assert built("--cluster", address) == near
        monkeypatch.setattr(Cluster, "can_see", lambda *_: False)
        assert built("--cluster", address) == near


def test_other_formats_give_the_same_bytes_on_a_cluster_and_from_a_store(store, monkeypatch):
    Path("in").mkdir()
    for ending in ("csv", "parquet", "yaml", "sqlite"):
        save(ending, f"authors_in_{ending}", TABLES["authors"])
    rows = "".join(f"{n},{'x' * 900}\n" for n in range(6000))
    write("in/notes.csv", f"Notes\n\nid,text\n{rows}ragged\n")
    spawn("build", "in", "-o", "near/g.nq", status=1)
    assert read_json("near/g.report.json")["records"]["projected"] == 6020
    store.put("in", "bucket/in", recursive=True)
    spawn("build", "s3://bucket/in", "-o", "stored/g.nq", env=store.settings, status=1)
    with cluster() as address:
        monkeypatch.setattr(Cluster, "can_see", lambda *_: False)
        build("in", "far/g.nq", cluster=address)
    assert files_in("far") == files_in("near")
    assert Path("stored/g.nq").read_bytes() == Path("near/g.nq").read_bytes()


def test_a_parent_of_several_batches_gives_the_same_bytes_on_a_cluster():
    tracks = [{"id": n, "name": f"Track {n}", "text": "x" * 900} for n in range(6000)]
    write("playlist.json", {"id": "p1", "tracks": tracks, "name": "Road"})
    assert build("playlist.json", "near/g.nq")["classes"] == {"Playlist": 1, "Track": 6000}
    with cluster() as address:
        build("playlist.json", "far/g.nq", cluster=address)
    assert files_in("far") == files_in("near")


@pytest.mark.usefixtures("local")
def test_a_worker_that_is_killed_part_way_changes_nothing():
    command = [*COMMAND, "build", "in", "--plugin", write("pause.py", PAUSE), "-q", "-o"]
    with (
        cluster() as address,
        subprocess.Popen([*command, "far/g.nq", "--cluster", address]) as process,
    ):
        marker = wait_for(lambda: next(Path().glob("paused-*"), None))
        os.kill(int(marker.name.partition("-")[2]), signal.SIGKILL)
        Path("go").touch()
        assert process.wait() == 1
    subprocess.run([*command, "near/g.nq"], check=False)
    assert files_in("far") == files_in("near") != {}


REGISTER = "def register(registry):\n    registry.add_classifier('mine', lambda state: name())\n"


def test_a_cluster_runs_a_plugins_helpers_as_they_are_now():
    write("in/a.jsonl", lines([{"id": 1}]))
    write("squashage.config.json", config())
    write("package/__init__.py", "from .rules import name\n" + REGISTER)
    write("site/by_name.py", "from helpers.rules import name\n" + REGISTER)
    env = {"PYTHONPATH": os.path.abspath("site")}
    with cluster(env, workers=1) as address:
        for plugin, helper in [
            ("package", "package/rules.py"),
            ("by_name", "site/helpers/rules.py"),
        ]:
            for name in ("Old", "Newer"):
                write(helper, f"def name():\n    return {name!r}\n")
                spawn("build", "--plugin", plugin, "--cluster", address, env=env)
                assert read_json("out.report.json")["classes"] == {name: 1}


def test_a_plugin_that_is_slow_to_import_on_a_worker_with_several_threads():
    write("in/a.jsonl", lines(many_records(12_000)))
    write("squashage.config.json", config())
    write("slow.py", "import time\ntime.sleep(1)\ndef register(registry):\n    pass\n")
    with cluster(workers=1, threads=3) as address:
        spawn("build", "--plugin", "slow.py", "--cluster", address)
    assert read_json("out.report.json")["records"]["read"] == 12_002


def test_a_lost_scheduler_is_reported_in_one_line():
    write("in/a.jsonl", lines(many_records(12_000)))
    command = [*COMMAND, "build", "in", "--plugin", write("pause.py", PAUSE), "--cluster"]
    with (
        cluster(workers=1) as address,
        subprocess.Popen([*command, address], stderr=subprocess.PIPE, text=True) as process,
    ):
        wait_for(lambda: next(Path().glob("paused-*"), None))
        for child in psutil.Process().children():
            if "scheduler" in child.cmdline():
                child.kill()
        said = process.stderr.read()
    assert (process.returncode, said.count("\n")) == (2, 1), said
    assert "CLUSTER_UNAVAILABLE" in said


def test_input_and_output_on_a_store(local, store):
    store.put("in", "bucket/in", recursive=True)

    def stored(folder):
        return {
            name.removeprefix(f"bucket/{folder}/"): store.cat_file(name)
            for name in store.find(f"bucket/{folder}")
        }

    spawn("build", "s3://bucket/in", "-o", "s3://bucket/pool/g.nq", env=store.settings, status=1)
    with cluster(store.settings) as address:
        spawn(
            "build",
            "s3://bucket/in/*",
            "-o",
            "s3://bucket/far/g.nq",
            "--cluster",
            address,
            env=store.settings,
            status=1,
        )
    assert stored("pool") == stored("far") == local
    assert (
        b"INPUT_MISSING" in spawn("build", "s3://bucket/none", env=store.settings, status=2).stderr
    )


def test_what_cannot_be_reached_gets_a_clear_error():
    write("in/a.json", {"id": 1})
    # Bound and not listening: the port is ours, and nothing answers on it.
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        port = closed.getsockname()[1]
        for arguments, code in [
            (["in", "--cluster", f"tcp://{HOST}:{port}"], b"CLUSTER_UNAVAILABLE"),
            (["s3://bucket/in"], b"STORE_FAILED"),
            (["in", "-o", "s3://bucket/g.nq"], b"STORE_FAILED"),
        ]:
            said = spawn("build", *arguments, env=store_settings(port), status=2, timeout=60).stderr
            assert (code in said, said.count(b"\n")) == (True, 1), said
    with cluster(workers=0) as address:
        assert b"has no workers" in spawn("build", "in", "--cluster", address, status=2).stderr
