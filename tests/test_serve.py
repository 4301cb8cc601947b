"""`serve`, as SPARQL clients use it."""

import json
import subprocess
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from urllib.parse import urlencode

import needs
import psutil
import pytest
import rdflib
import servers
from graphs import I, V, lines, run, write
from rdflib.plugins.stores.sparqlstore import SPARQLStore

import squashage

NAMES = "SELECT ?name { ?s a :Town; :name ?name } ORDER BY ?name"
TOWNS = ["=Ayr", "Bray", "Łódź"]
ENDLESS = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i . ?j ?k ?l }"
FORM = {"Content-Type": "application/x-www-form-urlencoded"}


class Site:
    def __init__(self, graph, process, port):
        self.graph, self.process, self.port = graph, process, port
        self.endpoint = f"http://{servers.HOST}:{port}/sparql"

    def request(self, method, path, body=None, **headers):
        connection = HTTPConnection(servers.HOST, self.port)
        connection.request(method, path, body, headers)
        response = connection.getresponse()
        response.text = response.read().decode()
        connection.close()
        return response

    def get(self, query, **headers):
        return self.request("GET", f"/sparql?{urlencode({'query': query})}", **headers)

    def busy_engines(self):
        engines = psutil.Process(self.process.pid).children()
        return [one for one in engines if one.is_running() and one.status() == "running"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    records = [{"_type": "Town", "id": n, "name": name} for n, name in enumerate(TOWNS)]
    records += [{"_type": "Road", "id": n} for n in range(3, 300)]
    config = {
        "classification": {"discriminator": {}},
        "ontology": {"baseIri": V, "instanceBase": I},
        "subjectIri": {"from": "/id"},
        "graphs": {"Town": "urn:towns"},
    }
    graph = folder / "g.nq"
    squashage.build(write(folder / "in.jsonl", lines(records)), graph, config=config)
    with servers.squashage(graph, "--timeout", "5") as (process, port):
        yield Site(graph, process, port)


@pytest.mark.parametrize("method", ["GET", "POST", "POST_FORM"])
@pytest.mark.parametrize("result_format", ["json", "xml", "csv", "tsv"])
def test_rdflib_asks_in_each_way_and_reads_each_format(site, method, result_format):
    store = SPARQLStore(site.endpoint, method=method, returnFormat=result_format)
    found = [str(row[0]) for row in store.query(NAMES)]
    assert found == (["'=Ayr", *TOWNS[1:]] if result_format == "csv" else TOWNS)


def test_rdflib_uses_it_as_a_graph(site):
    graph = rdflib.Graph(SPARQLStore(site.endpoint), "urn:towns")
    assert graph.value(rdflib.URIRef(f"{I}1"), rdflib.URIRef(f"{V}name")) == rdflib.Literal("Bray")
    assert len(set(graph.subjects())) == 3
    assert graph.query("ASK { ?s a :Road }").askAnswer is False
    assert len(graph.query("CONSTRUCT WHERE { ?s :name ?n }").graph) == 3


@pytest.mark.full
@pytest.mark.parametrize(
    "how",
    [
        ["-G", "--data-urlencode", f"query={NAMES}"],
        ["--data-urlencode", f"query={NAMES}"],
        ["-H", "Content-Type: application/sparql-query", "--data-binary", NAMES],
    ],
)
def test_curl(site, how):
    curl = [needs.program("curl"), "-sSf", "--noproxy", "*", site.endpoint, *how]
    rows = json.loads(subprocess.check_output(curl))["results"]["bindings"]
    assert [row["name"]["value"] for row in rows] == TOWNS
    as_csv = subprocess.check_output([*curl, "-H", "Accept: text/csv"])
    assert as_csv == run("query", site.graph, NAMES, "--format", "csv").stdout_bytes


@pytest.mark.parametrize(
    "media_type",
    "text/turtle application/n-triples application/n-quads application/trig application/ld+json application/rdf+xml".split(),
)
def test_triples_come_in_each_format(site, media_type):
    response = site.get("CONSTRUCT WHERE { ?s :name ?n }", Accept=f"*/*;q=0.1, {media_type}")
    assert response.headers.get_content_type() == media_type
    read = rdflib.Dataset(default_union=True)
    read.parse(BytesIO(response.text.encode()), format=media_type)
    assert sorted(map(str, read.objects())) == TOWNS


@pytest.mark.parametrize(
    "query", ["SELECT nope", "ASK { ?s nope:a ?o }", "ASK { SERVICE <urn:x> { ?s ?p ?o } }"]
)
def test_a_bad_query_gets_400_and_the_commands_message(site, query):
    response = site.get(query)
    assert (response.status, response.text) == (
        400,
        run("query", site.graph, query, status=2).stderr,
    )


def test_remarks_come_in_a_header(site):
    response = site.get('SELECT ?n { ?s :nmae ?n; :name "Łodź\\r\\n" }')
    first, second = json.loads(response.headers["Squashage-Warnings"])
    assert "Did you mean :name?" in first
    assert "Łodź" in second


@pytest.mark.parametrize(
    ("method", "path", "body", "headers", "status"),
    [
        ("POST", "/sparql", "update=CLEAR+ALL", FORM, 403),
        ("POST", "/sparql", "CLEAR ALL", {"Content-Type": "application/sparql-update"}, 403),
        ("GET", "/sparql?query=CLEAR+ALL", None, {}, 403),
        ("GET", "/", None, {"Host": "elsewhere.example"}, 403),
        ("GET", "/sparql?query=ASK{}", None, {"Host": "127.0.0.1.elsewhere.example"}, 403),
        ("POST", "/sparql", "query=ASK{}", FORM | {"Origin": "https://elsewhere.example"}, 403),
        ("GET", "/sparql", None, {}, 400),
        ("GET", "/sparql?query=ASK{}&query=ASK{}", None, {}, 400),
        ("GET", "/sparql?query=ASK{}%23%FF", None, {}, 400),
        ("GET", "/sparql?query=ASK{}&default-graph-uri=a+b", None, {}, 400),
        ("GET", "/sparql?query=ASK{}", None, {"Accept": "image/png"}, 406),
        ("POST", "/sparql", "ASK {}", {"Content-Type": "text/plain"}, 415),
    ],
)
def test_refusals(site, method, path, body, headers, status):
    response = site.request(method, path, body, **headers)
    assert (response.status, response.text[:7], response.text[-2:]) == (status, "error: ", "]\n")
    assert site.get(NAMES, Accept="text/csv").text.count("\n") == 4


def test_others_are_answered_while_a_query_runs_and_it_is_stopped_in_time(site):
    with ThreadPoolExecutor() as clients:
        slow = clients.submit(site.get, ENDLESS)
        servers.wait_for(site.busy_engines)
        assert [one.status for one in clients.map(site.get, [NAMES] * 2)] == [200, 200]
        assert not slow.done()
        assert (slow.result().status, "after 5 s" in slow.result().text) == (503, True)
    servers.wait_for(lambda: not site.busy_engines())


def test_it_listens_on_this_machine_alone_and_says_when_the_port_is_taken(site):
    sockets = psutil.Process(site.process.pid).net_connections()
    assert [one.laddr for one in sockets if one.status == "LISTEN"] == [(servers.HOST, site.port)]
    assert "--port" in run("serve", site.graph, "--port", site.port, status=2).stderr


def test_the_graph_is_read_once_and_nothing_is_left_behind():
    squashage.build([{"id": 1, "name": "Ann"}], "g.nq")
    Path("temporary").mkdir()
    with servers.squashage("g.nq", env={"TMPDIR": str(Path("temporary").absolute())}) as served:
        site = Site("g.nq", *served)
        page = site.request("GET", "/").text
        Path("g.nq").unlink()
        assert site.get("SELECT ?n { ?s :name ?n }", Accept="text/csv").text.split() == ["n", "Ann"]
        assert "connect-src 'self'" in page == site.request("GET", "/").text
        site.process.terminate()
        site.process.communicate()
        assert (site.process.returncode, list(Path("temporary").iterdir())) == (0, [])


def test_a_graph_that_cannot_be_read_is_not_served():
    assert "RDF_INVALID" in run("serve", write("g.nq", "junk"), "--port", 0, status=2).stderr
