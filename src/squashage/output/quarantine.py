"""A file for each record that failed."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple, get_args

from squashage.classify.proposal import Classification, Proposal
from squashage.errors import RunError
from squashage.model.record import Bucket, Failure, Record
from squashage.model.values import encode, exact
from squashage.output.staging import Staging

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
    def __init__(self, staging: Staging, folder: str, stem: str, limit: int) -> None:
        self.causes = Causes(limit)
        self._staging = staging
        self._folder = folder
        self._stem = stem
        self._names: list[str] = []
        self._own = re.compile(re.escape(stem) + rf"-([0-9a-f]{{16}}\.json|{FINDINGS}\.(txt|ttl))")

    def add(self, failed: Quarantined) -> None:
        self.causes.add(failed)
        self.stage(failed.bucket, f"{failed.identifier}.json", failed.content)

    def stage(self, bucket: str, ending: str, content: bytes) -> str:
        """Returns where the file will be."""
        self._names.append(f"{bucket}/{self._stem}-{ending}")
        self._staged(len(self._names) - 1).write_bytes(content)
        return self._folder + self._names[-1]

    def _staged(self, number: int) -> Path:
        return self._staging.work / f"quarantined-{number}"

    def moves(self, bucket: str = "") -> Iterator[tuple[Path, str]]:
        for number, name in enumerate(self._names):
            if name.startswith(bucket):
                yield self._staged(number), self._folder + name

    def stale(self) -> Iterator[str]:
        """This graph's files from earlier runs."""
        current = set(self._names)
        for bucket in get_args(Bucket):
            for name in self._staging.listing(self._folder + bucket):
                if self._own.fullmatch(name) and f"{bucket}/{name}" not in current:
                    yield f"{self._folder}{bucket}/{name}"
