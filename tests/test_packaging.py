"""Installed as a stranger would install it: in a new environment, outside the checkout."""

import shutil
import subprocess
import sys
from pathlib import Path

import needs
import pytest
from graphs import CATALOGUE, ROOT


def call(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


@pytest.mark.parametrize("way", ["wheel", "git"])
def test_build_and_viz_work_once_installed(way):
    git = needs.program("git")
    # The working tree is committed to a repository of its own, so uncommitted changes count.
    ignored = shutil.ignore_patterns("__pycache__", "vendor")
    shutil.copytree(ROOT / "src", "source/src", ignore=ignored)
    for name in ("pyproject.toml", "hatch_build.py", "README.md", ".gitignore"):
        shutil.copy(ROOT / name, "source")
    if way == "wheel":
        call(sys.executable, "-m", "build", "--outdir", "dist", "source")
        (target,) = Path("dist").glob("*.whl")
    else:
        identity = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
        for arguments in (["init"], ["add", "."], [*identity, "commit", "-m", "Add all"]):
            call(git, *arguments, cwd="source")
        target = f"git+{Path('source').absolute().as_uri()}"
    call(sys.executable, "-m", "venv", "env")
    scripts = Path("env", "Scripts" if sys.platform == "win32" else "bin").absolute()
    call(scripts / "pip", "install", "-c", ROOT / "constraints.txt", target)
    shutil.rmtree("source", ignore_errors=True)

    assert "38 records in 6 classes" in call(scripts / "squashage", "build", CATALOGUE).stderr
    call(scripts / "squashage-dag", "viz", "--in", "catalogue.nq")
    assert Path("catalogue.html").stat().st_size > 10_000
    without_the_extra = subprocess.run(
        [scripts / "squashage", "validate", "catalogue.nq"], capture_output=True, text=True
    )
    assert (without_the_extra.returncode, "extra 'shacl'" in without_the_extra.stderr) == (2, True)
