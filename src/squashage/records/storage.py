"""Local paths and fsspec URLs behind one door. fsspec is loaded only for a URL."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any, Literal
from urllib.parse import quote, unquote

from squashage.errors import ConfigError, SquashageError
from squashage.records.compression import ending_of

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_URL_PUNCTUATION = "%:/?#[]@!$&'()*+,;="
# Without these a store that does not answer is retried for minutes.
_S3_PATIENCE = {"connect_timeout": 3, "retries": {"max_attempts": 1}}


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def last_segment(url: str) -> str:
    """A web address's query is no part of its file's name, and may hold a secret."""
    path = unquote(re.split("[?#]", url)[0]) if is_web(url) else url
    return path.rstrip("/").rpartition("/")[2]


def file_system(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path in it."""
    import fsspec

    options: dict[str, Any] = {}
    if is_web(url):
        # A signed address must be sent as it was given, and aiohttp would respell its escapes.
        url, options["encoded"] = quote(url, safe=_URL_PUNCTUATION), True
        if ending_of(last_segment(url)):
            # Some servers label a .gz with Content-Encoding, and aiohttp would then unpack it.
            as_stored = {"Accept-Encoding": "identity"}
            options["client_kwargs"] = {"auto_decompress": False, "headers": as_stored}
    elif "::" in url:
        fix = "Name the file itself; archives and compressed files are unpacked anyway."
        raise ConfigError("STORE_UNSUPPORTED", "URLs chained with :: are not read", url, fix)
    elif url.startswith(("s3://", "s3a://")):
        options["use_listings_cache"] = False
        options["config_kwargs"] = _S3_PATIENCE | fsspec.config.conf.get("s3", {}).get(
            "config_kwargs", {}
        )
    try:
        system, path = fsspec.core.url_to_fs(url, **options)
    except (ImportError, ValueError) as error:
        fix = "For S3, install Squashage with its extra 's3'; other stores need fsspec's driver."
        raise ConfigError("STORE_UNSUPPORTED", str(error), url, fix) from None
    if "config_kwargs" in options:
        system.retries = 2
    else:
        system.invalidate_cache()
    return system, path


def open_file(
    location: str, mode: Literal["rb", "wb"] = "rb", *, in_one_go: bool = False
) -> IO[bytes]:
    """A file that is read `in_one_go` can come from a web server that serves no ranges."""
    if not is_url(location):
        return open(location, mode, buffering=1 << 18 if mode == "wb" else -1)
    system, path = file_system(location)
    # Reads are large and chosen by the caller, so reading far ahead only wastes the network.
    block = 0 if in_one_go and is_web(location) else 1 << 20
    file: IO[bytes] = system.open(path, mode, **({"block_size": block} if mode == "rb" else {}))
    return file


@contextmanager
def store_errors(location: str, kind: type[SquashageError]) -> Iterator[None]:
    """Turns what a store's driver raises, which has no common base, into one of our errors."""
    try:
        yield
    except SquashageError:
        raise
    except Exception as error:
        if not is_url(location):
            raise
        cause = f"the store failed: {type(error).__name__}: {error}"
        fix = "Check the address, the credentials, and that the store is up."
        raise kind("STORE_FAILED", cause, location, fix) from error


def json_object(location: str) -> dict[str, object]:
    """The object in a file that may or may not be there, such as a report beside a graph."""
    try:
        with open_file(location) as file:
            found = json.load(file)
    except (OSError, ValueError):
        return {}
    return found if isinstance(found, dict) else {}
