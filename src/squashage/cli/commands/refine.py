"""`squashage refine`."""

from typing import Any

import click

from squashage.cli import options
from squashage.cli.runs import run_schema_flow
from squashage.nodes import registry


@click.command()
@options.config
@options.schemas_out
@options.plugin
@options.quiet
def refine(**given: Any) -> int:
    return run_schema_flow(registry.REFINE, **given)
