"""The command `init --update`, and what it says."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from squashage.cli.failures import DONE
from squashage.cli.options import Plugins
from squashage.cli.runs import resources_for
from squashage.cli.summaries import DOUBTS_SHOWN, row, rows
from squashage.cli.terminal import tell
from squashage.config.settings import Settings, find_config
from squashage.editing.update import Update, Updater
from squashage.errors import ConfigError
from squashage.nodes import registry
from squashage.output.staging import write_whole
from squashage.run import Run
from squashage.text.names import count

_SHOWN = 20


def update(
    config: str | None,
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    **for_a_new_config: Any,
) -> int:
    for name in filter(for_a_new_config.get, for_a_new_config):
        given = "a DUMP" if name == "sources" else f"--{name.replace('_', '-')}"
        cause = f"--update goes by the config and its own dump, and cannot take {given}"
        raise ConfigError("USAGE", cause, fix="Leave that out, or edit the config first.")
    file = Path(config) if config else find_config()
    with resources_for(workers, cluster, quiet) as resources:
        run = Run(Settings.load(file), resources, plugins=plugins, flow=registry.INDUCE)
        with run.prepared(writes_graph=False) as state:
            found = Updater(state, file.resolve()).update()
    for path, content in found.files.items():
        write_whole(path, content)
    if not quiet:
        tell(*_summary(found, file))
    return DONE


def _summary(found: Update, config: Path) -> Iterator[str]:
    if found.files:
        yield f"Added to {config} and its schemas:"
    else:
        yield f"{config}: no new class or link, so nothing was changed"
    by_topic = defaultdict(list)
    for topic, said in found.added:
        by_topic[topic].append(said)
    for topic, lines in by_topic.items():
        yield from rows(topic, lines, _SHOWN)
    if found.left_alone or found.new_fields:
        yield "Left alone:"
        yield from rows("doubt", found.left_alone, DOUBTS_SHOWN)
    if fields := found.new_fields:
        yield from row(
            "schemas",
            f"They lack {count(len(fields), 'field')}: {', '.join(fields[:4])}"
            f"{', ...' if fields[4:] else ''}. A build projects those anyway, and "
            "'squashage bootstrap' adds them.",
        )
    if found.files:
        yield "Read what was added, then run: squashage build"
