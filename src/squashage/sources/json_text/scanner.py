"""Finding where JSON values end without decoding them.

The text is read in short stretches. For most of them it is enough to know how the depth of
brackets changes, which `bytes` methods work out at C speed; only the stretch that holds the
answer is walked token by token.

JSON allows no raw line break in a string, so there either the closing quote is missing, or the
break was not escaped. The next quote tells which, and either fault costs only its own value.
"""

import re
from array import array
from collections.abc import Iterator
from hashlib import sha256
from itertools import accumulate, takewhile
from typing import IO, NamedTuple

import msgspec

from squashage.sources.json_text.decoding import decode

STRETCH = 16 << 10
_BLOCK = 64 << 10

_raw_items = msgspec.json.Decoder(list[msgspec.Raw]).decode
_NOT_STRUCTURE = bytes(set(range(256)) - set(b'"{}[]\n'))
_UP, _DOWN = b"\x01", b"\xff"
_AS_STEPS = bytes.maketrans(b"{[}]", _UP + _UP + _DOWN + _DOWN)
_STRING = re.compile(rb'"[^"\n]*"?')
_CLOSED_STRING = re.compile(rb'"[^"\n]*"')
_TOKEN = re.compile(rb'"[^"\n]*"?|[{}\[\],]')
_NOT_SPACE = re.compile(rb"[^ \t\r\n]")
_QUOTE_OR_BACKSLASH = re.compile(rb'["\\]')
_KEY = re.compile(rb'\s*("(?:[^"\\\n]|\\.)*")\s*:\s*')
_AFTER_A_STRING = (b",", b":", b"]", b"}")
_POSITION = re.compile(rb"\[[-+.\deE\s]++(?:,[-+.\deE\s]++){1,3}\]")


class Mark(NamedTuple):
    """A comma between a container's children, or the bracket that closes it."""

    offset: int
    closes: bool


class _Stretch(NamedTuple):
    offset: int
    text: bytes
    depth: int
    lowest: int
    ends_in_string: bool

    def marks(self) -> Iterator[Mark]:
        depth = self.depth
        for token in _TOKEN.finditer(self.text):
            first = token[0][:1]
            if first == b",":
                if depth == 0:
                    yield Mark(self.offset + token.start(), closes=False)
            elif first in b"{[":
                depth += 1
            elif first in b"}]":
                depth -= 1
                if depth < 0:
                    yield Mark(self.offset + token.start(), closes=True)
                    return


class Scanner:
    """A range of a file. Offsets count from `base`, and nothing is read past `end`."""

    def __init__(self, file: IO[bytes], base: int, end: int) -> None:
        self.file = file
        self.base = base
        self.end = end
        self._before_a_quote = range(0)

    def read(self, start: int, size: int) -> bytes:
        self.file.seek(self.base + start)
        return self.file.read(max(0, min(size, self.end - start)))

    def search(self, pattern: re.Pattern[bytes], start: int) -> int:
        """Where a pattern of one or two bytes next matches, or the end."""
        size = 256
        while start < self.end:
            found = pattern.search(self.read(start, size + 1))
            if found:
                return start + found.start()
            start += size
            size = min(size * 4, 1 << 20)
        return self.end

    def skip_space(self, start: int) -> int:
        return self.search(_NOT_SPACE, start)

    def next_mark(self, start: int) -> Mark | None:
        """The mark after the child that starts here; `None` if the text runs out first."""
        return next(self.marks(start), None)

    def marks(self, start: int) -> Iterator[Mark]:
        """The mark after each child from here on, up to the one that closes their container."""
        for stretch in self._stretches(start, self.end):
            if stretch.lowest <= 0:
                yield from stretch.marks()
            if stretch.lowest < 0:
                return

    def last_mark(self, start: int, reach: int) -> Mark | None:
        """The furthest mark within reach, for children that start here."""
        candidates = []
        for stretch in self._stretches(start, min(start + reach, self.end)):
            if stretch.lowest <= 0:
                candidates.append(stretch)
            if stretch.lowest < 0:
                break
        for stretch in reversed(candidates):
            if marks := list(stretch.marks()):
                return marks[-1]
        return None

    def count_children(self, start: int, last: Mark) -> int:
        """Of an array, from here up to that mark."""
        try:
            return len(_raw_items(b"[%b]" % self.read(start, last.offset - start)))
        except (ValueError, RecursionError):
            return len(list(takewhile(last.__ne__, self.marks(start)))) + 1

    def _blocks(self, start: int, stop: int) -> Iterator[bytes]:
        return (self.read(at, min(_BLOCK, stop - at)) for at in range(start, stop, _BLOCK))

    def digest(self, start: int, stop: int) -> bytes:
        hashed = sha256()
        for block in self._blocks(start, stop):
            hashed.update(block)
        return hashed.digest()

    def line_breaks(self, start: int, stop: int) -> int:
        # Unlike `count`, this does not go byte by byte.
        return sum(len(one) - len(one.replace(b"\n", b"")) for one in self._blocks(start, stop))

    def container_end(self, start: int, deepest: int) -> int | None:
        """The end of the object or array that starts here, unless it goes deeper than that."""
        for stretch in self._stretches(start + 1, self.end):
            if stretch.lowest < 0:
                return list(stretch.marks())[-1].offset + 1
            if stretch.depth > deepest:
                break
        return None

    def is_in_string(self, start: int, offset: int) -> bool:
        """Whether a string is open at `offset`, in text that starts outside of one."""
        ends = [stretch.ends_in_string for stretch in self._stretches(start, offset)]
        return ends[-1:] == [True]

    def has_more_values(self, start: int, stop: int, most: int) -> bool:
        """Whether more than `most` values lie here. A position, `[x, y]`, counts as one."""
        count = 0
        for stretch in self._stretches(start, stop):
            bare = _POSITION.sub(b"", _STRING.sub(b"s", stretch.text))
            # Each value but the outermost follows a comma or an opening bracket.
            count += sum(map(bare.count, (b",", b"[", b"{")))
            if count > most:
                return True
        return False

    def _stretches(self, start: int, stop: int) -> Iterator[_Stretch]:
        depth, in_string, size = 0, False, 512
        while start < stop:
            text = self.read(start, min(size, stop - start))
            if not text:
                return
            if b"\\" in text:
                text = text.replace(b"\\\\", b"__").replace(b'\\"', b"__")
                if len(text) > 1:
                    text = text.removesuffix(b"\\")
            offset, start = start, start + len(text)
            if in_string:
                offset, text = offset - 1, b'"' + text
            skeleton = _skeleton(text)
            if skeleton.find(b'"', 0, skeleton.rfind(b"\n") + 1) >= 0:
                text = self._without_breaks_in_strings(text, offset)
                skeleton = _skeleton(text)
            in_string = skeleton.find(b'"', skeleton.rfind(b"\n") + 1) >= 0
            steps = _STRING.sub(b"", skeleton).translate(_AS_STEPS, b"\n")
            for _ in range(4):
                steps = steps.replace(_UP + _DOWN, b"")
            depths = list(accumulate(array("b", steps), initial=depth))
            yield _Stretch(offset, text, depth, min(depths), in_string)
            depth = depths[-1]
            size = min(size * 4, STRETCH)

    def _without_breaks_in_strings(self, text: bytes, offset: int) -> bytes:
        """The stretch, with a space for each line break that a string goes on after."""
        mended, position = bytearray(text), 0
        while string := _STRING.search(text, position):
            position = string.end()
            if _CLOSED_STRING.fullmatch(string[0]) or position == len(text):
                continue
            quote = self._next_quote(offset + position)
            if quote == self.end or self.read(self.skip_space(quote + 1), 1) in _AFTER_A_STRING:
                end = quote - offset + 1
                mended[position:end] = text[position:end].replace(b"\n", b" ")
                position = end
        return bytes(mended)

    def _next_quote(self, start: int) -> int:
        """The next one that is not escaped, or the end."""
        # A long string with many breaks asks again for each stretch.
        if start not in self._before_a_quote:
            found = self.search(_QUOTE_OR_BACKSLASH, start)
            while self.read(found, 1) == b"\\":
                found = self.search(_QUOTE_OR_BACKSLASH, found + 2)
            self._before_a_quote = range(start, found)
        return self._before_a_quote.stop


def _skeleton(text: bytes) -> bytes:
    """The brackets and line breaks, without the strings that close on their line."""
    # Two quotes with no bracket between them change nothing, whichever opens a string.
    return _CLOSED_STRING.sub(b"", text.translate(None, _NOT_STRUCTURE).replace(b'""', b""))


def key_at(text: bytes) -> tuple[str, int] | None:
    """A member's name, and how far on its value starts."""
    found = _KEY.match(text)
    try:
        return (decode(found[1]), found.end()) if found else None
    except ValueError:
        return None
