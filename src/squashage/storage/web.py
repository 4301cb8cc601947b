"""Downloads: how they are asked for, and what their failures mean."""

import io
import re
import zlib
from collections.abc import Iterator
from functools import partial
from http.client import responses
from itertools import chain
from typing import Any
from urllib.parse import quote

import aiohttp
import fsspec
from yarl import URL

from squashage.errors import InputError, SquashageError
from squashage.storage.addresses import last_segment
from squashage.storage.blocks import BlockFile
from squashage.storage.compression import plain_blocks
from squashage.text.names import portable

STALL_SECONDS = 60
_BLOCK, _HEAD = 1 << 20, 4096
_ENCODINGS = {"gzip": ".gz", "x-gzip": ".gz", "zstd": ".zst"}
_NOT_UNPACKED = ("br", "compress", "x-compress")
_ENDINGS_BY_TYPE = {
    "application/gzip": ".gz",
    "application/x-gzip": ".gz",
    "application/zip": ".zip",
    "text/csv": ".csv",
    "text/tab-separated-values": ".tsv",
}
_URL_PUNCTUATION = "%:/?#[]@!$&'()*+,;="


def web_system() -> Any:
    client: dict[str, Any] = {
        # aiohttp's own limit is on the whole download, however well that is going.
        "timeout": aiohttp.ClientTimeout(
            total=None, connect=STALL_SECONDS, sock_read=STALL_SECONDS
        ),
        # For HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
        "trust_env": True,
        # aiohttp would take a gzip stream that is cut off for a whole one.
        "auto_decompress": False,
        "headers": {"Accept-Encoding": "gzip"},
    }
    for protocol in ("http", "https"):
        client |= fsspec.config.conf.get(protocol, {}).get("client_kwargs", {})
    # A signed address must be sent as it was given, and aiohttp would respell its escapes.
    return fsspec.filesystem("http", encoded=True, client_kwargs=client)


class Download(io.BufferedReader):
    """The file that a server sends. An answer that is not all of it is an error."""

    def __init__(self, url: str) -> None:
        self._url = url
        # With no size, fsspec first asks for it, and calls any failure of that "not found".
        self._body = web_system().open(quote(url, safe=_URL_PUNCTUATION), block_size=0, size=-1)
        answer = self._body.r
        super().__init__(BlockFile(self._blocks(answer.headers.get("Content-Encoding", ""))))
        _refuse_unless_whole(answer, url)
        disposition = answer.content_disposition
        given = (disposition and disposition.filename) or answer.url.name
        self.file_name = portable(re.split(r"[/\\]", given)[-1])
        """By `Content-Disposition`, or else by the address that redirects led to."""
        if "." not in self.file_name and not answer.headers.get("Content-Encoding"):
            self.file_name += _ENDINGS_BY_TYPE.get(answer.content_type, "")
        self.next_page, self.next_is_on_its_site = _next_page(answer, URL(url))

    def _blocks(self, encoding: str) -> Iterator[bytes]:
        try:
            sent = io.BufferedReader(BlockFile(iter(partial(self._body.read, _BLOCK), b"")))
            head = sent.read(_HEAD)
            # Some servers put a character set there, and send the bytes as they are.
            ending = _ENCODINGS.get(encoding := encoding.strip().lower(), "")
            if encoding in _NOT_UNPACKED or "," in encoding:
                cause = f"the server sent it as {encoding}, which was not asked for"
                raise InputError("STORE_FAILED", cause, self._url, "Fetch it with another program.")
            if ending == ".gz" and self._is_gzipped_once(head):
                ending = ""
            blocks = chain([head], plain_blocks(sent, ""))
            whole = BlockFile(_inflated(head, blocks) if encoding == "deflate" else blocks)
            yield from plain_blocks(io.BufferedReader(whole), ending)
        except SquashageError:
            raise
        except Exception as error:
            cause, fix = web_failure(error)
            raise InputError("STORE_FAILED", cause, self._url, fix) from None

    def _is_gzipped_once(self, head: bytes) -> bool:
        """Some servers give a `.gz` file's own packing as the encoding of its journey."""
        name = self.file_name if "." in self.file_name else last_segment(self._url)
        is_named_so = name.lower().endswith((".gz", ".tgz"))
        return is_named_so and zlib.decompressobj(wbits=31).decompress(head, 2) != head[:2]

    def close(self) -> None:
        self._body.close()
        super().close()


def _inflated(head: bytes, blocks: Iterator[bytes]) -> Iterator[bytes]:
    """The standard has a zlib header, whose low bits are 8. Some servers leave it out."""
    stream = zlib.decompressobj(15 if head[:1] and head[0] & 15 == 8 else -15)
    for block in blocks:
        while block:
            yield stream.decompress(block, _BLOCK)
            block = stream.unconsumed_tail
    yield stream.flush()
    if not stream.eof:
        raise EOFError


def _refuse_unless_whole(answer: aiohttp.ClientResponse, url: str) -> None:
    cause = _answered("server", answer.status)[0]
    whole = re.fullmatch(r"bytes 0-(\d+)/(\d+)", answer.headers.get("Content-Range", ""))
    if answer.status == 202:
        cause, fix = f"{cause}, so the export is not ready", "Try again once it is."
        raise InputError("DOWNLOAD_NOT_READY", cause, url, fix)
    if answer.status == 206 and not (whole and int(whole[1]) + 1 == int(whole[2])):
        cause, fix = f"{cause}, and sent only a part", "Fetch it whole with another program."
        raise InputError("DOWNLOAD_PARTIAL", cause, url, fix)
    if answer.status == 204:
        raise InputError("DOWNLOAD_EMPTY", cause, url, "Check the address.")
    if answer.status not in (200, 203, 206):
        raise InputError("STORE_FAILED", cause, url, "Check the address.")


def _next_page(answer: aiohttp.ClientResponse, asked: URL) -> tuple[str | None, bool]:
    """What a `Link` header offers, and whether that is on the site that answered."""
    offered = [link for link in answer.links.values() if "next" in str(link.get("rel")).split()]
    if not offered:
        return None, False
    address = URL(offered[0]["url"])
    site = address.origin() if address.absolute else None
    if site == asked.origin():
        address = address.with_user(asked.user).with_password(asked.password)
    return str(address), site == answer.url.origin()


def web_failure(error: Exception) -> tuple[str, str]:
    """The cause and the fix. aiohttp's own words often hold the address, with its secrets."""
    if isinstance(error, FileNotFoundError):
        return _answered("server", 404)
    if isinstance(error, aiohttp.TooManyRedirects):
        return "the server redirects without end", "Check the address."
    if isinstance(error, aiohttp.ClientHttpProxyError):
        return _answered("proxy", error.status)[0], "Check HTTPS_PROXY and NO_PROXY."
    if isinstance(error, aiohttp.ClientResponseError) and error.__cause__ is None:
        return _answered("server", error.status)
    if isinstance(error, TimeoutError):
        return f"the server sent nothing for {STALL_SECONDS} seconds", "Try again later."
    if isinstance(error, aiohttp.ClientConnectorError):
        # This one names only a host and a port.
        return str(error), "Check the address, any proxy, and that the server is up."
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError | EOFError):
        return "the download broke off", "Try again."
    return f"the download failed: {type(error).__name__}", "Check the address."


def _answered(who: str, status: int) -> tuple[str, str]:
    cause = f"the {who} answered {status} {responses.get(status, '')}".strip()
    if status in (401, 403):
        return cause, "Check the address's token or password, which may have expired."
    if status == 407:
        return cause, "Give the proxy's user and password in HTTP_PROXY."
    if status == 429 or status >= 500:
        return cause, "Try again later."
    return cause, "Check the address."
