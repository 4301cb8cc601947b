"""`squashage bootstrap`."""

from typing import Any

import click

from squashage.cli import options
from squashage.cli.runs import run_schema_flow
from squashage.nodes import registry


@click.command()
@options.config
@options.schemas_out
@options.resources
@click.option("--skip-induce", is_flag=True, help="Keep the drafts that are there.")
def bootstrap(**given: Any) -> int:
    return run_schema_flow(registry.BOOTSTRAP, **given)
