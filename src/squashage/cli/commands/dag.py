"""`squashage dag`."""

import click

from squashage.cli import options, terminal
from squashage.cli.failures import DONE
from squashage.cli.options import Plugins
from squashage.cli.runs import has_config, run_of
from squashage.dag import mermaid
from squashage.errors import ConfigError
from squashage.text.names import suggestion


@click.command()
@click.argument("name", default="run")
@options.config
@options.plugin
def dag(name: str, config: str | None, plugins: Plugins) -> int:
    """NAME is run, record, induce, record-induce, refine, refine-one or bootstrap."""
    run = run_of(config, "-", plugins)
    flows = {full.removeprefix("squashage:"): flow for full, flow in run.flows().items()}
    flow = flows.get(name.removeprefix("squashage:"))
    if flow is None:
        raise ConfigError("USAGE", f"there is no flow {name!r}", fix=suggestion(name, flows))
    terminal.write(mermaid.render(flow, marks_idle=bool(config) or has_config()).encode())
    return DONE
