"""Downloads: how they are asked for, and what their failures mean."""

from http.client import responses
from typing import Any
from urllib.parse import quote

import fsspec

STALL_SECONDS = 60
_URL_PUNCTUATION = "%:/?#[]@!$&'()*+,;="


def web_system(url: str, *, is_compressed: bool) -> tuple[Any, str]:
    from aiohttp import ClientTimeout

    client: dict[str, Any] = {
        # aiohttp's own limit is on the whole download, however well that is going.
        "timeout": ClientTimeout(total=None, connect=STALL_SECONDS, sock_read=STALL_SECONDS),
        # For HTTP_PROXY, HTTPS_PROXY and NO_PROXY.
        "trust_env": True,
    }
    if is_compressed:
        # Some servers label a .gz with Content-Encoding, and aiohttp would then unpack it.
        client |= {"auto_decompress": False, "headers": {"Accept-Encoding": "identity"}}
    for protocol in ("http", "https"):
        client |= fsspec.config.conf.get(protocol, {}).get("client_kwargs", {})
    # A signed address must be sent as it was given, and aiohttp would respell its escapes.
    system = fsspec.filesystem("http", encoded=True, client_kwargs=client)
    return system, quote(url, safe=_URL_PUNCTUATION)


def web_failure(error: Exception) -> tuple[str, str]:
    """The cause and the fix. aiohttp's own words often hold the address, with its secrets."""
    import aiohttp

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
    if isinstance(error, aiohttp.ClientPayloadError | aiohttp.ClientConnectionError):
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
