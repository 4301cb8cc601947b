"""A cluster's workers outlive a run, so they must forget users' code before the next."""

import importlib
import site
import sys
import sysconfig
from functools import cache
from types import ModuleType


@cache
def _before_the_first_run() -> frozenset[str]:
    return frozenset(sys.modules)


def forget_users_modules() -> None:
    """Plugins and their helpers are imported anew. Installed packages stay, as many must."""
    own = _before_the_first_run()
    installed = (sysconfig.get_path("stdlib"), site.getusersitepackages(), *site.getsitepackages())
    for name, module in list(sys.modules.items()):
        if name in own or name.partition(".")[0] == "squashage":
            continue
        source = _source_of(module)
        if source and not source.startswith(installed):
            del sys.modules[name]
    importlib.invalidate_caches()


def _source_of(module: ModuleType) -> str:
    """Its Python file, or its folder if it is a package without one."""
    spec = getattr(module, "__spec__", None)
    if spec is None:
        return ""
    if spec.origin is None:
        return str(next(iter(getattr(spec.submodule_search_locations, "_path", ())), ""))
    return str(spec.origin) if spec.origin.endswith(".py") else ""
