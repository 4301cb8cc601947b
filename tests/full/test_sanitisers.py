"""All of the engine's C, ours and Cython's, under the address and undefined-behaviour sanitisers."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import needs
from graphs import ROOT

SANITISERS = "-fsanitize=address,undefined -fno-sanitize-recover=all"


def output_of(*command, **environment):
    done = subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr[-5000:]
    return done.stdout.strip()


def test_generated_input_trips_no_sanitiser_and_gives_the_uncompiled_bytes():
    compiler = needs.program("gcc")
    runtime = output_of(compiler, "-print-file-name=libasan.so")
    if not os.path.exists(runtime):
        needs.lacking("gcc has no address sanitiser")
    for name in ("src", "build_hooks"):
        shutil.copytree(ROOT / name, name, ignore=shutil.ignore_patterns("__pycache__", "*.so"))
    shutil.copy(ROOT / "pyproject.toml", ".")
    exercise = (sys.executable, Path(__file__).with_name("exercise_engine.py"))
    path = {"PYTHONPATH": os.pathsep.join(map(str, [Path("src").absolute(), ROOT / "tests"]))}

    plain = json.loads(output_of(*exercise, **path))
    flags = {"CC": compiler, "CFLAGS": f"{SANITISERS} -fwrapv", "LDFLAGS": SANITISERS}
    output_of(sys.executable, "build_hooks/compile_engine.py", **flags)
    (buffer,) = Path("src/squashage/rdf").glob("buffer.*.so")
    assert b"__asan_report" in buffer.read_bytes()
    # Python's own allocator would hide an overrun, and Python leaks at its exit.
    watched = {"LD_PRELOAD": runtime, "PYTHONMALLOC": "malloc", "ASAN_OPTIONS": "detect_leaks=0"}
    compiled = json.loads(output_of(*exercise, **path, **watched))

    assert (plain.pop("is_compiled"), compiled.pop("is_compiled")) == (False, True)
    assert compiled == plain
