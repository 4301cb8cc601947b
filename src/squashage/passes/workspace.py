"""What the passes of one execution share: the dump, its batches, the workers and a work folder."""

import logging
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from itertools import repeat
from pathlib import Path
from typing import Any, Protocol, TypeVar

import msgspec
from msgspec.structs import replace

from squashage.config.settings import Settings
from squashage.errors import ConfigError, RunError, require_extra
from squashage.model.record import Record
from squashage.model.values import encode
from squashage.output.quarantine import Causes, Quarantined
from squashage.output.staging import Staging
from squashage.passes.gist import Gists
from squashage.passes.record_flow import RecordStopError
from squashage.passes.tasks import Settled, Task
from squashage.passes.worker import Job, Worker
from squashage.schemas.catalogue import listed_files
from squashage.sources import batches
from squashage.sources.batches import BATCH_BYTES, Batch, Dump
from squashage.sources.own_files import OwnFiles
from squashage.sources.shaping.tables import Reading
from squashage.storage.addresses import is_url
from squashage.workers.copies import Copies
from squashage.workers.pool import Pool, may_have_children
from squashage.workers.scatter import Scatter, Workers, cores

logger = logging.getLogger(__name__)

Progress = Callable[[str, int, int], None]
"""Takes the pass's name, and the bytes done and in all."""

# Below this, starting workers takes longer than the work.
_WORTH_WORKERS = 3 * BATCH_BYTES // 2


class _Counted(Protocol):
    @property
    def read(self) -> int: ...

    @property
    def filtered(self) -> int: ...

    @property
    def failed(self) -> list[Any]: ...


Result = TypeVar("Result", bound=_Counted)


class Resources(msgspec.Struct):
    """What a caller chooses that does not change the result."""

    workers: int | None = None
    cluster: str | None = None
    progress: Progress | None = None
    records: Iterable[Any] | None = None
    """In place of the config's input."""
    owns_process: bool = False
    """No other code runs in this process, so forking it is safe."""


class Workspace:
    """Opens the dump and starts the workers when they are first needed."""

    def __init__(self, stack: ExitStack, staging: Staging, resources: Resources) -> None:
        self.staging = staging
        self._stack = stack
        self._resources = resources
        self._dump: Dump | None = None
        self._batches: dict[bytes, list[Batch]] = {}
        self.scatter = Scatter(staging.work, None)
        self.is_on_one_machine = not resources.cluster
        self._visible: dict[str, bool] = {}
        self.gists: Gists | None = None
        """From a survey that read and classified the dump as the run will."""

    def dump(self, settings: Settings, *, has_plugins: bool = False) -> Dump:
        if self._dump is None:
            if self._resources.cluster:
                self._use(_cluster(self._resources.cluster, self.staging.work))
            own = OwnFiles(_named_files(settings))
            records = self._resources.records
            self._dump = batches.gather(settings.config.input, own, self.staging.work, records)
            count = min(self._resources.workers or settings.config.concurrency or cores(), cores())
            is_worth_it = has_plugins or self._dump.size > _WORTH_WORKERS
            if self.scatter.workers is None and count > 1 and is_worth_it:
                self._start_pool(count, may_fork=self._resources.owns_process and not has_plugins)
        return self._dump

    def _start_pool(self, count: int, *, may_fork: bool) -> None:
        if may_have_children():
            preload = "squashage.passes.build_pass"
            self._use(Pool(count, self.staging.work, preload, may_fork=may_fork))

    def _use(self, workers: Workers) -> None:
        self._stack.callback(workers.close)
        self.scatter.workers = workers

    def batches(self, settings: Settings) -> list[Batch]:
        tables = encode(settings.config.input.records)
        if tables not in self._batches:
            reading = Reading(settings.config.input)
            self._batches[tables] = batches.cut(self.dump(settings).files, reading)
            logger.info("cut the input into %d batches", len(self._batches[tables]))
        return self._batches[tables]

    def copies(self) -> Copies:
        workers = self.scatter.workers
        return Copies(workers if isinstance(workers, Pool) else None)

    def parts_folder(self) -> str | None:
        """Where the workers can write, and this process read."""
        workers, staging = self.scatter.workers, self.staging
        if workers is None:
            return f"{staging.work}/"
        if self._resources.cluster and is_url(staging.destination):
            return staging.remote_work
        marker = staging.work / "marker"
        marker.touch()
        return f"{staging.work}/" if workers.can_see(str(marker)) else None

    def _sendable(self, batch: Batch) -> Batch:
        workers = self.scatter.workers
        if workers is None:
            return batch
        for file in batch.files:
            if file.folder not in self._visible:
                self._visible[file.folder] = workers.can_see(file.location)
            if not self._visible[file.folder]:
                return batches.with_content(batch)
        return batch

    def _task(self, batch: Batch, settled: Settled) -> Task:
        gist = self.gists.of(batch.number) if self.gists else None
        return Task(self._sendable(batch), settled._replace(gist=gist))

    def look_again(
        self, function: Callable[[Worker, Task], Result], job: Job, settled: Mapping[int, Settled]
    ) -> Iterator[Result]:
        """At some batches, by their numbers, which a sweep has been through."""
        every = self.batches(job.settings)
        tasks = (self._task(every[n], settled[n]) for n in sorted(settled))
        return self.scatter.map(function, job, tasks, partial(_without_its_killer, every))

    def sweep(
        self,
        name: str,
        function: Callable[[Worker, Task], Result],
        job: Job,
        causes: Causes | None = None,
        settled: Iterable[Settled] = (),
    ) -> Iterator[Result]:
        """One pass over the dump. It learns how many records come before each piece of a file."""
        every = self.batches(job.settings)
        total, done, before = sum(batch.size for batch in every), 0, 0
        mend = partial(_without_its_killer, every)
        tasks = map(self._task, every, settled or repeat(Settled()))
        results = self.scatter.map(function, job, tasks, mend)
        for number, batch in enumerate(every):
            goes_on = number and batch.piece and every[number - 1].files[-1] is batch.files[0]
            before = before if goes_on else 0
            uncounted = before - batch.records_before
            try:
                result = next(results)
            except RecordStopError as stop:
                error, file, record_number, line = stop.args
                raise error.at(
                    Record(file, record_number + uncounted, line, "", None).place
                ) from None
            if causes is not None:
                for record, failure in result.failed:
                    record.number += uncounted
                    causes.add(Quarantined.summary(record, failure))
            batch.records_before, before = before, before + result.read + result.filtered
            done += batch.size
            if self._resources.progress:
                self._resources.progress(name, done, total)
            yield result


def _without_its_killer(every: list[Batch], task: Task, kills: Callable[[Task], bool]) -> Task:
    if task.settled.gist is not None:
        # The search needs the records themselves.
        return Task(task.batch, task.settled._replace(gist=None))
    known = every[task.batch.number]
    known.fatal |= {_find_killer(task.batch, lambda part: kills(Task(part, task.settled)))}
    return Task(replace(task.batch, fatal=known.fatal), task.settled)


def _find_killer(batch: Batch, kills: Callable[[Batch], bool]) -> int:
    """The first record that kills its worker, by halving how many are read."""
    survives, dies = 0, batch.size + 1
    while dies - survives > 1:
        # Most batches hold far fewer records than bytes, so the search starts from below.
        middle = min((survives + dies) // 2, 4 * survives + 4)
        if kills(replace(batch, limit=middle)):
            dies = middle
        else:
            survives = middle
    if survives in batch.fatal or survives == batch.size:
        cause = "a worker dies each time it reads this, perhaps for want of memory"
        fix = "Use fewer workers, or split very large records."
        raise RunError("WORKER_KILLED", cause, batch.files[0].name, fix)
    return survives


def _cluster(address: str, folder: Path) -> Workers:
    require_extra("cluster", "distributed", "a cluster")
    from squashage.workers.cluster import Cluster

    return Cluster(address, folder)


def _named_files(settings: Settings) -> Iterator[Path]:
    """The JSON files that the config names, which may lie inside the dump."""
    config = settings.config
    if settings.file:
        yield settings.file
    if settings.file or config.ontology.schemas:
        # Before the first `refine`, the config may list schemas that are not there yet.
        with suppress(ConfigError):
            yield from listed_files(settings)
    yield from (settings.path(rule.schema_path) for rule in config.classification.schemas)
    if fingerprints := config.classification.property_fingerprint:
        yield settings.path(fingerprints.fingerprints_from)
    if isinstance(config.output.jsonld_context, str):
        yield settings.path(config.output.jsonld_context)
