"""A dump's web addresses: each is fetched once, with all the pages that follow it."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from squashage.errors import InputError
from squashage.sources.files import InputFile
from squashage.sources.formats import JSON, format_of, tells_its_format
from squashage.sources.unpacking import Unpacker, reading
from squashage.storage import compression
from squashage.storage.addresses import without_query
from squashage.storage.locations import open_download, store_errors

if TYPE_CHECKING:
    from squashage.storage.web import Download


class Downloaded(NamedTuple):
    """What became of one address."""

    location: str
    name: str
    served_as: str
    """The name that the server gave it, or else its own."""
    has_more: bool | None
    """Whether pages follow that were not fetched. `None` if the headers do not tell."""


class Downloads:
    """Fetches into the spool."""

    def __init__(self, unpacker: Unpacker, locations: Sequence[str]) -> None:
        self._unpacker = unpacker
        self._times_named = Counter(map(without_query, locations))
        self.done: list[Downloaded] = []

    def unpack(self, file: InputFile) -> list[InputFile]:
        with reading(file.name), _opened(file.location) as first:
            served_as = first.file_name if tells_its_format(first.file_name) else file.name
            has_more = True if first.next_page else None
            # Whoever names several pages of one address is choosing them.
            is_paged_by_hand = self._times_named[without_query(file.location)] > 1
            if format_of(served_as) is not JSON:
                files = self._unpacker.read(file.name, first, served_as)
            elif is_paged_by_hand or not first.next_page:
                files = [self._page(file.name, first, served_as, b"")[0]]
            else:
                whole, has_more = self._all_pages(file, first, served_as)
                files = [whole]
        self.done.append(Downloaded(file.location, file.name, served_as, has_more))
        return files

    def _all_pages(
        self, file: InputFile, page: "Download", served_as: str
    ) -> tuple[InputFile, bool]:
        """As values in a row in one file, and whether the last leads on to another site."""
        whole, digest = self._page(file.name, page, served_as, b"")
        fetched = {file.location}
        while page.next_page and page.next_is_on_its_site and page.next_page not in fetched:
            fetched.add(page.next_page)
            try:
                with _opened(page.next_page) as page:
                    part, its_digest = self._page(file.name, page, page.file_name, b"\n")
            except InputError as error:
                if error.code == "DOWNLOAD_EMPTY":
                    return whole, False
                raise error.at(f"page {len(fetched)}") from None
            # Some servers offer a next page for ever.
            if its_digest == digest:
                return whole, False
            whole.size, digest = whole.size + part.size, its_digest
        return whole, bool(page.next_page) and not page.next_is_on_its_site

    def _page(
        self, name: str, page: "Download", packed_as: str, lead: bytes
    ) -> tuple[InputFile, bytes]:
        digest = hashlib.sha256()

        def blocks() -> Iterator[bytes]:
            yield lead
            for block in compression.plain_blocks(page, compression.ending_of(packed_as)):
                digest.update(block)
                yield block

        return self._unpacker.spool.add(name, blocks(), salvage=False), digest.digest()


def _opened(url: str) -> "Download":
    with store_errors(url, InputError):
        try:
            return open_download(url)
        except FileNotFoundError:
            cause = "the server answered 404 Not Found"
            raise InputError("INPUT_MISSING", cause, url, "Check the address.") from None


def unfinished(downloads: Sequence[Downloaded], with_next_page: Collection[str]) -> Iterator[str]:
    """One name for each address of which no last page was fetched, by headers or envelopes."""
    by_address = defaultdict(list)
    for one in downloads:
        has_more = one.name in with_next_page if one.has_more is None else one.has_more
        by_address[without_query(one.location)].append(one.name if has_more else None)
    return (str(names[-1]) for names in by_address.values() if None not in names)
