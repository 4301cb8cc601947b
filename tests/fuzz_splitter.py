"""A coverage-guided fuzzer for the splitter. docs/testing.md says how to run it."""

import json
import sys
from decimal import Decimal

import atheris

with atheris.instrument_imports(include=["squashage.sources"]):
    from squashage.config.model import Input
    from squashage.sources import batches
    from squashage.sources.files import InputFile
    from squashage.sources.json_text import scanner
    from squashage.sources.reader import Reader
    from squashage.sources.shaping.tables import Reading

POINTERS = [(), ("/a/*",), ("/*/a",), ("/0", "/a/1/*")]
# Each byte stands for a token, so that mutations often give text that is nearly JSON.
TOKENS = [*(bytes([c]) for c in b'{}[]",:\\\n 1a\xff'), b'"a":', b'"b":', b"{}", b'{"a":[', b"]}"]


def read(text, reach, pointers):
    batches.BATCH_BYTES, scanner.STRETCH = reach, 5
    file = InputFile("a", "", "", len(text), content=text)
    reading = Reading(Input("a", records=list(pointers)))
    return [r.data for cut in batches.cut([file], reading) for r in Reader(reading).records(cut)]


def without_repeated_keys(pairs):
    if len(dict(pairs)) < len(pairs):
        raise ValueError("a streamed envelope reads both values of a repeated key")
    return dict(pairs)


def check(data):
    if len(data) < 3:
        return
    reach, pointers = data[0] % 30 + 1, POINTERS[data[1] % len(POINTERS)]
    text = b"".join(TOKENS[byte % len(TOKENS)] for byte in data[2:])
    in_pieces = read(text, reach, pointers)
    try:
        value = json.loads(text, parse_float=Decimal, object_pairs_hook=without_repeated_keys)
    except ValueError:
        return
    expected = read(text, 1 << 20, pointers) if pointers else value
    assert in_pieces == (expected if isinstance(expected, list) else [expected]), (
        text,
        reach,
        pointers,
    )


if __name__ == "__main__":
    atheris.Setup(sys.argv, check)
    atheris.Fuzz()
