"""How a command that cannot go on ends."""

import logging
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager

import click

from squashage.cli.terminal import tell
from squashage.errors import SquashageError, reason
from squashage.output.standard_output import STANDARD_OUTPUT, abandon

DONE, DONE_WITH_FINDINGS, COULD_NOT_RUN, INTERRUPTED = 0, 1, 2, 130


def _start_debugging(context: click.Context, _: click.Parameter, is_asked: bool) -> None:
    if is_asked:
        context.meta["debug"] = True
        logging.basicConfig(format="%(name)s: %(message)s")
        logging.getLogger("squashage").setLevel(logging.DEBUG)


debug_flag = click.option(
    "--debug",
    is_flag=True,
    expose_value=False,
    callback=_start_debugging,
    help="Show tracebacks and the log.",
)


@contextmanager
def reported(context: click.Context) -> Iterator[None]:
    try:
        yield
    except (click.ClickException, click.exceptions.Exit):
        raise
    except KeyboardInterrupt:
        tell("Interrupted. Earlier output is intact.")
        sys.exit(INTERRUPTED)
    except BrokenPipeError:
        abandon(sys.stdout)
        tell("error: standard output was closed before all was written. [OUTPUT_CLOSED]")
        sys.exit(COULD_NOT_RUN)
    except Exception as error:
        if context.meta.get("debug"):
            traceback.print_exc()
        if getattr(error, "place", "") == STANDARD_OUTPUT:
            abandon(sys.stdout)
        tell(f"error: {_described(error)}")
        is_finding = getattr(error, "code", "") in ("SHACL_VIOLATIONS", "STRICT_FAILED")
        sys.exit(DONE_WITH_FINDINGS if is_finding else COULD_NOT_RUN)


def _described(error: Exception) -> str:
    if isinstance(error, SquashageError):
        return f"{error} [{error.code}]"
    if isinstance(error, MemoryError):
        return "out of memory. Use fewer workers, or split very large records. [OUT_OF_MEMORY]"
    if isinstance(error, OSError):
        return f"{error.filename or 'the system'}: {reason(error)} [SYSTEM_ERROR]"
    return f"{type(error).__name__}: {error}. Run with --debug to see where. [UNEXPECTED]"
