"""Every error that Squashage raises. Each has a code, a cause, and often a place and a fix."""

import re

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


def reason(error: OSError) -> str:
    """What the system said, without the number and the path."""
    return error.strerror or str(error) or type(error).__name__
