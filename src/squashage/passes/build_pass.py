"""The build pass over one batch: each record through its whole flow, into parts and counts."""

import os
from collections import Counter
from contextlib import closing

import msgspec

from squashage.errors import OutputError
from squashage.model.tally import Note, Tally
from squashage.nodes.record_state import Tools
from squashage.output.parts import BatchParts
from squashage.output.quarantine import Quarantined
from squashage.output.report import Counts
from squashage.output.staging import output_errors
from squashage.passes.builder import Builder
from squashage.passes.events import RecordStory
from squashage.passes.parents import reader_for
from squashage.passes.recall import recalled
from squashage.passes.tasks import Task
from squashage.passes.worker import Worker
from squashage.sources.reader import Reader
from squashage.sources.shaping.envelopes import Leftover
from squashage.sources.shaping.leftovers import Leftovers
from squashage.storage.locations import store_errors


class Built(msgspec.Struct):
    """What a worker hands back of one batch."""

    counts: Counts
    parts: BatchParts
    failed: list[Quarantined]
    stories: list[RecordStory]
    envelopes: dict[str, list[Leftover]]
    """By file, what is kept of its envelope."""

    @property
    def read(self) -> int:
        return self.counts.read

    @property
    def filtered(self) -> int:
        return self.counts.filtered


def build_batch(worker: Worker, task: Task) -> Built:
    tools, reader, job = worker.new_tools(), reader_for(worker, task), worker.job
    # A worker that is taken for dead may still be writing, so each try has a name of its own.
    stem = job.parts_folder and f"{job.parts_folder}part-{task.batch.number}-{os.urandom(4).hex()}"
    # What was kept of a record's way lacks its steps and its reasons.
    needs_more = worker.record_flow.is_watched or job.settings.config.output.provenance.enabled
    ways = recalled(None if needs_more else task.settled.outcomes)
    with (
        output_errors(job.layout.folder),
        store_errors(job.parts_folder or "", OutputError),
        closing(worker.parts),
    ):
        worker.parts.start(stem, task.settled.spare_part)
        builder = Builder(worker, tools)
        builder.take_all(reader.records(task.batch), task, ways)
        parts = worker.parts.finish()
    counts = _counts(builder, tools, reader)
    return Built(counts, parts, builder.failed, builder.stories, reader.leftovers.kept)


def _counts(builder: Builder, tools: Tools, reader: Reader) -> Counts:
    counts = Counts(
        read=builder.read,
        filtered=reader.filtered + builder.left_out,
        duplicates=builder.duplicates,
        superseded=builder.superseded,
        duplicate_quads=tools.projector.notebook.repeats,
        pointers_fit=reader.pointers_fit,
        input_keys_used=reader.reshaper.used,
        with_next_page=reader.leftovers.with_next_page,
    )
    for name, origin, file, records in builder.projected():
        counts.classes[name] += records
        counts.inventory.add_file(name, origin, file)
    counts.inventory.add_fields(tools.projector.notebook.holders)
    tools.projector.notebook.add_to(counts.tally)
    note_left_out(reader.leftovers, counts.tally)
    for key, count in Counter(reader.repeated_keys).items():
        counts.tally.add(Note("JSON_KEY_REPEATED", path=key), count, key)
    for place, count in reader.reshaper.not_added.items():
        counts.tally.add(Note("FIELD_NOT_ADDED", path=place), count, place)
    return counts


def note_left_out(leftovers: Leftovers, tally: Tally) -> None:
    for path, count in leftovers.left_out.items():
        tally.add(Note("ENVELOPE_KEYS_LEFT_OUT", path=path), count, leftovers.example)
    for name, count in Counter(leftovers.credentials).items():
        tally.add(Note("ENVELOPE_SECRETS_LEFT_OUT", path=name), count, name)
