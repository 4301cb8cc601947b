"""Rewrites the JSON Schemas of the config and of a refinement, which ship in `config/`."""

from pathlib import Path

import msgspec

from squashage.config.model import Config
from squashage.model.values import pretty
from squashage.refining.refinement import RefinementFile

FOLDER = Path(__file__).parent.parent / "src" / "squashage" / "config"
SHIPPED = {"squashage-config.json": Config, "refinement.schema.json": RefinementFile}


def generate(name: str) -> bytes:
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"https://squashage.dev/schemas/{name}",
    }
    return pretty(head | msgspec.json.schema(SHIPPED[name]))


if __name__ == "__main__":
    for shipped in SHIPPED:
        (FOLDER / shipped).write_bytes(generate(shipped))
