"""The index pass over one batch: each record as far as `squash`, and then its rows."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from squashage.identity.content import content_digest, hashed_subject
from squashage.identity.index import NOT_HASHED, IndexPart, IndexRows, standing_of
from squashage.identity.subjects import Subjects
from squashage.model.record import Failure, Record
from squashage.model.sizes import Size
from squashage.nodes.record_state import Tools
from squashage.passes.gist import records_of, will_do
from squashage.passes.identify import digest_of, version_of
from squashage.passes.parents import reader_for
from squashage.passes.recall import Memory, Outcomes, recalled
from squashage.passes.record_flow import RecordFlow, Way
from squashage.passes.tasks import MOST_CLASSES, Task, brief, too_many_classes
from squashage.passes.worker import Worker
from squashage.plan.class_plan import ClassPlan
from squashage.sources.json_text.skimmer import Skimmer


class Indexed(NamedTuple):
    """What a worker hands back of one batch."""

    rows: IndexPart
    outcomes: Outcomes
    read: int
    classes: set[str]
    failed: list[tuple[Record, Failure]]
    """They let a hopeless run stop before the build pass."""
    filtered: int = 0
    digests: list[tuple[str, bytes]] = []
    repeats_keys: bool = False


class _NeedsWholeRecordsError(Exception):
    """The index wants more of a skimmed record than it has."""


def index_batch(worker: Worker, task: Task) -> Indexed:
    gist = task.settled.gist
    if gist is not None and will_do(gist, worker.plan):
        ways = recalled(gist.outcomes)
        indexed = _index(worker, task, records_of(gist, worker.plan, ways), ways, None)
        return indexed._replace(
            filtered=gist.filtered, digests=gist.file_digests, repeats_keys=gist.repeats_keys
        )
    try:
        return _read(worker, task, _keys_to_read(worker, task))
    except _NeedsWholeRecordsError:
        return _read(worker, task, None)


def _keys_to_read(worker: Worker, task: Task) -> set[str] | None:
    """Those that give the class, and that the classes known so far ask for. `None` for all."""
    clues, tools = worker.record_flow.clues, worker.new_tools()
    if clues is None or task.settled.rivals is not None or tools.refuses_mismatches():
        return None
    keys = {steps[0] for steps in clues if steps}
    for name in {*worker.plan.catalogue.classes, *worker.plan.classes}:
        # A batch is read again once it meets a class that may ask for any key.
        keys |= worker.plan.classes[name].indexed_keys() or set()
    return keys


def _read(worker: Worker, task: Task, keys: set[str] | None) -> Indexed:
    reader = reader_for(worker, task)
    reader.skimmer = None if keys is None else Skimmer(keys)
    reader.digests = [] if task.settled.rivals is None else None
    return _index(worker, task, reader.records(task.batch), [], keys)._replace(
        filtered=reader.filtered,
        digests=reader.digests or [],
        repeats_keys=len(reader.repeated_keys) > 0,
    )


def _index(
    worker: Worker, task: Task, records: Iterable[Record], ways: list[Any], keys: set[str] | None
) -> Indexed:
    """`ways` are the records' own, if the survey kept them. Skimmed records have only `keys`."""
    tools: Tools = worker.new_tools()
    flow: RecordFlow = worker.record_flow
    rows: IndexRows = IndexRows(task.batch.number, worker.job.settings.instances)
    memory: Memory = Memory()
    may_refuse: bool = tools.refuses_mismatches()
    fatal = task.batch.fatal
    has_fatal: bool = len(fatal) > 0
    # A plugin's nodes run in two passes and no more, so all its records are hashed in this one.
    hashes_all: bool = len(worker.job.plugins) > 0
    rivals: bytes | None = task.settled.rivals
    plans: dict[str, ClassPlan] = {}
    failed = []
    ordinal: Size = -1
    record: Record
    for ordinal, record in enumerate(records):
        is_wanted: bool = rivals is None or rivals[ordinal] == 1
        if not is_wanted and record.as_parent is None:
            continue
        is_fatal: bool = has_fatal and ordinal in fatal
        way: Way = ways[ordinal] if ways else flow.classify(record, tools, is_fatal)
        memory.keep(way)
        name, failure = way.name, way.failure
        of: ClassPlan | None = None if name is None else plans.get(name)
        if name is not None and of is None:
            of = plans[name] = worker.plan.classes[name]
            if len(plans) > MOST_CLASSES:
                raise too_many_classes(name)
            if keys is not None and not _are_enough(keys, of):
                raise _NeedsWholeRecordsError
        if of is not None and may_refuse:
            failure = tools.projector.check(record, of)
        if failure is not None:
            failed.append(brief(record, failure))
        elif of is not None:
            found: tuple[str, str] | None = of.subjects.identify(record)
            is_hashed: bool = found is None or (is_wanted and (hashes_all or rivals is not None))
            if is_hashed and keys is not None:
                raise _NeedsWholeRecordsError
            _add_rows(rows if is_wanted else None, ordinal, record, of, found, is_hashed)
    return Indexed(rows.finish(), memory.outcomes(), ordinal + 1, set(plans), failed)


def _are_enough(keys: set[str], of: ClassPlan) -> bool:
    asked = of.indexed_keys()
    return asked is not None and asked <= keys


def _add_rows(
    rows: IndexRows | None,
    ordinal: Size,
    record: Record,
    of: ClassPlan,
    found: tuple[str, str] | None,
    is_hashed: bool,
) -> None:
    """With no `rows`, it only works out what the records inside this one need to know."""
    subjects: Subjects = of.subjects
    digest: Any = digest_of(record, of.name) if is_hashed else NOT_HASHED
    if type(digest) is not bytes:
        return
    if record.as_parent is not None:
        record.as_parent.class_name = of.name
        record.as_parent.scope = subjects.scope_of(record, found, digest)
    if rows is None:
        return
    subject: str = hashed_subject(subjects.instances, digest) if found is None else found[1]
    standing: bytes = b"" if digest is NOT_HASHED else _standing(record, of, found)
    rows.add_record(ordinal, digest, subject, of.name, standing)
    keys: list[str] = of.link_keys.keys(record, None if found is None else found[0], subject)
    if keys:
        rows.add_keys(keys, of.link_keys.fields(record.data))


def _standing(record: Record, of: ClassPlan, found: tuple[str, str] | None) -> bytes:
    had_a_slash: bool = found is not None and of.subjects.drops_a_slash(found[0])
    version: str = "" if of.latest_by is None else version_of(record, of.latest_by)
    contents: str = ""
    if record.as_parent is not None:
        contents = content_digest("", record.as_parent.contents).hex()
    has_standing: bool = had_a_slash or version != "" or contents != ""
    return standing_of(had_a_slash, version, contents) if has_standing else b""
