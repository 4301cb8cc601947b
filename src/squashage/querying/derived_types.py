"""The datatypes that the engine's store takes for their parents, as it does `xsd:byte`."""

import io
import re
from collections.abc import Collection, Iterator
from typing import IO, Any

from pyoxigraph import RdfFormat

from squashage.querying.numbers import DERIVED_INTEGERS
from squashage.querying.remarks import Remark

_PARENTS = dict.fromkeys(DERIVED_INTEGERS, "integer") | {"dateTimeStamp": "dateTime"}
_NAMES = f"({'|'.join(_PARENTS)})".encode()
# Each starts with plain text, which is found quickly.
_WHOLE, _SHORT = re.compile(rb'Schema#%b[>"]' % _NAMES), re.compile(rb"xsd:%b\W" % _NAMES)


class Watched(io.RawIOBase):
    """A graph's bytes, which add the names of such datatypes to `seen` as they are read."""

    def __init__(self, file: IO[bytes], syntax: RdfFormat, seen: set[str]) -> None:
        self._file, self._seen = file, seen
        has_prefixes = syntax not in (RdfFormat.N_QUADS, RdfFormat.N_TRIPLES)
        self._signs = [_WHOLE, _SHORT] if has_prefixes else [_WHOLE]
        self._end_of_last = b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        block = self._file.read(len(buffer))
        text = self._end_of_last + block
        self._seen.update(name.decode() for sign in self._signs for name in sign.findall(text))
        self._end_of_last = text[-32:]
        buffer[: len(block)] = block
        return len(block)


def watched(file: IO[bytes], syntax: RdfFormat, seen: set[str]) -> IO[bytes]:
    return io.BufferedReader(Watched(file, syntax, seen), 1 << 20)


def about_derived_types(seen: Collection[str]) -> Iterator[Remark]:
    if seen:
        changes = ", ".join(f"xsd:{name} as xsd:{_PARENTS[name]}" for name in sorted(seen))
        fix = "The values are the same. For the graph's own datatypes, read its file."
        yield Remark("QUERY_DATATYPE_CHANGED", f"a query sees {changes}. {fix}")
