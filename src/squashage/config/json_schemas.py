"""The JSON Schemas that ship beside this file. `python -m` on this module rewrites them."""

from pathlib import Path

import msgspec

from squashage.config.model import Config
from squashage.config.refinement import Refinement
from squashage.model.values import pretty

SHIPPED = {"squashage-config.json": Config, "refinement.schema.json": Refinement}


def generate(name: str) -> bytes:
    head = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "$id": f"https://squashage.dev/schemas/{name}",
    }
    return pretty(head | msgspec.json.schema(SHIPPED[name]))


if __name__ == "__main__":
    for shipped in SHIPPED:
        Path(__file__).with_name(shipped).write_bytes(generate(shipped))
