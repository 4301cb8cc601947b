"""A file for each record that failed."""

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from squashage.classify.proposal import Classification, Proposal
from squashage.errors import OutputError, RunError
from squashage.model.record import Bucket, Failure, Record
from squashage.model.trees import exact
from squashage.model.values import encode
from squashage.output.staging import Move, Staging
from squashage.sources.own_files import quarantined_by
from squashage.storage.locations import names_in

FORMAT_VERSION = 1
FINDINGS = "validation.report"


class Quarantined(NamedTuple):
    bucket: str
    code: str
    message: str
    """With the record's place."""
    identifier: str = ""
    content: bytes = b""

    @classmethod
    def summary(cls, record: Record, failure: Failure) -> "Quarantined":
        return cls(failure.bucket, failure.code, f"{record.place}: {failure.message}")


def identifier_of(record: Record) -> str:
    """It ends the name of the record's file in quarantine."""
    return hashlib.sha256(f"{record.file}#{record.number}".encode()).hexdigest()[:16]


def quarantined(
    record: Record,
    failure: Failure,
    proposals: Sequence[Proposal],
    classification: Classification | None,
    run: tuple[str, str],
) -> Quarantined:
    """`run` is the run's name and start."""
    identifier = identifier_of(record)
    source = {"path": record.file, "line": record.line, "index": record.number}
    members: dict[str, Any] = {
        "formatVersion": FORMAT_VERSION,
        "id": identifier,
        "target": run[0],
        "bucket": failure.bucket,
        "source": source | ({"bytes": failure.span} if failure.span else {}),
        "error": {"code": failure.code, "message": failure.message},
        **({"input": record.data} if failure.text is None else {"text": failure.text}),
        "proposals": list(map(_proposal, proposals)),
        "classification": classification and classification._asdict(),
        "timestamp": run[1],
    }
    # Not the pretty printer: a record may hold NaN, and is kept as Python would read it back.
    lines = [b'  "%b": %b' % (key.encode(), _encoded(value)) for key, value in members.items()]
    content = b"{\n%b\n}\n" % b",\n".join(lines)
    return Quarantined.summary(record, failure)._replace(identifier=identifier, content=content)


def _encoded(value: Any) -> bytes:
    try:
        return encode(exact(value))
    except (TypeError, ValueError, RecursionError):
        # Only a plugin that changed the record can bring this about.
        return encode(ascii(value))


def _proposal(proposal: Proposal) -> dict[str, Any]:
    return {
        "source": proposal.source,
        "className": proposal.class_name,
        "priority": proposal.priority,
        "confidence": proposal.confidence,
        "reasons": proposal.reasons,
    }


class Causes:
    """Failures by their code, with the first of each. Too many stop the run."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self.counts: Counter[str] = Counter()
        self.first: dict[str, Quarantined] = {}

    def add(self, failed: Quarantined) -> None:
        self.counts[failed.code] += 1
        self.first.setdefault(failed.code, failed._replace(content=b""))
        if self.counts.total() > self._limit:
            cause = f"more than {self._limit:,} records failed. {self.commonest()}"
            raise RunError(
                "QUARANTINE_LIMIT", cause, fix="To go on regardless, raise quarantine.limit."
            )

    def commonest(self) -> str:
        code, count = self.counts.most_common(1)[0]
        return f"The commonest cause is {code} ({count:,}), first at {self.first[code].message}"


class Quarantine:
    """One graph's files in the quarantine folder, which other graphs may share."""

    def __init__(
        self, staging: Staging, folder: str, stems: Sequence[str], runs: Collection[str], limit: int
    ) -> None:
        """It writes under the first stem. Its earlier files have any, and name one of `runs`."""
        self.causes = Causes(limit)
        self.stem = stems[0]
        self._staging = staging
        self._folder = folder
        self._runs = runs
        self._names: dict[str, None] = {}
        either = "|".join(map(re.escape, stems))
        self._own = re.compile(rf"({either})-([0-9a-f]{{16}}\.json|{FINDINGS}\.(txt|ttl))")

    def add(self, failed: Quarantined) -> None:
        self.causes.add(failed)
        identifier = failed.identifier
        # An archive may hold two files of one name.
        while f"{failed.bucket}/{self.stem}-{identifier}.json" in self._names:
            identifier = hashlib.sha256(identifier.encode()).hexdigest()[:16]
        self.stage(failed.bucket, f"{identifier}.json", failed.content)

    def stage(self, bucket: str, ending: str, content: bytes) -> str:
        """Returns where the file will be."""
        name = f"{bucket}/{self.stem}-{ending}"
        self._staged(len(self._names)).write_bytes(content)
        self._names[name] = None
        return self._folder + name

    def _staged(self, number: int) -> Path:
        return self._staging.work / f"quarantined-{number}"

    def moves(self, like: str, bucket: str = "") -> Iterator[Move]:
        """A failed record is no more public than its graph, which is `like`."""
        for number, name in enumerate(self._names):
            if name.startswith(bucket):
                yield Move(self._staged(number), self._folder + name, like)

    def stale(self) -> Iterator[str]:
        """This graph's files from earlier runs. Refuses to go on if it would overwrite another."""
        for bucket in get_args(Bucket):
            for name in filter(self._own.fullmatch, names_in(self._folder + bucket, OutputError)):
                path = f"{self._folder}{bucket}/{name}"
                is_ours = FINDINGS in name or quarantined_by(path) in self._runs
                if f"{bucket}/{name}" not in self._names:
                    yield from [path] * is_ours
                elif not is_ours:
                    cause = "another run, or somebody else, wrote this file, and it would be lost"
                    fix = "Move it, or set quarantine.dir."
                    raise OutputError("OUTPUT_NOT_OURS", cause, path, fix)
