"""A real S3 store behind a proxy that makes chosen requests fail."""

import gzip
import os
import signal
import socket
import subprocess
import threading
import zipfile
from functools import partial
from pathlib import Path
from urllib.parse import unquote

import fsspec
import pytest
from graphs import COMMAND, config, lines, run, write
from servers import HOST, seaweed, store_settings, wait_for, web_server

import squashage
from squashage import SquashageError


def records(*ids):
    return lines({"_type": "A", "id": n} for n in ids).encode()


@pytest.fixture(scope="module")
def weed(tmp_path_factory):
    with seaweed(tmp_path_factory.mktemp("weed")) as system:
        yield system


class Store:
    """A folder of one test's own. `fault` sees each request, and may return a status for it."""

    def __init__(self, system):
        self.system = system
        self.path = f"bucket/{os.urandom(4).hex()}"
        self.url = f"s3://{self.path}"
        self.fault = lambda request: None

    def answer(self, request):
        request.key = unquote(request.path.partition("?")[0]).removeprefix(f"/{self.path}/")
        if status := self.fault(request):
            request.reply(status)
        else:
            request.reply(*self.carry_out(request))

    def carry_out(self, request):
        return request.ask(self.system.settings["FSSPEC_S3_ENDPOINT_URL"])

    def fail(self, method, key, status=500):
        self.fault = lambda r: status if (r.command, r.key) == (method, key) else None

    def put(self, name, content):
        self.system.pipe_file(f"{self.path}/{name}", content)

    def files(self):
        return {
            name.removeprefix(f"{self.path}/"): self.system.cat_file(name)
            for name in self.system.find(self.path)
            if name != self.path  # SeaweedFS keeps an emptied folder for a while.
        }

    def published(self):
        return {name: content for name, content in self.files().items() if name[0] != "."}


def use_endpoint(monkeypatch, port):
    import s3fs

    settings = store_settings(port)
    for name, value in (settings | {"AWS_MAX_ATTEMPTS": "1"}).items():
        monkeypatch.setenv(name, value)
    endpoint = {"endpoint_url": settings["FSSPEC_S3_ENDPOINT_URL"]}
    monkeypatch.setitem(fsspec.config.conf, "s3", endpoint)
    s3fs.S3FileSystem.clear_instance_cache()


@pytest.fixture
def store(weed, monkeypatch):
    store = Store(weed)
    with web_server(store.answer) as address:
        use_endpoint(monkeypatch, address.rpartition(":")[2])
        yield store


@pytest.fixture
def pauses(monkeypatch):
    """The AWS library's pauses between attempts, which are noted and not waited for."""
    noted = []

    async def note(_, seconds):
        noted.append(seconds)

    monkeypatch.setattr("aiobotocore.endpoint.AioEndpoint._sleep", note)
    return noted


def error_of(*arguments):
    return run("build", *arguments, status=2).stderr


@pytest.mark.parametrize("typo", ["in/b.jsnol", "im", "im/*.jsonl", "../none/a.jsonl"])
def test_a_mistyped_source_among_others_is_an_error(store, typo):
    store.put("in/a.jsonl", records(1))
    wrong = f"{store.url}/{typo}".replace(f"{store.path}/../", "")
    said = error_of(f"{store.url}/in/a.jsonl", wrong)
    assert said.startswith(f"error: {wrong}: no such file or folder")


@pytest.mark.parametrize("is_local", [True, False])
def test_a_glob_that_fits_nothing_in_its_folder_gets_a_warning(store, is_local):
    store.put("in/a.jsonl", write("in/a.jsonl", records(1)).read_bytes())
    folder = "in" if is_local else f"{store.url}/in"
    (warning,) = squashage.build([f"{folder}/a*", f"{folder}/b*"], "g.nq")["warnings"]
    assert (warning["code"], list(warning["fields"])) == ("SOURCE_EMPTY", [f"{folder}/b*"])


@pytest.mark.parametrize("status", [403, 500])
def test_a_source_that_cannot_be_asked_about_is_not_skipped(store, status):
    store.put("a.jsonl", records(1))
    store.put("b.jsonl", records(2))
    statuses = iter([status] * (1 if status == 403 else 2))
    store.fault = lambda request: request.key == "b.jsonl" and next(statuses, None)
    said = error_of(f"{store.url}/a.jsonl", f"{store.url}/b.jsonl")
    assert "b.jsonl: the store failed" in said


def test_a_folder_is_read_by_one_who_may_ask_only_about_what_is_in_it(store):
    store.put("in/a.jsonl", records(1, 2))
    store.fail("HEAD", "in", 403)
    assert squashage.build(f"{store.url}/in", "g.nq")["records"]["read"] == 2


@pytest.mark.parametrize("source", ["in", "in/a.jsonl"])
@pytest.mark.parametrize("before", ["HEAD", "GET"])
@pytest.mark.parametrize("now", [records(3, 4), records(3), None], ids=["as long", "short", "gone"])
def test_an_object_that_changes_between_passes_stops_the_run(store, source, before, now):
    store.put("in/a.jsonl", records(1, 2))
    seen = []

    def change(request):
        if request.key == "in/a.jsonl":
            if request.command == before and "GET" in seen:
                path = f"{store.path}/in/a.jsonl"
                store.system.pipe_file(path, now) if now else store.system.rm_file(path)
            seen.append(request.command)

    store.fault = change
    said = error_of(f"{store.url}/{source}")
    assert said.startswith("error: a.jsonl: the file ")
    assert said.endswith("[INPUT_CHANGED]\n")


@pytest.mark.parametrize("name", ["a.jsonl.gz", "a.zip"])
def test_a_fault_of_the_store_is_not_blamed_on_a_packed_file(store, name):
    write("a.jsonl.gz", gzip.compress(records(1)))
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.writestr("a.jsonl", records(1))
    store.put(name, Path(name).read_bytes())
    run("build", f"{store.url}/{name}")
    store.fail("GET", name)
    assert "[STORE_FAILED]" in error_of(f"{store.url}/{name}")


@pytest.mark.usefixtures("pauses")
@pytest.mark.parametrize(("attempts", "faults", "status"), [(None, 4, 0), (9, 8, 0), (3, 3, 2)])
def test_a_request_is_tried_as_often_as_the_aws_settings_say(
    store, monkeypatch, attempts, faults, status
):
    monkeypatch.delenv("AWS_MAX_ATTEMPTS")
    if attempts:
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", str(attempts))
    store.put("a.jsonl", records(1))
    statuses = iter([500] * faults)
    store.fault = lambda r: (r.command, r.key) == ("GET", "a.jsonl") and next(statuses, None)
    run("build", f"{store.url}/a.jsonl", status=status)
    assert list(statuses) == []


@pytest.mark.parametrize(
    "command",
    [
        ["build", "s3://bucket/in"],
        ["build", "a.jsonl", "-o", "s3://bucket/g.nq"],
        ["query", "s3://bucket/g.nq", "ASK {}"],
    ],
)
def test_a_store_that_is_not_there_is_tried_only_twice(monkeypatch, pauses, command):
    write("a.jsonl", records(1))
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        use_endpoint(monkeypatch, closed.getsockname()[1])
        monkeypatch.setenv("AWS_MAX_ATTEMPTS", "50")
        assert "[STORE_FAILED]" in run(*command, status=2).stderr
    assert len(pauses) == 1


def test_our_own_json_ld_on_a_store_is_not_read_back(store):
    store.put("in/a.jsonl", records(1, 2))
    store.put("in/theirs.jsonld", records(3))
    for _ in range(2):
        report = squashage.build(f"{store.url}/in", f"{store.url}/in/out/g.jsonld")
        assert report["records"]["read"] == 3


@pytest.fixture
def rebuild(store):
    """The arguments of a run that replaces, adds and removes files of an earlier one."""
    write("c.json", config(output={"path": f"{store.url}/g.nq", "provenance": {}}))
    write("in/a.jsonl", records(1) + b"junk\n")
    run("build", "--config", "c.json", status=1)
    write("c.json", config(output={"path": f"{store.url}/g.nq"}))
    write("in/a.jsonl", records(2, 3) + b"junk\n")
    return ["--config", "c.json"]


@pytest.mark.parametrize("is_carried_out", [False, True])
def test_whichever_write_fails_the_earlier_output_is_intact(store, rebuild, is_carried_out):
    before, writes = store.files(), []

    def fail_one(number, request):
        if request.command in ("PUT", "DELETE"):
            writes.append(request.key)
            if len(writes) == number:
                if is_carried_out:
                    store.carry_out(request)
                return 500
        return None

    def left_by_this_run():
        # With SeaweedFS, a hidden file that an earlier try was seen to delete may be listed again.
        own = writes[0].removesuffix("probe")
        return {n: text for n, text in store.files().items() if n[0] != "." or n.startswith(own)}

    for number in range(1, 100):
        writes.clear()
        store.fault = partial(fail_one, number)
        try:
            squashage.Run.from_config("c.json").execute().result()
        except SquashageError as error:
            assert (error.code, left_by_this_run()) == ("STORE_FAILED", before)
        else:
            break
    assert number > len(writes) > 8
    after = left_by_this_run()
    assert (after == store.published(), "g.prov.nq" in after) == (True, False)
    assert b"/i/3>" in after["g.nq"]


def test_a_file_that_may_not_be_replaced_needs_no_putting_back(store, rebuild):
    before = store.files()
    store.fail("PUT", "g.report.json", 403)
    assert "[STORE_FAILED]" in error_of(*rebuild)
    assert store.files() == before


def test_a_local_quarantine_is_put_back_with_the_store(store):
    settings = config(output={"path": f"{store.url}/g.nq"}, quarantine={"dir": "failed"})
    write("in/a.jsonl", records(1, 2) + b"junk\n")
    store.fail("PUT", "g.report.json")
    error_of("--config", write("c.json", settings))
    assert (store.files(), list(Path("failed").rglob("*.json"))) == ({}, [])


def test_a_store_that_goes_down_while_files_are_switched_is_told_truthfully(store, rebuild):
    before, seen = store.files(), set()

    def go_down(request):
        seen.add((request.command, request.key))
        return 503 if ("PUT", "g.report.json") in seen else None

    store.fault = go_down
    said = error_of(*rebuild)
    assert ("[OUTPUT_MIXED]" in said, "intact" in said) == (True, False)
    after = store.published()
    differing = {name for name in {*before, *after} if before.get(name) != after.get(name)}
    assert "g.nq" in differing
    assert all(name in said for name in differing)
    kept = said.split()[-2].removeprefix(f"{store.url}/")
    assert all(store.files()[kept + name] == before[name] for name in differing & set(before))
    store.fault = lambda request: None
    run("build", *rebuild, status=1)
    assert store.files() == store.published()


@pytest.fixture
def uploading(store, rebuild):
    """A run in a process of its own, whose upload of the graph waits for `go`."""
    before, waits, go = store.files(), threading.Event(), threading.Event()

    def hold(request):
        if request.command == "PUT" and request.key.endswith("g.nq") and not waits.is_set():
            waits.set()
            go.wait()
            return 500 if process.poll() is not None else None
        return None

    store.fault = hold
    with subprocess.Popen(
        [*COMMAND, "build", *rebuild],
        stderr=subprocess.PIPE,
        text=True,
        env=os.environ | {"TMPDIR": os.getcwd()},
    ) as process:
        process.before, process.go = before, go
        try:
            wait_for(waits.is_set)
            yield process
        finally:
            process.kill()
            go.set()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_an_upload_can_be_interrupted(store, uploading, how):
    uploading.send_signal(how)
    assert uploading.stderr.read() == "Interrupted. Earlier output is intact.\n"
    assert (uploading.wait(), store.files()) == (130, uploading.before)


def test_the_next_run_clears_up_after_a_killed_one(store, rebuild, uploading):
    uploading.kill()
    uploading.wait()
    assert store.files() != store.published() == uploading.before
    left = next(name for name in store.files() if name[0] == ".")
    key = f"{store.path}/{left}-large".removeprefix("bucket/")
    store.system.call_s3("create_multipart_upload", Bucket="bucket", Key=key)
    run("build", *rebuild, status=1)
    assert store.files() == store.published()
    assert not store.system.call_s3("list_multipart_uploads", Bucket="bucket").get("Uploads")


@pytest.mark.parametrize("other", ["h.nq", "g.2.nq", "[g].nq"])
def test_a_run_leaves_the_staging_of_another_output_alone(store, uploading, other):
    run("build", "in", "-o", f"{store.url}/{other}", status=1)
    uploading.go.set()
    assert uploading.wait() == 1
    assert store.files() == store.published()
    assert b"/i/3>" in store.files()["g.nq"]
