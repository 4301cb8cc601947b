"""Compiles the per-record path with Cython.

Installing does this. In a checkout, run it after an edit to one of the compiled modules:

    python build_hooks/compile_engine.py
"""

import ast
import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

from declarations import Declarations

ROOT = Path(__file__).absolute().parent.parent
SOURCE = ROOT / "src"
_SUFFIX = sysconfig.get_config_var("EXT_SUFFIX")


class NotCompiledError(Exception):
    """There is no C compiler, or it failed."""


def module_names() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return [f"squashage.{name}" for name in project["tool"]["squashage"]["compiled"]]


def _path(folder: Path, module: str, ending: str) -> Path:
    return folder / (module.replace(".", "/") + ending)


def _write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        (path.parent / "__init__.py").touch()
        path.write_text(text, encoding="utf-8")


def _prepare(work: Path) -> dict[str, Path]:
    """Lays each module out beside its declarations, and returns the files to compile."""
    texts = {name: _path(SOURCE, name, ".py").read_text("utf-8") for name in module_names()}
    declarations = Declarations({name: ast.parse(text) for name, text in texts.items()})
    _write_if_changed(work / "squashage" / "__init__.py", "")
    files = {}
    for name, text in texts.items():
        if _path(SOURCE, name, ".pyx").exists():
            files[name] = _path(work, name, ".pyx")
            for ending in (".pyx", ".pxd"):
                in_c = _path(SOURCE, name, ending).read_text("utf-8")
                _write_if_changed(_path(work, name, ending), in_c)
        else:
            files[name] = _path(work, name, ".py")
            _write_if_changed(files[name], declarations.source(name, text))
            _write_if_changed(_path(work, name, ".pxd"), declarations.of(name))
    return files


def _compile(work: Path, files: list[Path]) -> None:
    """In a process of its own, since setuptools works in the current folder and may exit."""
    command = [sys.executable, __file__, *[file.relative_to(work).as_posix() for file in files]]
    done = subprocess.run(command, cwd=work, capture_output=True, text=True, errors="replace")
    if done.returncode:
        raise NotCompiledError((done.stdout + done.stderr).strip()[-3000:])


def _flags(file: str) -> list[str]:
    # What Cython makes of Python spends its time in Python's own functions, so more optimising
    # there only slows the install.
    return [] if os.name == "nt" else ["-O3" if file.endswith(".pyx") else "-O1", "-g0", "-w"]


def _compile_here(files: list[str]) -> None:
    from Cython.Build import cythonize
    from setuptools import Extension, setup

    # The declarations give the types. Cython would read the annotations in a way of its own.
    directives = {"annotation_typing": False, "auto_pickle": False, "binding": False}
    extensions = [
        Extension(
            file.rpartition(".")[0].replace("/", "."), [file], extra_compile_args=_flags(file)
        )
        for file in files
    ]
    # An empty module shows at once whether there is a compiler, and Python's headers.
    Path("probe.c").write_text(
        "#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) {return 0;}\n"
    )
    jobs = min(os.cpu_count() or 1, len(files))
    command = ["-q", "build_ext", "-b", ".", "-t", "objects", "-j", str(jobs)]
    setup(ext_modules=[Extension("probe", ["probe.c"])], packages=[], script_args=command)
    in_c = cythonize(extensions, compiler_directives=directives, quiet=True, nthreads=jobs)
    setup(ext_modules=in_c, packages=[], script_args=command)


def compile_all(work: Path) -> dict[Path, str]:
    """Each compiled file, with its path in the package. `work` keeps what need not be redone."""
    files = _prepare(work)
    _compile(work, sorted(files.values(), key=lambda file: -file.stat().st_size))
    built = [_path(work, module, _SUFFIX) for module in files]
    return {path: path.relative_to(work).as_posix() for path in built}


def compile_in_place() -> None:
    # A compiled file hides its source, so none may outlive a failure.
    remove_in_place()
    for path, name in compile_all(ROOT / "build" / sys.implementation.cache_tag).items():
        shutil.copyfile(path, SOURCE / name)


def remove_in_place() -> None:
    for path in SOURCE.rglob(f"*{_SUFFIX}"):
        path.unlink()


if __name__ == "__main__":
    if sys.argv[1:]:
        _compile_here(sys.argv[1:])
    else:
        compile_in_place()
