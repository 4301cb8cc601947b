"""Web addresses and file: URLs. Every server and proxy is on 127.0.0.1."""

import gzip
import io
import os
import re
import socket
import threading
import zipfile
from pathlib import Path
from urllib.parse import urlsplit

import fsspec
import pytest
from filelock import FileLock
from graphs import files_in, lines, read_json, run, spawn, write
from servers import HOST, web_server

import squashage
from squashage.errors import without_secrets
from squashage.storage.web import web_system

THREE = lines({"_type": "A", "id": n} for n in range(3)).encode()
COMMANDS = {
    "build": ["build", "URL"],
    "init": ["init", "URL"],
    "explain": ["explain", "URL"],
    "query": ["query", "URL", "ASK {}"],
    "validate": ["validate", "URL"],
    "viz": ["viz", "--in", "URL"],
}


def with_secrets(site, name):
    return f"{site.replace('://', '://me:SECRET@')}/{name}?token=a.b/SECRET.c"


def from_the_folder(request):
    path = Path("site" + urlsplit(request.path).path)
    request.reply(200, path.read_bytes()) if path.is_file() else request.reply(404)


def failure_of(command, url):
    """All that a command prints, its traceback too."""
    arguments = [url if argument == "URL" else argument for argument in COMMANDS[command]]
    said = run(*arguments, "--debug", status=2).output
    assert "SECRET" not in said
    return said.splitlines()[-1]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("status", [401, 403, 404, 503])
def test_a_refusal_gives_its_status_and_no_secret(command, status):
    with web_server(lambda request: request.reply(status)) as site:
        said = failure_of(command, with_secrets(site, "a.nq"))
    assert said.startswith(f"error: {site}/a.nq: the server answered {status} ")


def cut_off(request):
    request.reply(200, b"\n", {"Content-Length": 100})
    request.close_connection = True


def garbled(request):
    request.wfile.write(b"junk\r\n\r\n")
    request.close_connection = True


@pytest.mark.parametrize("command", ["build", "query", "validate"])
@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (cut_off, "the download broke off"),
        (garbled, "the download failed"),
        (lambda request: request.reply(302, b"", {"Location": "/b?sig=SECRET"}), "redirects"),
    ],
)
def test_a_server_that_misbehaves(command, answer, cause):
    with web_server(answer) as site:
        assert cause in failure_of(command, with_secrets(site, "a.nq"))


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize("scheme", ["http", "htp"])
def test_an_address_that_leads_nowhere(command, scheme):
    with socket.socket() as closed:
        closed.bind((HOST, 0))
        site = f"{scheme}://{HOST}:{closed.getsockname()[1]}"
        assert "[STORE_" in failure_of(command, with_secrets(site, "a.nq"))


@pytest.mark.parametrize("command", ["build", "query"])
def test_a_download_that_stalls_ends(monkeypatch, command):
    monkeypatch.setattr("squashage.storage.web.STALL_SECONDS", 0.2)
    done = threading.Event()

    def stall(request):
        request.reply(200, b"\n", {"Content-Length": 100})
        done.wait()

    with web_server(stall) as site:
        said = failure_of(command, with_secrets(site, "a.nq"))
        done.set()
    assert "the server sent nothing for 0.2 seconds" in said


def test_a_download_has_no_limit_on_its_whole_time():
    system = web_system()
    assert fsspec.asyn.sync(system.loop, system.set_session).timeout.total is None


def test_a_proxy_is_used_unless_the_host_is_exempt(monkeypatch):
    write("site/a.jsonl", THREE)
    with (
        web_server(lambda request: request.reply(403)) as site,
        web_server(from_the_folder) as proxy,
    ):
        monkeypatch.setenv("http_proxy", proxy)
        monkeypatch.setenv("no_proxy", "")
        assert squashage.build(f"{site}/a.jsonl", "g.nq")["records"]["read"] == 3
        monkeypatch.setenv("no_proxy", HOST)
        assert "403" in failure_of("build", f"{site}/a.jsonl")


def test_a_run_that_succeeds_shows_no_secret():
    write("site/a.jsonl", THREE + b"junk\n")
    write("b.jsonl", '{"_type": "B", "id": 7}')
    logins = []

    def answer(request):
        logins.append((request.headers["Authorization"], urlsplit(request.path).query))
        from_the_folder(request)

    with web_server(answer) as site:
        url = with_secrets(site, "a.jsonl")
        said = run("build", url, "b.jsonl", "-o", "out/g.nq", "--json", status=1).output
        assert logins == [("Basic bWU6U0VDUkVU", "token=a.b/SECRET.c")]
        said += run("explain", url).output + run("explain", f"{url}:9", status=2).output
    assert f"squashage init {site}/a.jsonl b.jsonl -o out/g.nq\n  (put back" in said
    assert "SECRET" not in said + repr(files_in("out"))


def test_a_graph_is_read_from_a_signed_address():
    squashage.build(write("a.jsonl", THREE), "site/g.nq.gz")
    write("site/relative.ttl", "<#a> <#b> <> .")
    with web_server(from_the_folder) as site:
        url = with_secrets(site, "g.nq.gz")
        said = run("query", url, "SELECT (COUNT(*) AS ?n) { ?s vocab:id ?id }").output
        assert said.split()[-1] == "3"
        said += run("validate", url).output + run("viz", "--in", url).output
        said += run("query", with_secrets(site, "relative.ttl"), "SELECT * { ?s ?p ?o }").output
        said += run("build", "a.jsonl", "-o", url, status=2).output
    assert f"{site}/g.nq.gz conforms" in said
    assert "a web address can only be read" in said
    assert "SECRET" not in said + Path("g.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("https://SECRET@host/a", "https://host/a"),
        ("https://me:SEC/R?ET@host:8/a?to=me@host&k=SECRET", "https://host:8/a"),
        ("https://host:8/a@b/c d?SECRET", "https://host:8/a@b/c d"),
        ("sftp://me:SEC@RET@host/a", "sftp://host/a"),
        ("zip://a.json::https://host/a.zip?SECRET", "zip://a.json::https://host/a.zip"),
        ("s3://bucket/part-?/day=1/*", "s3://bucket/part-?/day=1/*"),
        ("abfs://container@account/a", "abfs://container@account/a"),
        ("in/me:a@b?.json", "in/me:a@b?.json"),
    ],
)
def test_what_is_shown_of_a_location(given, shown):
    assert without_secrets(given) == shown


def test_a_file_url_is_a_local_path():
    write("my dump/a.jsonl", THREE + b"junk\n")
    run("build", "my dump", "-o", "plain/é g.nq", status=1)
    graph = Path("new/é g.nq").absolute().as_uri()
    run("build", Path("my dump").absolute().as_uri(), "-o", graph, status=1)
    assert files_in("new") == files_in("plain")
    assert run("query", graph, "ASK { ?s vocab:id 2 }").stdout.split()[-1] == "true"
    run("validate", graph.replace("file://", "file://localhost"))
    run("viz", "--in", graph, "--out", Path("page.html").absolute().as_uri())
    assert Path("page.html").exists()
    with FileLock("new/.é g.squashage/lock"):
        with pytest.raises(squashage.SquashageError, match="another run is writing"):
            squashage.build("my dump", graph)


def test_file_urls_in_a_config():
    here = Path.cwd().as_uri()
    write("100%20/a.jsonl", THREE + b"junk\n")
    settings = {
        "input": {"basePath": f"{here}/100%20"},
        "output": {"path": f"{here}/out/my%20g.nq"},
        "quarantine": {"dir": f"{here}/failed"},
    }
    run("build", "--config", write("c.json", settings).absolute().as_uri(), status=1)
    assert read_json("out/my g.report.json")["name"] == "my g"
    assert len(files_in("failed")) == 1


@pytest.mark.skipif(os.name != "posix", reason="a limit on file size stands for the full disk")
@pytest.mark.parametrize("source", ["a.jsonl.gz", "a.zip", "-", "download"])
def test_a_full_disk_while_unpacking_is_not_blamed_on_the_input(source):
    import resource

    # Less than a buffer's worth, so that the write fails only when the file is closed.
    text = THREE * 20
    write("a.jsonl.gz", gzip.compress(text))
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.jsonl", text)
    write("a.zip", packed.getvalue())

    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500))

    with web_server(lambda request: request.reply(200, packed.getvalue())) as site:
        given = f"{site}/a.zip" if source == "download" else source
        env = {"PYTHONDONTWRITEBYTECODE": "1"}
        done = spawn("build", given, status=2, input=text, env=env, preexec_fn=limit_file_size)
    assert re.search(rb"unpack the input: .*Free some space there. \[OUTPUT_FAILED", done.stderr)


def test_a_store_other_than_s3():
    memory = fsspec.filesystem("memory")
    folder = f"/{os.urandom(4).hex()}"
    for ids in [(1,), (1, 2)]:
        memory.pipe_file(f"{folder}/in/a.jsonl", lines({"id": n} for n in ids).encode())
        report = squashage.build(f"memory:/{folder}/in", f"memory:/{folder}/out/g.nq")
    assert memory.find(f"{folder}/out") == sorted(f"{folder}/out/{f}" for f in report["files"])
    memory.get_file(f"{folder}/out/g.report.json", "report.json")
    assert read_json("report.json")["records"]["read"] == 2
    assert "[INPUT_MISSING]" in run("build", f"memory:/{folder}/im", status=2).stderr
