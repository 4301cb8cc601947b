"""The keys and passwords that came with a dump stay out of what is published."""

import json
import os
import stat
from pathlib import Path

import pytest
from graphs import files_in, read_json, run, write
from servers import web_server

import squashage

SECRETS = {
    "api_key": "MADEUP2",
    "accessToken": "MADEUP3",
    "next": "/env.json?page=2&access_token=MADEUP",
    "links": {"self": "https://ann:MADEUP4@e.org/a?sig=MADEUP5", "last": "?page=9&k=MADEUP6"},
    "meta": {
        "request": {"headers": [{"name": "Authorization", "value": "Bearer MADEUP7"}]},
        "params": {"client_secret": "MADEUP8", "key": "MADEUP9a8b7c6d5e4f3", "q": "tea"},
        "echo": "q=tea&token=MADEUP10",
    },
}


def everything_written():
    return b"".join(files_in("out").values()).decode()


@pytest.mark.parametrize("results", [3, 25, pytest.param(90_000, marks=pytest.mark.full)])
def test_no_secret_of_an_envelope_is_in_any_output(results):
    records = [{"id": n, "pad": "x" * 9} for n in range(results)]
    said = run("build", write("env.json", SECRETS | {"results": records}), "-o", "out/g.nq").output
    assert read_json("out/g.report.json")["records"]["projected"] == results
    assert "MADEUP" not in everything_written() + said
    assert "api_key" in said
    assert '"/env.json"' in everything_written()
    assert '\\"q\\":\\"tea\\"' in everything_written()


def test_the_envelope_is_kept_unless_the_config_says_no():
    envelope = {
        "currency": "EUR",
        "author": "Ann",
        "total_tokens": 512,
        "key": "ABC",
        "ask": "Why? So",
    }
    write("env.json", envelope | {"results": [{"id": 1, "api_key": "DATA?k=1"}]})
    squashage.build("env.json", "out/g.nq", config={"input": {"records": "/results/*"}})
    provenance = Path("out/g.prov.nq").read_text()
    assert all(f'{key}> "{value}"' in provenance for key, value in envelope.items())
    assert '"DATA?k=1"' in Path("out/g.nq").read_text()
    off = {"input": {"records": "/results/*", "keepEnvelope": False}}
    assert (
        squashage.build("env.json", "out/g.nq", config=off)["warnings"][0]["code"]
        == "ENVELOPE_KEYS_LEFT_OUT"
    )
    assert "EUR" not in everything_written()


def test_a_secret_that_tells_pages_apart_does_not_become_a_field():
    for n in range(3):
        rows = [{"id": 10 * n + m, "a": 1, "b": 2, "c": 3} for m in range(10)]
        own = {"session_token": f"MADEUP{n}", "self": f"/a?t=MADEUP{n}", "region": f"r{n}"}
        write(f"in/page-{n}.json", own | {"results": rows})
    assert sorted(squashage.build("in", "out/g.nq")["classes"].values()) == [3, 30]
    assert '"r2"' in Path("out/g.nq").read_text()
    assert "MADEUP" not in everything_written()


def test_no_secret_of_a_broken_envelope_is_in_quarantine():
    line = json.dumps(SECRETS | {"results": [{"id": 1, "name": "Ash"}]}).replace(
        "Bearer MADEUP7", ""
    )
    write("env.jsonl", f"{line}\n{line}\n{line[:-3]}\n")
    run("build", "env.jsonl", "--records", "/results/*", "-o", "out/g.nq", status=1)
    assert "MADEUP" not in everything_written()
    (failed,) = files_in("out/quarantine").values()
    assert json.loads(failed)["text"].endswith('"results": [{"id": 1, "name": "Ash"')


@pytest.mark.skipif(os.name != "posix", reason="modes are POSIX's")
@pytest.mark.parametrize("secret", ["{}ann:MADEUP@{}/a.jsonl", "{}{}/a.jsonl?token=MADEUP"])
def test_only_its_owner_can_read_a_config_with_a_password(secret):
    write("squashage.config.jsonc", "{}").chmod(0o644)
    with web_server(lambda request: request.reply(200, b'{"id": 1}')) as site:
        said = run("init", secret.format(site[:7], site[7:]), "--force").output
    assert [name for name, text in files_in(".").items() if b"MADEUP" in text] == [
        "squashage.config.jsonc"
    ]
    assert stat.S_IMODE(os.stat("squashage.config.jsonc").st_mode) == 0o600
    assert "version control" in said


@pytest.mark.parametrize("ending", ['"token": "MADEUP', '"meta": {"token": "MADEUP", "pa'])
def test_no_secret_of_an_envelope_that_is_cut_off_is_in_quarantine(ending):
    write("env.json", '{"results": [{"id": 1}, {"id": 2, "url": "/a?id=2",}], ' + ending)
    run("build", "env.json", "--records", "/results/*", "-o", "out/g.nq", status=1)
    assert "MADEUP" not in everything_written()
    assert "/a?id=2" in everything_written()


def envelope_written(envelope):
    write("env.json", envelope | {"results": [{"id": 1}]})
    squashage.build("env.json", "out/g.nq", records="/results/*")
    return everything_written()


@pytest.mark.parametrize(
    "envelope",
    [
        *[
            {name: "MADEUP"}
            for name in "appid serviceKey wskey session_id PHPSESSID access_token_v2 api_key_used sig".split()
        ],
        {"headers": [["X-Api-Key", "MADEUP"]]},
        {"request": [{"ParameterName": "API_KEY", "ParameterValue": "MADEUP"}]},
        {"sent": "Accept: */*\nAuthorization: Bearer MADEUP"},
        {"body": '{"api_key": "MADEUP"}'},
        {"back": "https%3A%2F%2Fe.org%2Fa%3Fk%3DMADEUP"},
        {"self": "https://e.org/a;jsessionid=MADEUP"},
        {"self": "https://ann:MADE/UP@e.org/"},
        {"self": "https://e.org/a?q=new york&k=MADEUP"},
        {"self": 'https://e.org/a?f={"a":1}&k=MADEUP'},
    ],
    ids=str,
)
def test_a_secret_is_known_however_it_is_put(envelope):
    assert "MADE" not in envelope_written(envelope)


def test_what_only_sounds_like_a_secret_is_kept():
    envelope = {
        "secretary": "Ann Ash",
        "pass": 12,
        "signature": "Kind regards, Ann",
        "signature_count": 3,
        "auth_type": "basic",
        "ask": "Is it 24/7?Yes",
        "home": "https://e.org:8080/@ann",
    }
    written = envelope_written(envelope)
    assert [key for key, value in envelope.items() if f'{key}> "{value}"' not in written] == []


@pytest.mark.parametrize(
    "odd",
    [
        '{"api_key": "MADEUP", "results": null}',
        '{"error": "rate limit", "api_key": "MADEUP", "next": "/a?k=MADEUP"}',
        '{"api_key": "MADEUP", "next": "/a?k=MADEUP", "res',
    ],
)
def test_a_page_with_no_records_gives_no_secret_away(odd):
    write("in/page-1.json", {"api_key": "MADEUP", "results": [{"id": 1}, {"id": 2}]})
    write("in/page-2.json", odd)
    squashage.build("in", "out/g.nq")
    assert "MADEUP" not in everything_written()


def test_a_secret_of_the_request_does_not_make_a_response_one_record():
    write("a.json", {"request": {"api_key": "MADEUP"}, "series": [{"id": n} for n in range(3)]})
    assert squashage.build("a.json", "out/g.nq")["records"]["projected"] == 3
    assert "MADEUP" not in everything_written()


def test_no_secret_of_a_response_with_one_record_is_in_any_output():
    write("a.json", {"status": "ok", "api_key": "MADEUP", "data": {"id": 1, "name": "Ann"}})
    assert squashage.build("a.json", "out/g.nq")["records"]["projected"] == 1
    assert "MADEUP" not in everything_written()


def test_a_records_credential_is_pointed_out_and_is_in_no_iri():
    write("a.json", {"api_key": "MADEUP", "name": "Ann"})
    said = run("build", "a.json", "-o", "out/g.nq").output
    assert "squashage edit drop A /api_key" in said
    assert everything_written().count("MADEUP") == 1
