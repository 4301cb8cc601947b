"""Servers for tests to talk to, all on 127.0.0.1."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack, closing, contextmanager, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import needs

HOST = "127.0.0.1"


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def free_ports(count):
    with ExitStack() as stack:
        sockets = [stack.enter_context(socket.create_server((HOST, 0))) for _ in range(count)]
        return [one.getsockname()[1] for one in sockets]


def answers(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


@contextmanager
def serving(command, folder, env=None):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen(
        list(map(str, command)),
        cwd=folder,
        env=os.environ | (env or {}),
        start_new_session=True,
        **quiet,
    ) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


@contextmanager
def squashage(graph, *flags, env=None):
    """`squashage serve`, as its process and its port."""
    command = [sys.executable, "-m", "squashage", "serve", graph, "--port", "0", *flags]
    options = {"env": os.environ | (env or {}), "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, **options) as process:
        try:
            said = next(line for line in process.stderr if "/sparql" in line)
            yield process, urlsplit(said.split()[-1]).port
        finally:
            process.terminate()


def store_settings(port):
    return {
        "FSSPEC_S3_ENDPOINT_URL": f"http://{HOST}:{port}",
        "AWS_ACCESS_KEY_ID": "test",
        "AWS_SECRET_ACCESS_KEY": "test",
        "AWS_EC2_METADATA_DISABLED": "true",
    }


@contextmanager
def seaweed(folder):
    """A real S3 store with one bucket, as a file system that has its `settings`."""
    import s3fs

    ports = free_ports(8)
    names = [
        f"{part}.port{kind}"
        for part in ("s3", "master", "volume", "filer")
        for kind in ("", ".grpc")
    ]
    flags = [f"-{name}={port}" for name, port in zip(names, ports, strict=True)]
    local = [f"-ip={HOST}", f"-ip.bind={HOST}", "-master.telemetry=false", "-s3.port.iceberg=0"]
    settings = store_settings(ports[0])
    with serving(
        [
            needs.program("weed"),
            "server",
            "-s3",
            "-dir=.",
            "-master.volumeSizeLimitMB=64",
            *local,
            *flags,
        ],
        folder,
        settings,
    ):
        wait_for(lambda: answers(ports[0]))
        system = s3fs.S3FileSystem(
            endpoint_url=settings["FSSPEC_S3_ENDPOINT_URL"],
            key="test",
            secret="test",
            use_listings_cache=False,
        )
        system.mkdir("bucket")
        system.settings = settings
        yield system


class Request(BaseHTTPRequestHandler):
    """One request to a `web_server`, and the ways to answer it."""

    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        self.body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        with suppress(ConnectionError):
            self.server.answer(self)

    do_HEAD = do_PUT = do_POST = do_DELETE = do_GET  # noqa: N815

    def log_message(self, *_):
        pass

    def reply(self, status, body=b"", headers=()):
        self.send_response_only(status)
        for name, value in ({"Content-Length": len(body)} | dict(headers)).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body)

    def ask(self, address):
        """What another server answers, as arguments for `reply`."""
        connection = HTTPConnection(address.removeprefix("http://"))
        headers = {name: value for name, value in self.headers.items() if name != "Expect"}
        connection.request(self.command, self.path, self.body, headers)
        with connection.getresponse() as answer:
            kept = [pair for pair in answer.getheaders() if pair[0] != "Transfer-Encoding"]
            body = answer.read()
        connection.close()
        return answer.status, body, kept


@contextmanager
def web_server(answer):
    """The address of a server that hands each `Request` to `answer`."""
    with ThreadingHTTPServer((HOST, 0), Request) as server:
        server.answer = answer
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://{HOST}:{server.server_port}"
        finally:
            server.shutdown()


@contextmanager
def oxigraph(*arguments):
    """The address of a real Oxigraph server. The arguments start with `serve`."""
    (port,) = free_ports(1)
    with serving([needs.program("oxigraph"), *arguments, "--bind", f"{HOST}:{port}"], "."):
        wait_for(lambda: answers(port))
        yield f"http://{HOST}:{port}"


def ask(address, path, body=None, headers=None):
    """The body of the answer to a GET or, with a body, a POST."""
    with closing(HTTPConnection(address.removeprefix("http://"))) as connection:
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        answer = connection.getresponse()
        content = answer.read()
    assert answer.status < 300, content
    return content
