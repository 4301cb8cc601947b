"""A download is never taken for more than it is, and its secrets stay out of the output."""

import gzip
import io
import json
import sys
import zipfile
import zlib
from contextlib import contextmanager

import pytest
from graphs import files_in, lines, run
from servers import web_server

import squashage

LINES = lines({"id": n, "name": f"Name {n}"} for n in range(1000)).encode()
GZIPPED = {"Content-Encoding": "gzip"}


@contextmanager
def site_with(**answers):
    """Each answer is a status, a body and headers, under its path with no slash."""
    with web_server(lambda request: request.reply(*answers.get(request.path[1:], [404]))) as site:
        yield site


def built(path, answers):
    with site_with(**answers) as site:
        return squashage.build(f"{site}/{path}", "out/g.nq")


def codes(report):
    return [warning["code"] for warning in report["warnings"]]


def page(number, following=None, **envelope):
    records = [{"id": 2 * number}, {"id": 2 * number + 1}]
    body = json.dumps(envelope | {"results": records} if envelope else records).encode()
    return 200, body, {"Link": f'<{following}>; rel="next"'} if following else {}


def half_gzipped():
    packer = zlib.compressobj(wbits=31)
    return packer.compress(b"".join(LINES.splitlines(True)[:500])) + packer.flush(zlib.Z_SYNC_FLUSH)


@pytest.mark.parametrize("command", [["build"], ["query", "ASK {}"]])
@pytest.mark.parametrize(
    ("answer", "said"),
    [
        ((200, half_gzipped(), GZIPPED), "the download broke off"),
        ((202, b'{"status":"pending","job":"j1"}'), "not ready"),
        ((206, LINES[:56], {"Content-Range": "bytes 0-55/9000"}), "only a part"),
        (
            (200, zlib.compress(b"#" * 99)[:-4], {"Content-Encoding": "deflate"}),
            "the download broke",
        ),
        ((204,), "204 No Content"),
        ((200, b"x", {"Content-Encoding": "br"}), "was not asked for"),
    ],
)
def test_what_is_not_the_whole_is_refused(answer, said, command):
    if command[0] == "query" and "broke" in said:
        answer = (200, gzip.compress(b"<urn:a> <urn:b> 1 .\n")[:-8], GZIPPED)
    with site_with(a=answer) as site:
        assert said in run(command[0], f"{site}/a", *command[1:], status=2).output
    assert files_in(".") == {}


def test_a_cut_with_no_length_is_refused():
    def answer(request):
        request.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Encoding: gzip\r\n\r\n" + half_gzipped())
        request.close_connection = True

    with web_server(answer) as site:
        assert "broke off" in run("build", f"{site}/cut.jsonl", status=2).output


TOWNS = {"towns.jsonl": (200, LINES), "towns.jsonl.gz": (200, gzip.compress(LINES))}
ATTACHED = {"Content-Disposition": 'attachment; filename="../towns.jsonl.gz"'}


@pytest.mark.parametrize(
    ("path", "answer"),
    [
        ("latest", (302, b"", {"Location": "/towns.jsonl.gz"})),
        ("latest2", (302, b"", {"Location": "/towns.jsonl"})),
        ("old.jsonl.gz", (302, b"", {"Location": "/towns.jsonl"})),
        ("download", (200, gzip.compress(LINES), ATTACHED)),
        ("towns.ndjson.gz", (200, gzip.compress(gzip.compress(LINES)), GZIPPED)),
        ("towns.ndjson.gz", (200, gzip.compress(LINES), GZIPPED)),
        ("towns.ndjson", (200, gzip.compress(LINES), GZIPPED)),
        ("towns.ndjson", (200, zlib.compress(LINES), {"Content-Encoding": "deflate"})),
        ("towns.ndjson", (200, zlib.compress(LINES, wbits=-15), {"Content-Encoding": "deflate"})),
        ("towns.ndjson", (200, LINES, {"Content-Encoding": "UTF-8"})),
        ("towns", (200, gzip.compress(LINES), {"Content-Type": "application/gzip"})),
        ("towns.ndjson", (206, LINES, {"Content-Range": f"bytes 0-{len(LINES) - 1}/{len(LINES)}"})),
    ],
)
def test_a_download_is_unpacked_and_named_as_it_is_served(path, answer):
    with site_with(**TOWNS, **{path: answer}) as site:
        assert squashage.build(f"{site}/{path}", "one/g.nq")["classes"] == {"Town": 1000}
        run("init", f"{site}/{path}")
        run("build", "-o", "two/g.nq")
    assert files_in("one") == files_in("two")


def test_an_archive_is_known_by_the_name_that_it_is_served_under():
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("towns.jsonl", LINES)
    headers = {"Content-Disposition": "attachment; filename=all.zip"}
    assert built("get", {"get": (200, packed.getvalue(), headers)})["classes"] == {"Town": 1000}


def test_every_page_is_fetched():
    answers = {"p.json": page(0, "/p2.json"), "p2.json": page(1, "p3.json"), "p3.json": page(2)}
    report = built("p.json", answers)
    assert (report["records"]["projected"], codes(report)) == (6, [])


def test_a_page_that_fails_stops_the_run():
    with pytest.raises(squashage.SquashageError, match=r"page 2.*404"):
        built("p.json", {"p.json": page(0, "/p2.json")})


def test_an_empty_answer_ends_the_pages():
    report = built("p.json", {"p.json": page(0, "/p2.json"), "p2.json": (204,)})
    assert (report["records"]["projected"], codes(report)) == (2, [])


def test_a_list_of_links_may_offer_the_next_page():
    answer = page(0, link=[{"relation": "next", "url": "/p2.json"}])
    assert codes(built("p.json", {"p.json": answer})) == ["INPUT_MORE_PAGES"]


def test_pages_that_never_end_are_read_once():
    circle = {"a": page(0, "/b"), "b": page(1, "/a")}
    assert built("a", circle)["records"]["read"] == 4
    with web_server(lambda request: request.reply(*page(0, f"{request.path}x"))) as site:
        assert squashage.build(f"{site}/a", "g.nq")["records"]["read"] == 2


def test_a_next_page_on_another_site_is_named_and_not_fetched():
    asked = []
    with web_server(asked.append) as other:
        report = built("p.json", {"p.json": page(0, f"{other}/p2.json")})
    assert (asked, codes(report)) == ([], ["INPUT_MORE_PAGES"])


def test_the_password_goes_with_each_page():
    logins = []

    def answer(request):
        logins.append(request.headers["Authorization"])
        request.reply(*(page(1) if "2" in request.path else page(0, "/p2.json")))

    with web_server(answer) as site:
        squashage.build(site.replace("://", "://ann:MADEUP@") + "/p.json", "g.nq")
    assert logins == ["Basic YW5uOk1BREVVUA=="] * 2


@pytest.mark.parametrize("in_the_body", [False, True])
@pytest.mark.parametrize(("named", "warnings"), [(2, ["INPUT_MORE_PAGES"]), (3, [])])
def test_pages_that_are_named_by_hand_must_reach_the_last(named, warnings, in_the_body):
    following = ["/p?n=1", "/p?n=2", None]
    answers = {
        f"p?n={n}": page(n, next=url, page=n) if in_the_body else page(n, url)
        for n, url in enumerate(following)
    }
    with site_with(**answers) as site:
        report = squashage.build([f"{site}/p?n={n}" for n in range(named)], "g.nq")
    assert (report["records"]["read"], codes(report)) == (2 * named, warnings)


def test_without_the_extra_the_error_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "aiohttp", None)
    with site_with() as site:
        said = run("build", f"{site}/a.json", status=2).output
    assert "extra 'http'" in said
    assert "S3" not in said
