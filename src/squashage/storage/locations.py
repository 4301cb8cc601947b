"""Local paths and fsspec URLs behind one door. fsspec is loaded only for a URL."""

import json
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import IO, TYPE_CHECKING, Any, Literal

from squashage.errors import ConfigError, InputError, SquashageError, require_extra, without_secrets
from squashage.storage.addresses import is_s3, is_url, is_web, local_path

if TYPE_CHECKING:
    from squashage.storage.web import Download


def file_system(url: str) -> tuple[Any, str]:
    """The fsspec file system of a URL, and the path in it."""
    import fsspec

    from squashage.storage.s3 import s3_system

    if "::" in url:
        fix = "Name the file itself; archives and compressed files are unpacked anyway."
        raise ConfigError("STORE_UNSUPPORTED", "URLs chained with :: are not read", url, fix)
    try:
        if is_s3(url):
            return s3_system(url)
        system, path = fsspec.core.url_to_fs(url)
    except (ImportError, ValueError) as error:
        fix = "For S3, install Squashage with its extra 's3'; other stores need fsspec's driver."
        raise ConfigError("STORE_UNSUPPORTED", without_secrets(str(error)), url, fix) from None
    system.invalidate_cache()
    return system, path


def version_of(info: Mapping[str, Any]) -> str:
    """What changes when a store's file is replaced; empty if the store does not say."""
    version = info.get("ETag") or info.get("etag") or info.get("mtime") or ""
    return str(version).removeprefix("W/").strip('"')


def open_download(url: str) -> "Download":
    require_extra("http", "aiohttp", "HTTP", url)
    from squashage.storage.web import Download

    return Download(url)


def open_file(location: str, mode: Literal["rb", "wb"] = "rb") -> IO[bytes]:
    """A download can be read only from its start to its end."""
    location = local_path(location)
    if not is_url(location):
        return open(location, mode, buffering=1 << 18 if mode == "wb" else -1)
    if is_web(location):
        return open_download(location)
    system, path = file_system(location)
    # Reads are large and chosen by the caller, so reading far ahead only wastes the network.
    options = {"block_size": 1 << 20} if mode == "rb" else {}
    file: IO[bytes] = system.open(path, mode, **options)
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
        cause = f"the store failed: {type(error).__name__}: {without_secrets(str(error))}"
        fix = "Check the address, the credentials, and that the store is up."
        if is_web(location):
            from squashage.storage.web import web_failure

            cause, fix = web_failure(error)
        # A traceback would print the driver's own words, and those may hold the whole address.
        may_hold_secrets = is_web(location) or without_secrets(location) != location
        raise kind("STORE_FAILED", cause, location, fix) from None if may_hold_secrets else error


def json_object(location: str) -> dict[str, object]:
    """The object in a file that may or may not be there, such as a report beside a graph."""
    with store_errors(location, InputError):
        try:
            with open_file(location) as file:
                found = json.load(file)
        except (FileNotFoundError, PermissionError, ValueError):
            return {}
        except Exception as error:
            # A web server has many ways to say that it lacks a file. A store's fault is not one.
            if is_web(location) or (isinstance(error, OSError) and not is_url(location)):
                return {}
            raise
    return found if isinstance(found, dict) else {}


def names_in(folder: str, kind: type[SquashageError]) -> list[str]:
    """A folder that is not there has none."""
    with store_errors(folder, kind), suppress(FileNotFoundError, NotADirectoryError):
        if not is_url(folder):
            return os.listdir(folder)
        system, path = file_system(folder)
        return [name.rpartition("/")[2] for name in system.ls(path, detail=False)]
    return []
