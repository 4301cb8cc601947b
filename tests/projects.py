"""A small project, for the tests that describe and edit one."""

import json
from pathlib import Path

from graphs import Graph, conforms, files_in, read_json, run, write

CONFIG = Path("squashage.config.jsonc")
VOCAB, ID = "https://e.org/vocab/", "https://e.org/id/"
NAMES = "Ann Bob Cyd Dee Eve Fay".split()
CUSTOMERS = [
    {
        "id": n,
        "name": name,
        "email": f"{name.lower()}@e.org",
        "tier": "gold" if n % 2 else "plain",
        "joined": f"0{n}/02/2024",
        "address": {"street": f"{n} High St", "town": "Hull"},
    }
    for n, name in enumerate(NAMES, 1)
]
PRODUCTS = [{"sku": f"TEA-{n}", "title": f"Tea {n}", "weight": n * 50} for n in range(1, 5)]
ORDERS = [
    {
        "id": 100 + n,
        "customer_id": n % 6 + 1,
        "giver": n % 2 + 1,
        "lines": [{"sku": f"TEA-{(n + k) % 4 + 1}", "quantity": n + 1} for k in (0, 1)],
    }
    for n in range(8)
]
SHOP = {"customers": CUSTOMERS, "products": PRODUCTS, "orders": ORDERS}


def dump(**files):
    for name, content in files.items():
        write(f"in/{name}.json", content)


def started(**files):
    dump(**files or SHOP)
    run("init", "in", "--base", "https://e.org/", "-o", "out/g.nq")


def built(*, checked=True):
    run("build")
    if checked:
        run("verify", "out/g.nq")
        assert conforms("out/g.nq")
    return Graph("out/g.nq", read_json("out/g.report.json"), VOCAB)


def edit(*words):
    return " ".join(run("edit", *words).stderr.split())


def refused(*words):
    """What it said. It must have changed nothing."""
    before = files_in(".")
    said = " ".join(run("edit", *words, status=2).stderr.split())
    assert files_in(".") == before
    return said


def described(*words):
    return json.loads(run("describe", *words, "--json").stdout)
