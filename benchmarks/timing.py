"""Timing whole processes in turn, so that a change in the machine's load hits all alike."""

import os
import statistics
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path


@dataclass
class Contender:
    name: str
    command: list
    folder: Path
    output: str = ""
    """The file whose lines are counted."""
    status: int = 0
    """The exit status that is right for its input."""
    times: list = field(default_factory=list)
    peak_mb: float = 0
    lines: int = 0
    output_bytes: int = 0
    bytes_written: int = 0
    """To that file and those beside it."""

    @property
    def seconds(self):
        return statistics.median(self.times)

    def run(self):
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, self.command)),
            cwd=self.folder,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL if self.status else None,
        )
        _, status, usage = os.wait4(process.pid, 0)
        self.times.append(time.perf_counter() - started)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode != self.status:
            sys.exit(f"{self.name} failed with status {process.returncode}")
        # This is the peak of the largest process in the tree: KiB on Linux, bytes on macOS.
        self.peak_mb = max(
            self.peak_mb, usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e6
        )
        self._clear_up()

    def _clear_up(self):
        if self.output and not self.lines:
            with (self.folder / self.output).open("rb") as file:
                self.lines = sum(
                    block.count(b"\n") for block in iter(lambda: file.read(1 << 20), b"")
                )
            self.output_bytes = (self.folder / self.output).stat().st_size
            self.bytes_written = sum(path.stat().st_size for path in self.folder.glob("out.*"))
        for path in self.folder.glob("out.*"):
            path.unlink()


def race(contenders, rounds):
    for _ in range(rounds):
        for contender in contenders:
            contender.run()


def table(title, contenders, baseline):
    yield from (
        f"### {title}",
        "",
        f"| Process | Median | Time ÷ {baseline.name} | Fastest round | Peak memory | Quads |",
        "|---|--:|--:|--:|--:|--:|",
    )
    for one in contenders:
        quads = f"{one.lines:,}" if one.output.endswith((".nq", ".nt")) else ""
        times = f"{one.seconds:.2f} s | {one.seconds / baseline.seconds:.2f}"
        yield f"| {one.name} | {times} | {min(one.times):.2f} s | {one.peak_mb:,.0f} MB | {quads} |"
    yield ""
