"""Every command of docs/loading.md, in a shell, against a real Oxigraph server."""

import os
import shlex
import shutil
import subprocess
from contextlib import ExitStack

import needs
import servers
from graphs import COMMAND, ROOT
from pages import BLOCK, text_of

ADDRESS = "127.0.0.1:7878"


def shell(line):
    script = f'squashage() {{ {shlex.join(COMMAND)} "$@"; }}; {line}'
    done = subprocess.run(
        ["bash", "-c", script], capture_output=True, text=True, env=os.environ | {"no_proxy": "*"}
    )
    assert done.returncode == int(line.startswith("squashage diff")), (line, done.stderr)
    assert "warning" not in done.stderr
    return done.stdout


def test_every_command_runs_and_prints_what_is_shown():
    for program in ("oxigraph", "curl"):
        needs.program(program)
    shutil.copytree(ROOT / "examples", "examples")
    page = text_of("loading.md")
    served, shown = "", ""
    with ExitStack() as server:
        for _, language, body in BLOCK.findall(page):
            if language == "python":
                exec(compile(body, "loading.md", "exec"), {})
            elif language == "console":
                assert body.strip() == shown.strip()
            else:
                for line in body.splitlines():
                    if line.startswith("oxigraph serve"):
                        server.close()
                        arguments = shlex.split(line.removesuffix(f" --bind {ADDRESS}"))[1:]
                        served = server.enter_context(servers.oxigraph(*arguments))
                    else:
                        assert served or ADDRESS not in line
                        shown = shell(line.replace(f"http://{ADDRESS}", served))
