"""What a path or a URL says by its spelling."""

import os
import re
from urllib.parse import unquote

from squashage.errors import without_secrets

_URL = re.compile(r"[a-z][a-z0-9+.-]+://", re.IGNORECASE)
_FILE_URL = re.compile(r"file:(//localhost(?=/)|//|(?=/))", re.IGNORECASE)


def is_url(location: str) -> bool:
    return _URL.match(location) is not None


def is_web(location: str) -> bool:
    return location.lower().startswith(("http://", "https://"))


def is_s3(location: str) -> bool:
    return location.startswith(("s3://", "s3a://"))


def is_pipe(location: str) -> bool:
    """Whether it can be read only once."""
    return os.path.exists(location) and not (os.path.isfile(location) or os.path.isdir(location))


def local_path(location: str) -> str:
    """`/a b` for `file:///a%20b`. Any other location stays as it is."""
    scheme = _FILE_URL.match(location)
    if scheme is None:
        return location
    from urllib.request import url2pathname

    path = location[scheme.end() :]
    # A path that was pasted after `file://` may have a `%` of its own.
    return path if os.path.exists(path) else url2pathname(path)


def without_query(location: str) -> str:
    """A web address's query is no part of its file's name, and may hold a secret."""
    return re.split("[?#]", location)[0] if is_web(location) else location


def last_segment(url: str) -> str:
    path = unquote(without_query(without_secrets(url))) if is_web(url) else url
    return path.rstrip("/").rpartition("/")[2]
