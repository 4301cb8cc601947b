"""Runs generated input through whichever engine is on the path, and prints digests of the bytes.

PYTHONPATH=tests python tests/full/exercise_engine.py
"""

import hashlib
import io
import json
import random
import zlib
from pathlib import Path

from json_texts import KEYS, is_cut_down_rightly, some_text

import squashage
from squashage.rdf.buffer import IS_COMPILED, Buffer
from squashage.rdf.node import Node
from squashage.sources.json_text.skimmer import Skimmer
from squashage.workers import keyed_rows

# With the characters that are escaped, and those whose first bytes are the same as theirs.
CHARACTERS = 'ab "\\/\n\t\0\x1f\x7f\x80\x85\xa0é\u2027\u2028\u2029\u202a\u20ac\uffff\U0001f600'
INTEGERS = [0, -1, 9, 10, *(sign * 2**63 + step for sign in (1, -1) for step in (-1, 0, 1)), 10**40]
chance = random.Random(1)


def text(most):
    """Often of one character, which makes the longest escapes."""
    characters = chance.sample(CHARACTERS, chance.choice([1, 2, len(CHARACTERS)]))
    return "".join(chance.choices(characters, k=chance.randint(0, most)))


def node(names):
    """With fewer pairs than it has room for at first, and with more."""
    made = Node(names[1])
    terms = [text(40), names[0], chance.choice(INTEGERS)]
    terms += [('"a"', ending) for ending in (b"", b"@en", b"urn:t")]
    pairs = [(names[2], chance.choice(terms)) for _ in range(chance.choice([0, 1, 10, 11, 45]))]
    made.add_all(pairs)
    start = chance.randint(0, 50)
    assert (made.size(), made.pairs(start)) == (len(pairs), pairs[start:])
    if chance.random() < 0.2:
        made.clear()
        made.add(names[2], 1)
    return made


def rows_digest():
    digest = hashlib.sha256()
    for _ in range(300):
        keys = [text(chance.choice([1, 9])).encode() for _ in range(chance.choice([0, 1, 60]))]
        rows = b"".join(b"\xff%b\xfe%b" % (key, b"a\xfd" * chance.randrange(3)) for key in keys)
        in_buckets, ends = keyed_rows.bucketed(rows, 29, 0, 8, chance.randrange(2**40))
        start = chance.choice([0, len(rows)])
        found = [keyed_rows.cells_of(key, rows, start, len(rows)) for key in [*keys, b"none"]]
        checksums = list(map(keyed_rows.checksum, keys))
        assert checksums == list(map(zlib.crc32, keys))
        digest.update(repr((in_buckets, ends, keyed_rows.without_repeats(rows), found)).encode())
    return digest.hexdigest()


def buffer_digest():
    digest = hashlib.sha256()
    for _ in range(400):
        buffer = Buffer()
        for _ in range(chance.randint(0, 12)):
            some = text(chance.choice([3, 700, 1400, 9000]))
            chance.choice([buffer.add_string, buffer.add_quoted])(some)
            buffer.add(chance.randbytes(chance.choice([0, 1, 5000])))
            buffer.add_part(some.encode(), chance.randint(-9, 900), chance.randint(-9, 900))
            names = [chance.choice([b"", b"_:"]) + text(2000).encode() for _ in range(3)]
            buffer.add_name(names[0])
            node(names).write_lines(buffer, b" .\n")
            buffer.add_integer(chance.choice(INTEGERS))
            if chance.random() < 0.1:
                buffer.clear()
        file = io.BytesIO()
        buffer.write_to(file)
        assert (file.getvalue(), buffer.is_empty()) == (buffer.content(), not file.getvalue())
        assert buffer.size() == len(file.getvalue())
        digest.update(buffer.content())
    return digest.hexdigest()


def skim_texts():
    skimmer = Skimmer(KEYS[:4])
    wide = json.dumps(dict.fromkeys(range(600))).encode()
    texts = [b"", b"[" * 9000, b'{"a":' * 9000, wide, *(some_text(chance) for _ in range(30_000))]
    cut_down = sum(is_cut_down_rightly(skimmer, KEYS[:4], text) for text in texts)
    assert (cut_down > 0) == IS_COMPILED


def value(depth):
    kind = chance.randrange(9 if depth else 6)
    if kind == 6:
        return [value(depth - 1) for _ in range(chance.choice([0, 1, 4]))]
    if kind > 6:
        return {text(2): value(depth - 1) for _ in range(chance.randrange(4))}
    return [text(30), chance.choice(INTEGERS), chance.random(), True, None, "2024-02-29"][kind]


def record(number):
    friend = chance.randrange(1600)
    return {
        "type": chance.choice(["cat", "dog"]),
        "url": f"https://e.org/pets/{number}",
        "name": f"Pet {number}",
        "friend": {"name": f"Pet {friend}", "url": f"https://e.org/pets/{friend}"},
        "scores": list(range(chance.choice([0, 3, 300]))),
        "notes": value(4),
    }


def graph_digests():
    lines = [json.dumps(record(number)) for number in range(1500)]
    Path("pets.jsonl").write_text("\n".join([*lines, lines[0], "{", "[1]"]))
    for ending in ("nq", "ttl", "trig", "jsonld"):
        report = squashage.build("pets.jsonl", f"out/g.{ending}", workers=1)
        assert report["links"]["resolved"] > 1000
    files = sorted(Path("out").glob("g.*"))
    return {file.name: hashlib.sha256(file.read_bytes()).hexdigest() for file in files}


skim_texts()
digests = {"buffer": buffer_digest(), "rows": rows_digest(), **graph_digests()}
print(json.dumps({"is_compiled": IS_COMPILED, **digests}))
