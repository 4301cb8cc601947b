"""The benchmark's inputs, each made once. All that is generated is seeded.

python benchmarks/inputs.py NAME FOLDER
"""

import csv
import json
import os
import random
import sys
import tarfile
from itertools import chain, islice
from pathlib import Path

CATALOGUE_RECORDS = 13_653
KINDS = (
    "action ancestry armor background condition equipment feat hazard monster rule spell weapon"
).split()
SITE = "https://catalogue.example"
CORPORA = Path(os.environ.get("SQUASHAGE_CORPORA") or Path(__file__).parents[2] / "shared/corpora")


def url_of(number):
    return f"{SITE}/{KINDS[number % len(KINDS)].title()}s.aspx?ID={number}"


def catalogue(count):
    """Nested records of about 4 KB, with about 20 links each."""
    chance = random.Random(1)
    words = [
        "".join(chance.choices("aeioubdgklmnprst", k=chance.randint(2, 9))) for _ in range(4000)
    ]

    def prose(length):
        return " ".join(chance.choices(words, k=length)).capitalize() + "."

    for number in range(count):
        kind = KINDS[number % len(KINDS)]
        targets = [chance.randrange(count) for _ in range(chance.randint(16, 24))]
        yield {
            "_type": kind,
            "url": url_of(number),
            "name": f"{words[number % len(words)].title()} {number}",
            "level": chance.randint(1, 20),
            "rarity": chance.choice(["common", "common", "uncommon", "rare"]),
            "traits": chance.sample(words[:60], 4),
            "description": prose(110),
            f"{kind}_rank": chance.randint(1, 9),
            "price": {"amount": chance.randint(1, 9999) / 4, "currency": "gp"},
            "sections": [
                {"heading": prose(2), "text": prose(35), "optional": n == 2} for n in range(3)
            ],
            "links": [
                {"href": url_of(target), "text": prose(2), "kind": KINDS[target % len(KINDS)]}
                for target in targets
            ],
            "_source": {"target": "catalogue", "url": url_of(number), "plugin": "generated"},
        }


def small(count):
    chance = random.Random(1)
    for number in range(count):
        yield {
            "id": number + 1,
            "name": f"n{number}",
            "parent_id": chance.randint(1, count),
            "size": number % 97,
            "colour": ("red", "green", "blue")[number % 3],
        }


def families(parents, children):
    rows = small(parents * children)
    for number in range(parents):
        yield {
            "id": f"p{number}",
            "title": f"Parent {number}",
            "parts": list(islice(rows, children)),
        }


def two_giants():
    chance = random.Random(1)
    for number in (1, 2):
        yield {
            "id": number,
            "samples": [round(chance.uniform(0, 1000), 8) for _ in range(190_000)],
            "points": [{"x": n, "y": round(chance.uniform(0, 1000), 8)} for n in range(95_000)],
        }


def sparse(count):
    """Each has 5 of 800 optional keys."""
    chance = random.Random(1)
    for number in range(count):
        yield {"id": number} | {f"key{n}": f"value {n}" for n in chance.sample(range(800), 5)}


def own_keys(count):
    """Each has five keys that no other has."""
    for number in range(count):
        yield {"name": f"n{number}"} | {f"k{number}_{n}": n for n in range(5)}


def syntax_trees(count):
    """Each has 64 leaves, and each inner node two of eight keys."""
    chance = random.Random(1)
    keys = "left right body test then other target value".split()

    def tree(depth):
        if not depth:
            return {"n": chance.randrange(100)}
        return {key: tree(depth - 1) for key in chance.sample(keys, 2)}

    for number in range(count):
        yield {"id": number, "tree": tree(6)}


def integers(count):
    """One record with that many, between two small ones."""
    yield from ({"id": 1}, {"id": 2, "values": list(range(10**7, 10**7 + count))}, {"id": 3})


def pokeapi():
    """Each record, with its folder's name as `_type`; the listings are left out."""
    with tarfile.open(CORPORA / "pokeapi.tar.xz") as archive:
        for member in archive:
            *_, kind, identity, name = ["", "", *member.name.split("/")]
            if name == "index.json" and identity.isdigit():
                yield {"_type": kind} | json.load(archive.extractfile(member))


def write(path, records, head, between, foot):
    with path.open("w", encoding="utf-8") as file:
        file.write(head)
        for number, record in enumerate(records):
            # A string stands for a line that is not JSON.
            if not isinstance(record, str):
                record = json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            file.write(between * bool(number) + record)
        file.write(foot)


def write_csv(path, records):
    records = iter(records)
    first = next(records)
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(chain([first, first.values()], map(dict.values, records)))


def write_files(folder, records):
    for number, record in enumerate(records):
        path = folder / str(number // 1000) / f"{number}.json"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(record))


RECORDS = {
    "catalogue": lambda: catalogue(CATALOGUE_RECORDS),
    "catalogue10": lambda: catalogue(10 * CATALOGUE_RECORDS),
    "pokeapi": pokeapi,
    "small": lambda: small(5_000_000),
    "linked": lambda: small(500_000),
    "files": lambda: small(100_000),
    "children": lambda: small(1_000_000),
    "families": lambda: families(2_000, 250),
    "giants": two_giants,
    "one": lambda: catalogue(1),
    "catalogue-tenth": lambda: catalogue(CATALOGUE_RECORDS // 10),
    "sparse": lambda: sparse(12_000),
    "sparse10": lambda: sparse(120_000),
    "junk": lambda: [*small(3), *["junk"] * 2_000_000],
    "junk10": lambda: [*small(3), *["junk"] * 20_000_000],
    "integers": lambda: integers(800_000),
    "integers10": lambda: integers(8_000_000),
    "trees": lambda: syntax_trees(2_500),
    "trees10": lambda: syntax_trees(25_000),
    "own-keys": lambda: own_keys(2_000),
    "own-keys10": lambda: own_keys(20_000),
}
FORMS = {
    ".jsonl": ("", "\n", "\n"),
    ".json": ("[", ",", "]"),
    ".parent": ('{"id":"all","name":"One parent","parts":[', ",", "]}"),
    ".jsonld": ('{"@context":{"@vocab":"https://vocabulary.example/"},"@graph":[', ",", "]}"),
}

if __name__ == "__main__":
    target = Path(sys.argv[2], sys.argv[1])
    partial = target.with_name("partial")
    if target.suffix == ".csv":
        write_csv(partial, RECORDS[target.stem]())
    elif target.suffix:
        write(partial, RECORDS[target.stem](), *FORMS[target.suffix])
    else:
        write_files(partial, RECORDS[target.stem]())
    partial.replace(target)
