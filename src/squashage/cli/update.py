"""The command `init --update`, and what it says."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from squashage.cli.descriptions import first_doubts
from squashage.cli.failures import DONE, DONE_WITH_FINDINGS
from squashage.cli.options import Plugins
from squashage.cli.runs import resources_for
from squashage.cli.summaries import row, rows
from squashage.cli.terminal import tell
from squashage.config.settings import find_config
from squashage.editing.additions import Additions
from squashage.editing.update import add_what_is_new
from squashage.editing.workbench import workbench
from squashage.errors import ConfigError
from squashage.text.names import count

_SHOWN = 20
_NEXT = "Read what was added, then run: squashage build"


def update(
    config: str | None,
    workers: int | None,
    cluster: str | None,
    plugins: Plugins,
    quiet: bool,
    check: bool,
    **for_a_new_config: Any,
) -> int:
    for name in filter(for_a_new_config.get, for_a_new_config):
        given = "a DUMP" if name == "sources" else f"--{name.replace('_', '-')}"
        cause = f"--update goes by the config and its own dump, and cannot take {given}"
        raise ConfigError("USAGE", cause, fix="Leave that out, or edit the config first.")
    file = Path(config) if config else find_config()
    with resources_for(workers, cluster, quiet) as resources:
        with workbench(file, resources, plugins) as bench:
            project = bench.project
            known = [doubt.command for doubt in project.guesses.doubts]
            found = add_what_is_new(bench)
    has_more = bool(project.changes())
    doubts = [one for one in project.guesses.doubts if one.command not in known]
    if not check:
        project.save()
    if not has_more:
        lead = f"{file}: no new class or link, so nothing was changed"
    else:
        lead = f"{'An update would add' if check else 'Added'} to {file} and its schemas:"
    if not quiet or (check and has_more):
        tell(lead, *_summary(found), *first_doubts({"doubts": msgspec.to_builtins(doubts)}))
        if has_more:
            tell("To add it: squashage init --update" if check else _NEXT)
    return DONE_WITH_FINDINGS if check and has_more else DONE


def _summary(found: Additions) -> Iterator[str]:
    by_topic = defaultdict(list)
    for topic, said in found.added:
        by_topic[topic].append(said)
    for topic, lines in by_topic.items():
        yield from rows(topic, lines, _SHOWN)
    if found.left_alone or found.new_fields:
        yield "Left alone:"
        yield from rows("doubt", found.left_alone, 5)
    if fields := found.new_fields:
        yield from row(
            "schemas",
            f"They lack {count(len(fields), 'field')}: {', '.join(fields[:4])}"
            f"{', ...' if fields[4:] else ''}. A build projects those anyway, and "
            "'squashage bootstrap' adds them.",
        )
