"""Fetches the viewer's drawing library."""

import base64
import hashlib
import json
import shutil
import subprocess
import tarfile
import tempfile
from pathlib import Path

PATIENCE_SECONDS = 90


class NotFetchedError(Exception):
    """npm is missing, or gave something else than the pinned library."""


def _is_pinned(script: Path, pin: dict[str, str]) -> bool:
    if not script.is_file():
        return False
    digest = base64.b64encode(hashlib.sha384(script.read_bytes()).digest()).decode()
    return pin["integrity"] == f"sha384-{digest}"


def _packed(pin: dict[str, str], folder: Path) -> Path:
    npm = shutil.which("npm")
    if npm is None:
        raise NotFetchedError("npm is not on the PATH")
    wanted = f"{pin['package']}@{pin['version']}"
    command = [npm, "pack", wanted, "--ignore-scripts", "--fetch-retries=0"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
    for archive in folder.glob("*.tgz"):
        if hashlib.sha256(archive.read_bytes()).hexdigest() == pin["archiveSha256"]:
            return archive
    raise NotFetchedError(f"what npm gave for {wanted} does not have the pinned checksum")


def fetch_library(viewer: Path) -> None:
    pin = json.loads((viewer / "library.json").read_text(encoding="utf-8"))
    vendor = viewer / "vendor"
    if _is_pinned(vendor / "cosmos.min.js", pin):
        return
    with tempfile.TemporaryDirectory() as folder, tarfile.open(_packed(pin, Path(folder))) as tar:
        vendor.mkdir(exist_ok=True)
        # The script comes last: its presence says that the folder is complete.
        for member, name in (("LICENCE", "LICENCE"), (pin["script"], "cosmos.min.js")):
            content = tar.extractfile(f"package/{member}")
            if content is None:
                raise NotFetchedError(f"the archive has no file {member}")
            (vendor / name).write_bytes(content.read())
