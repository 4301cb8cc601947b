"""Installed as a stranger would install it: in a new environment, outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import needs
import pytest
from graphs import CATALOGUE, ROOT, run


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("has_compiler", [True, False], ids=["compiled", "no compiler"])
@pytest.mark.parametrize("way", ["wheel", "git"])
def test_build_and_viz_work_once_installed(way, has_compiler, monkeypatch):
    git = needs.program("git")
    monkeypatch.setenv("CC", needs.program("gcc", "cc") if has_compiler else "no-such-compiler")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    # The working tree is committed to a repository of its own, so uncommitted changes count.
    ignored = shutil.ignore_patterns("__pycache__", "vendor", "*.so")
    for name in ("src", "build_hooks"):
        shutil.copytree(ROOT / name, f"source/{name}", ignore=ignored)
    for name in ("pyproject.toml", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    if way == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", "source")
        (target,) = Path("dist").glob("*.whl")
        assert target.name.endswith("-none-any.whl") != has_compiler
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Add all"]):
            call(git, *arguments, cwd="source")
        target = f"git+{Path('source').absolute().as_uri()}"
    call(sys.executable, "-m", "venv", "env")
    scripts = Path("env", "Scripts" if os.name == "nt" else "bin").absolute()
    call(scripts / "pip", "install", "-c", ROOT / "constraints.txt", target)
    shutil.rmtree("source", ignore_errors=True)

    engine = "engine: compiled" if has_compiler else "engine: not compiled"
    assert engine in call(scripts / "squashage", "--version").stdout
    assert "38 records in 6 classes" in call(scripts / "squashage", "build", CATALOGUE).stderr
    for name in ("g.nq", "g.nt", "g.ttl", "g.trig", "g.jsonld"):
        call(scripts / "squashage", "build", CATALOGUE, "-o", f"installed/{name}")
        run("build", CATALOGUE, "-o", f"checkout/{name}")
        assert Path("installed", name).read_bytes() == Path("checkout", name).read_bytes()
    call(scripts / "squashage-dag", "viz", "--in", "catalogue.nq")
    assert Path("catalogue.html").stat().st_size > 10_000
    without_the_extra = subprocess.run(
        [scripts / "squashage", "validate", "catalogue.nq"], capture_output=True, text=True
    )
    assert (without_the_extra.returncode, "extra 'shacl'" in without_the_extra.stderr) == (2, True)
