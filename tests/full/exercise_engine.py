"""Runs generated input through whichever engine is on the path, and prints digests of the bytes.

python tests/full/exercise_engine.py
"""

import hashlib
import io
import json
import random
from pathlib import Path

import squashage
from squashage.rdf.buffer import IS_COMPILED, Buffer

# With the characters that are escaped, and those whose first bytes are the same as theirs.
CHARACTERS = 'ab "\\/\n\t\0\x1f\x7f\x80\x85\xa0é\u2027\u2028\u2029\u202a\u20ac\uffff\U0001f600'
INTEGERS = [0, -1, 9, 10, *(sign * 2**63 + step for sign in (1, -1) for step in (-1, 0, 1)), 10**40]
chance = random.Random(1)


def text(most):
    """Often of one character, which makes the longest escapes."""
    characters = chance.sample(CHARACTERS, chance.choice([1, 2, len(CHARACTERS)]))
    return "".join(chance.choices(characters, k=chance.randint(0, most)))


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
            buffer.add_start(names[1], names[2])
            buffer.add_integer(chance.choice(INTEGERS))
            buffer.add_word(chance.choice([0, 2**32 - 1, chance.getrandbits(32)]))
            if chance.random() < 0.1:
                buffer.clear()
        file = io.BytesIO()
        buffer.write_to(file)
        assert (file.getvalue(), buffer.is_empty()) == (buffer.content(), not file.getvalue())
        assert buffer.size() == len(file.getvalue())
        digest.update(buffer.content())
    return digest.hexdigest()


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


print(json.dumps({"is_compiled": IS_COMPILED, "buffer": buffer_digest(), **graph_digests()}))
