"""Every error that Squashage raises. Each has a code, a cause, and often a place and a fix."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec

_PASSWORD = re.compile(r"(\w:/+)[^/:@\[]*:(?!\d+(?:[/?#]|$))[^@]*@(?:[^/?#]*@)?")
_WEB_USER = re.compile(r"(https?:/+)[^/?#]*@", re.IGNORECASE)
# In a store's URL, a `?` with no `=` after it is a glob's.
_QUERY = re.compile(r"(https?:/[^?]*)\?.*|(\w://[^?]*)\?[^/]*=.*", re.IGNORECASE | re.DOTALL)


def without_secrets(text: str) -> str:
    """`https://host/a` for `https://me:password@host/a?token=1`. All after a query goes too."""
    return _QUERY.sub(r"\1\2", _WEB_USER.sub(r"\1", _PASSWORD.sub(r"\1", text)))


class SquashageError(Exception):
    """The run could not go on. `code` is stable; the wording is not."""

    def __init__(self, code: str, cause: str, place: str = "", fix: str = "") -> None:
        place, fix = without_secrets(place), without_secrets(fix)
        # All four go into `args`, which is what lets the error cross a process boundary.
        super().__init__(code, cause, place, fix)
        self.code = code
        self.cause = cause
        self.place = place
        self.fix = fix

    def __str__(self) -> str:
        text = f"{self.place}: {self.cause}" if self.place else self.cause
        return f"{text.rstrip('.')}. {self.fix}" if self.fix else text

    def at(self, place: str) -> "SquashageError":
        """The same error, placed inside `place`."""
        inner = f"{place}, {self.place}" if self.place else place
        return type(self)(self.code, self.cause, inner, self.fix)


class ConfigError(SquashageError):
    """A config, refinement, schema, shape, DAG document or plugin cannot be used."""


class InputError(SquashageError):
    """The dump or graph cannot be read."""


class OutputError(SquashageError):
    """The result cannot be written."""


class RunError(SquashageError):
    """The run started, and had to stop."""


class RecordError(SquashageError):
    """One record cannot be projected. It is quarantined, and the run goes on."""


class QueryWarning(UserWarning):
    """A query was answered, but perhaps not as its author meant it."""


@contextmanager
def os_errors(
    kind: type[SquashageError], code: str, place: str, fix: str, lead: str = ""
) -> Iterator[None]:
    """Turns the system's refusal into one of our errors. A closed pipe is not one."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise kind(code, lead + reason(error), place, fix) from None


@contextmanager
def placed(place: str) -> Iterator[None]:
    """An error from inside is said to lie in `place`."""
    try:
        yield
    except SquashageError as error:
        raise error.at(place) from None


def require_extra(extra: str, module: str, purpose: str, place: str = "") -> None:
    if find_spec(module) is None:
        fix = f"Install Squashage with its extra {extra!r}, as in: pip install '.[{extra}]'"
        raise ConfigError("EXTRA_MISSING", f"{purpose} needs {module}", place, fix)


def reason(error: OSError) -> str:
    """What the system said, without the number and the path."""
    return error.strerror or str(error) or type(error).__name__
