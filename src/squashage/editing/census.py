"""A pass that notes what the config makes of each table of each file."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

from squashage.classify.conflict import UNCLASSIFIED, UNKNOWN
from squashage.classify.patterns import PATH_NODE
from squashage.passes.tasks import Task
from squashage.passes.worker import Job, Worker
from squashage.passes.workspace import Workspace
from squashage.sources.reader import Reader

_MOST_NAMES = 1000


class FileTable(NamedTuple):
    """A file, and the `input.records` pointer that led to some of its records."""

    file: str
    origin: str


@dataclass(slots=True)
class Contents:
    """One table's records. Those that cannot be read add nothing."""

    classes: set[str] = field(default_factory=set)
    """Empty if no classifier proposed any."""
    keys: set[str] = field(default_factory=set)
    says_its_class: bool = False
    """Whether more than the file's path gave one."""

    def absorb(self, later: "Contents") -> None:
        self.classes |= later.classes
        self.keys |= later.keys if len(self.keys) < _MOST_NAMES else set()
        self.says_its_class |= later.says_its_class


@dataclass
class Counted:
    """What a worker hands back of one batch."""

    read: int = 0
    filtered: int = 0
    failed: list[Any] = field(default_factory=list)
    tables: dict[FileTable, Contents] = field(default_factory=dict)


def take_census(workspace: Workspace, job: Job) -> dict[FileTable, Contents]:
    tables: dict[FileTable, Contents] = {}
    for counted in workspace.sweep("classes", _count_batch, job):
        for table, contents in counted.tables.items():
            tables.setdefault(table, Contents()).absorb(contents)
    return tables


def _count_batch(worker: Worker, task: Task) -> Counted:
    counted, reader, tools = Counted(), Reader(worker.reading), worker.new_tools()
    for ordinal, record in enumerate(reader.records(task.batch)):
        counted.read += 1
        way = worker.record_flow.classify(record, tools, ordinal in task.batch.fatal)
        contents = counted.tables.setdefault(FileTable(record.file, record.origin), Contents())
        if record.failure is not None:
            continue
        contents.keys.update(record.data)
        won = way.classification
        if won is not None and won is not UNCLASSIFIED:
            contents.classes.add(won.type)
            contents.says_its_class |= won.engine != PATH_NODE
        elif way.failure is not None and way.failure.code != UNKNOWN.code:
            # A tie, or a plugin's refusal. One more classifier would not help.
            contents.says_its_class = True
    counted.filtered = reader.filtered
    return counted
