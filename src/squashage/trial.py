"""A build that leaves no file behind, for what its report says."""

import os
import tempfile
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from msgspec import structs

from squashage.config.model import Quarantine
from squashage.config.output import Output, Provenance
from squashage.config.settings import Settings
from squashage.execution import Report
from squashage.flows.request import Request
from squashage.passes.workspace import Resources
from squashage.run import Run
from squashage.schemas.catalogue import Catalogue
from squashage.survey.guesses import Guesses


def trial_report(
    source: Settings | Request,
    resources: Resources,
    plugins: Iterable[Any] = (),
    catalogue: Catalogue | None = None,
    guesses: Guesses | None = None,
) -> Report:
    """`catalogue` and `guesses` take the place of the stored ones."""
    request = source if isinstance(source, Request) else None
    settings = Settings.load(source.config()) if isinstance(source, Request) else source
    config = settings.config
    with tempfile.TemporaryDirectory(prefix="squashage-") as folder:
        output = Output(
            os.path.join(folder, "trial.nq"),
            prefixes=config.output.prefixes,
            dry_run=True,
            provenance=Provenance(detail="none"),
        )
        quarantine = Quarantine(limit=config.quarantine.limit)
        config = structs.replace(config, output=output, quarantine=quarantine)
        settings = replace(settings, config=config)
        run = Run(settings, resources, plugins=plugins, request=request, catalogue=catalogue)
        run.guesses = guesses
        return run.execute().result()
