"""The benchmark's inputs, each made once. All that is generated is seeded.

python benchmarks/inputs.py NAME FOLDER
"""

import json
import os
import random
import sys
import tarfile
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
        }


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
            file.write(
                between * bool(number)
                + json.dumps(record, ensure_ascii=False, separators=(",", ":"))
            )
        file.write(foot)


RECORDS = {
    "catalogue": lambda: catalogue(CATALOGUE_RECORDS),
    "catalogue10": lambda: catalogue(10 * CATALOGUE_RECORDS),
    "pokeapi": pokeapi,
    "small": lambda: small(5_000_000),
    "one": lambda: catalogue(1),
}
FORMS = {
    ".jsonl": ("", "\n", "\n"),
    ".json": ("[", ",", "]"),
    ".jsonld": ('{"@context":{"@vocab":"https://vocabulary.example/"},"@graph":[', ",", "]}"),
}

if __name__ == "__main__":
    target = Path(sys.argv[2], sys.argv[1])
    partial = target.with_name("partial")
    write(partial, RECORDS[target.stem](), *FORMS[target.suffix])
    partial.replace(target)
