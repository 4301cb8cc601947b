"""The programs that the suites time, and their inputs."""

import shutil
import subprocess
import sys
from pathlib import Path

from timing import Contender

HERE = Path(__file__).parent.absolute()
WORK = HERE / "scratch"
PEERS = {
    "pyoxigraph": "pyoxigraph==0.5.13",
    "maplib": "maplib==0.20.26",
    "morph-kgc": "morph-kgc==2.10.0",
}
SQUASHAGE = [Path(sys.executable).with_name("squashage")]


def made(name):
    if not (WORK / name).exists():
        subprocess.run([sys.executable, HERE / "inputs.py", name, WORK], check=True)
    return WORK / name


def peer(name, script):
    """Each peer has an environment of its own, so that their dependencies cannot clash."""
    home = WORK / f"env-{name}"
    if not (home / "ready").exists():
        subprocess.run([sys.executable, "-m", "venv", home], check=True)
        subprocess.run([home / "bin/pip", "install", "-q", PEERS[name]], check=True)
        (home / "ready").touch()
    return [home / "bin/python", HERE / "peers" / script]


def initialised(name):
    """A folder with the config and schemas that `init` writes for this input."""
    folder = WORK / f"init-{name}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    subprocess.run([*SQUASHAGE, "init", made(name), "-q"], cwd=folder, check=True)
    return folder


def build(name, folder, *arguments, out="out.nq", workers=2):
    return Contender(
        name, [*SQUASHAGE, "build", *arguments, "-q", "-o", out, "--workers", workers], folder, out
    )
