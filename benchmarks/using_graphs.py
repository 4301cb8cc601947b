"""The commands that read a finished graph, on the catalogue."""

import json
import shutil
import subprocess
import sys

from contenders import SQUASHAGE, initialised, made
from timing import Contender, race, table

PARSE = "import sys, pyoxigraph\nfor f in sys.argv[1:]:\n for _ in pyoxigraph.parse(path=f): pass"
LINKS_BY_CLASS = """SELECT ?class (COUNT(*) AS ?links)
{ ?spell a vocab:Spell; vocab:links/vocab:href/a ?class } GROUP BY ?class"""


def next_month(dump, target):
    """Of each 200 records, one is removed and four are changed."""
    with dump.open(encoding="utf-8") as old, target.open("w", encoding="utf-8") as new:
        for number, line in enumerate(old):
            record = json.loads(line)
            if number % 50 == 0:
                record["level"] += 1
                record["sections"][0]["text"] = "Rewritten."
            if number % 200 != 1:
                new.write(json.dumps(record) + "\n")


def diff(rounds):
    folder = initialised("catalogue.jsonl")
    next_month(made("catalogue.jsonl"), folder / "next.jsonl")
    config = (folder / "squashage.config.jsonc").read_text(encoding="utf-8")
    paths = json.dumps(str(made("catalogue.jsonl")), ensure_ascii=False), '"next.jsonl"'
    (folder / "next.jsonc").write_text(config.replace(*paths), encoding="utf-8")
    for title, ending in (("N-Quads", "nq"), ("Turtle", "ttl"), ("JSON-LD", "jsonld")):
        old, new = f"old.{ending}", f"new.{ending}"
        for flags in (["-o", old], ["-o", new, "--config", "next.jsonc"]):
            subprocess.run([*SQUASHAGE, "build", "-q", *flags], cwd=folder, check=True)
        command = [*SQUASHAGE, "diff", old, new]
        contenders = [
            Contender("pyoxigraph parses both", [sys.executable, "-c", PARSE, old, new], folder),
            Contender("`diff`", command, folder, status=1),
            Contender("`diff --format sparql`", [*command, "--format", "sparql"], folder, status=1),
        ]
        race(contenders, rounds)
        yield from table(f"Two months of the catalogue, as {title}", contenders, contenders[0])


def verify(rounds):
    folder = initialised("catalogue.jsonl")
    subprocess.run([*SQUASHAGE, "build", "-q", "-o", "graph.nq"], cwd=folder, check=True)
    contenders = [
        Contender("pyoxigraph parses it", [sys.executable, "-c", PARSE, "graph.nq"], folder),
        Contender("`verify`", [*SQUASHAGE, "verify", "graph.nq"], folder),
    ]
    race(contenders, rounds)
    return table("Verifying the catalogue", contenders, contenders[0])


def viewer(rounds):
    folder = initialised("catalogue.jsonl")
    subprocess.run([*SQUASHAGE, "build", "-q", "-o", "graph.nq"], cwd=folder, check=True)
    contenders = [
        Contender("pyoxigraph parses it", [sys.executable, "-c", PARSE, "graph.nq"], folder),
        Contender("`viz`", [*SQUASHAGE, "viz", "--in", "graph.nq", "--out", "out.html"], folder),
    ]
    race(contenders, rounds)
    return table("The catalogue's page", contenders, contenders[0])


def stored_queries(rounds):
    folder = initialised("catalogue.jsonl")
    subprocess.run([*SQUASHAGE, "build", "-q", "-o", "graph.nq"], cwd=folder, check=True)
    command = [*SQUASHAGE, "query", "graph.nq", LINKS_BY_CLASS]
    stored = [*command, "--store", "store"]
    first = Contender("the first `query --store`", stored, folder)
    contenders = [
        first,
        Contender("the second", stored, folder),
        Contender("`query`, in memory", command, folder),
    ]
    for _ in range(rounds):
        shutil.rmtree(folder / "store", ignore_errors=True)
        race(contenders, 1)
    return table("Queries on the catalogue", contenders, first)
