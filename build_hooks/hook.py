"""What happens when the package is built, editable installs included. Neither part may fail it."""

import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Hatch loads this file by its path, so its neighbours cannot be imported without this.
sys.path.insert(0, os.path.dirname(__file__))

import compile_engine
from viewer_library import NotFetchedError, fetch_library


class Hook(BuildHookInterface):
    """Fetches the viewer's drawing library, and compiles the engine."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._work = tempfile.TemporaryDirectory()
        # The one waits for the network, and the other for the processor.
        with ThreadPoolExecutor(1) as beside:
            fetching = beside.submit(self._fetch)
            self._compile(version, build_data)
            fetching.result()

    def _fetch(self) -> None:
        try:
            fetch_library(Path(self.root, "src", "squashage", "viewer"))
        except (NotFetchedError, OSError, subprocess.SubprocessError) as error:
            self.app.display_warning(
                f"cosmos.gl was not fetched ({error}). "
                "Pages from 'squashage viz' will load it from a CDN."
            )

    def _compile(self, version: str, build_data: dict[str, Any]) -> None:
        try:
            if version == "editable":
                compile_engine.compile_in_place()
            else:
                built = compile_engine.compile_all(Path(self._work.name))
                build_data["force_include"] |= {str(path): name for path, name in built.items()}
                build_data.update(pure_python=False, infer_tag=True)
        except compile_engine.NotCompiledError as error:
            self.app.display_warning(f"The engine was not compiled, and will be slower: {error}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._work.cleanup()
