"""Squashage turns a dump of JSON records into an RDF knowledge graph.

The names below and those of `squashage.plugins` are public. Every other module may change.
"""

from importlib import import_module

__version__ = "0.1.0"
__all__ = ["Observer", "QueryWarning", "Run", "SquashageError", "build", "describe", "query"]

# Not `typing.TYPE_CHECKING`, and no import at the top: `--help` should not wait for the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from squashage.api import build, describe, query
    from squashage.dag.observer import Observer
    from squashage.errors import QueryWarning, SquashageError
    from squashage.run import Run

_HOMES = {
    "Observer": "dag.observer",
    "QueryWarning": "errors",
    "Run": "run",
    "SquashageError": "errors",
    "build": "api",
    "describe": "api",
    "query": "api",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'squashage' has no attribute {name!r}")
    return getattr(import_module(f"squashage.{_HOMES[name]}"), name)
