"""Files that are in a dump twice, such as `sales.json` and `sales (1).json`."""

from collections.abc import Iterable, Iterator
from hashlib import sha256

DIGEST_BYTES = 12


class EqualFiles:
    """Takes the hashes of the files' pieces, in the order of the input."""

    def __init__(self) -> None:
        self._digests: dict[str, bytes] = {}

    def add(self, pieces: Iterable[tuple[str, bytes]]) -> None:
        for name, digest in pieces:
            earlier = self._digests.get(name)
            self._digests[name] = sha256(earlier + digest).digest() if earlier else digest

    def pairs(self) -> Iterator[tuple[str, str]]:
        """Each copy, with the first file that it equals."""
        first: dict[bytes, str] = {}
        for name, digest in self._digests.items():
            if first.setdefault(digest, name) != name:
                yield name, first[digest]
