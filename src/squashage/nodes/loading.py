"""Finding plugins by path, module name or entry point, and letting them register."""

import hashlib
import importlib.util
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple

from squashage.errors import ConfigError, SquashageError
from squashage.nodes.registry import Registry

ENTRY_POINTS = "squashage.plugins"
# A cluster's worker may have several threads, and none may see a plugin that is half imported.
_importing = threading.RLock()


class Plugin(NamedTuple):
    """Where a worker can find a plugin again."""

    label: str
    file: Path | None = None
    module: str | None = None
    attribute: str = "register"
    function: Callable[[Registry], None] | None = None


def locate(given: Any, folder: Path) -> Plugin:
    if isinstance(given, ModuleType):
        if given.__file__ and "." not in given.__name__ and given.__name__ != "__main__":
            return Plugin(given.__name__, Path(given.__file__))
        given = given.__name__ if "." in given.__name__ else getattr(given, "register", None)
    if callable(given) or hasattr(given, "register"):
        function = getattr(given, "register", given)
        return Plugin(getattr(function, "__qualname__", "plugin"), function=function)
    name, path = str(given), folder / str(given)
    for file in (path, path / "__init__.py", path / "plugin.py", Path(f"{path}.py")):
        if file.is_file():
            return Plugin(name, file.absolute())
    from importlib.metadata import entry_points

    for entry in entry_points(group=ENTRY_POINTS, name=name):
        return Plugin(name, module=entry.module, attribute=entry.attr or "register")
    with _failures(name):
        if all(map(str.isidentifier, name.split("."))) and importlib.util.find_spec(name):
            return Plugin(name, module=name)
    fix = f"Give a .py file, an importable module, or an entry point in {ENTRY_POINTS}."
    raise ConfigError("PLUGIN_MISSING", "no such plugin", name, fix)


@contextmanager
def _failures(label: str) -> Iterator[None]:
    try:
        yield
    except SquashageError as error:
        raise error.at(f"plugin {label}") from error
    except (Exception, SystemExit) as error:
        cause, fix = f"{type(error).__name__}: {error}", "Mend it; --debug shows the traceback."
        raise ConfigError("PLUGIN_INVALID", cause, f"plugin {label}", fix) from error


def _import_file(file: Path) -> ModuleType:
    identity = hashlib.sha256(f"{file}\n".encode(errors="replace") + file.read_bytes()).hexdigest()
    name = f"squashage_plugin_{identity[:16]}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, file)
        if spec is None or spec.loader is None:
            raise ImportError("it is not a Python file")
        sys.modules[name] = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(sys.modules[name])
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load(plugin: Plugin, registry: Registry) -> None:
    with _failures(plugin.label):
        if plugin.function is not None:
            plugin.function(registry)
            return
        with _importing:
            module = (
                _import_file(plugin.file) if plugin.file else import_module(plugin.module or "")
            )
        register = getattr(module, plugin.attribute, None)
        register = getattr(register, "register", register)
        if not callable(register):
            fix = "Define register(registry) in it."
            raise ConfigError("PLUGIN_INVALID", "it has no function 'register'", fix=fix)
        register(registry)
        if module.__file__:
            registry.add_documents(Path(module.__file__).parent)
