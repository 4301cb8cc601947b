"""JSON texts that are sound, or just not, and the check that skimming changes no verdict on them."""

import json

from squashage.sources.json_text.decoding import decode

KEYS = ["id", "di", "name", "", "é", "url", 'a"b', "idd"]
PIECES = [
    *(b"{", b"}", b"[", b"]", b",", b":", b'"', b"\\", b" ", b"\n", b"\x0c", b"\0", b"\x1f", b"\x7f"),
    *(b"0", b"-", b"+", b".", b"e", b"E", b"1", b"true", b"nul", b"NaN", b"-Infinity", b'"id":1,'),
    *(b"\\u0069", b"\\u00g0", b"\\ud83d", b"\\uDE00", b"\\uD83D\\ude00", b"\\ud7ff", b"\\/", b"\\x"),
    *(b"\x80", b"\xc3", b"\xc0\xaf", b"\xed\xa0\x80", b"\xf4\x90\x80\x80", b"\xef\xbb\xbf"),
    *(b"9" * 4400, b"e" + b"9" * 20),
]  # fmt: skip
SINGLES = [0, -7, 10**30, 0.5, -1e-300, True, False, None, "", "a\n\\", "plain text " * 3, "日本😀"]


def _value(chance, depth):
    kind = chance.randrange(4 if depth else 1)
    if kind == 2:
        return [_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    return _record(chance, depth - 1) if kind == 3 else chance.choice(SINGLES)


def _record(chance, depth):
    keys = chance.sample(KEYS[:6] if chance.random() < 0.9 else KEYS, chance.randrange(6))
    return {key: _value(chance, depth) for key in keys}


def some_text(chance):
    value = chance.choice([_record(chance, 3), [_record(chance, 2), _value(chance, 2)]])
    spacing = chance.choice([{"separators": (",", ":")}, {"separators": (" , ", " : ")}, {"indent": 1}])  # fmt: skip
    text = json.dumps(value, ensure_ascii=chance.random() < 0.3, **spacing).encode()
    for _ in range(chance.choice([0, 1, 1, 2])):
        at = chance.randrange(len(text) + 1)
        piece = chance.choice(PIECES) if chance.random() < 0.8 else b""
        text = text[:at] + piece + text[at + chance.choice([0, 0, 1, 1, len(text)]) :]
    return text


def is_cut_down_rightly(skimmer, keys, text):
    """False if it is left as it is. The decoder is the judge of what the text holds."""
    skimmed = skimmer.skim(text)
    if skimmed == text:
        return False
    repeated = []
    whole = decode(text, repeated)

    def cut(one):
        return {key: one[key] for key in one if key in keys} if type(one) is dict else one

    assert not repeated, text
    assert decode(skimmed) == (list(map(cut, whole)) if type(whole) is list else cut(whole)), text
    return True
