"""What becomes of the records that have one subject."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal
from typing import NamedTuple

from squashage.config.model import SubjectIri
from squashage.identity.content import hashed_subject
from squashage.identity.verdicts import Verdict


class Rival(NamedTuple):
    """One of the records that have a subject."""

    batch: int
    ordinal: int
    digest: bytes
    class_name: bytes
    had_a_slash: bool
    """The ids `/a` and `a` are spelt alike in an IRI, and are two ids all the same."""
    version: str
    """Its value at `latestBy`."""
    contents: bytes
    """A hash of the records inside it, which its digest leaves out."""


class Policies(NamedTuple):
    """A class's own `onCollision` holds among its own records."""

    shared: SubjectIri
    by_class: Mapping[bytes, str]

    def on_collision(self, rivals: list[Rival]) -> str | None:
        first, *others = {rival.class_name for rival in rivals}
        return (None if others else self.by_class.get(first)) or self.shared.on_collision


def judge(
    subject: str, rivals: list[Rival], policies: Policies, instances: str
) -> Iterator[tuple[Rival, Verdict, int]]:
    """Each record that is not as if alone, with its verdict and its number among its equals."""
    distinct: dict[bytes, Rival] = {}
    for rival in rivals:
        distinct.setdefault(rival.digest, rival)
    verdicts: dict[Rival, Verdict] = {}
    if len(distinct) > 1:
        on_collision = policies.on_collision(rivals)
        by_policy = _latest(rivals, distinct) if on_collision == "latest" else None
        verdicts = dict(by_policy or _first(list(distinct.values()), on_collision))
    copies: Counter[bytes] = Counter()
    contents: dict[bytes, set[bytes]] = defaultdict(set)
    for rival in rivals:
        first, seen = distinct[rival.digest], contents[rival.digest]
        copies[rival.digest] += 1
        holds_others = rival.contents not in seen
        seen.add(rival.contents)
        if rival is first:
            continue
        if policies.shared.on_repeat == "keep" and subject == hashed_subject(
            instances, rival.digest
        ):
            yield rival, Verdict.REPEAT, copies[rival.digest]
        else:
            is_apart = verdicts.setdefault(first, Verdict.FIRST) is Verdict.SEPARATED
            verdict = Verdict.DUPLICATE_APART if is_apart else Verdict.DUPLICATE
            yield rival, verdict, len(seen) if holds_others else 1
    yield from ((rival, verdict, 1) for rival, verdict in verdicts.items())


def _first(different: list[Rival], on_collision: str | None) -> Iterator[tuple[Rival, Verdict]]:
    """The first keeps the subject."""
    first = different[0]
    namesakes = [rival for rival in different if rival.had_a_slash == first.had_a_slash]
    yield from ((r, Verdict.SEPARATED) for r in different if r.had_a_slash != first.had_a_slash)
    if on_collision != "merge":
        verdict = Verdict.REFUSED if on_collision == "quarantine" else Verdict.SEPARATED
        yield from ((rival, verdict) for rival in namesakes[1:])
    elif namesakes[1:]:
        is_one_class = len({rival.class_name for rival in namesakes}) == 1
        yield from ((r, Verdict.MERGED if is_one_class else Verdict.MIXED) for r in namesakes)


def _latest(rivals: list[Rival], distinct: dict[bytes, Rival]) -> Iterator[tuple[Rival, Verdict]]:
    """User 1 is no version of post 1, so each class has a winner of its own."""
    things: dict[tuple[bytes, bool], list[Rival]] = defaultdict(list)
    for rival in rivals:
        things[rival.class_name, rival.had_a_slash].append(rival)
    for number, versions in enumerate(things.values()):
        winner = max(reversed(versions), key=lambda rival: _age(rival.version)).digest
        for digest in dict.fromkeys(rival.digest for rival in versions):
            kept = Verdict.SEPARATED if number else Verdict.LATEST
            yield distinct[digest], kept if digest == winner else Verdict.SUPERSEDED


def _age(version: str) -> tuple[int, Decimal, str]:
    """Numbers go by their size, times by their instant, and other texts by code point."""
    with suppress(ArithmeticError):
        if (number := Decimal(version)).is_finite():
            return 1, number, ""
    with suppress(ValueError):
        moment = datetime.fromisoformat(version)
        # The text settles what is finer than microseconds.
        return 1, Decimal(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()), version
    return 0, Decimal(), version
