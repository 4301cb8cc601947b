"""A run in progress: iterate it for events, or ask for its result; with or without asyncio."""

from collections.abc import AsyncIterator, Callable, Generator, Iterator
from itertools import islice
from typing import Any, Self

from squashage.dag.observer import NodeEvent
from squashage.errors import RunError
from squashage.passes.events import RecordEvent

Event = NodeEvent | RecordEvent
Report = dict[str, Any]
_EVENTS_AT_A_TIME = 256


class Execution:
    """Nothing happens until it is iterated, awaited or asked for its result, and it runs once."""

    def __init__(self, start: Callable[[bool], Generator[Event, None, Report]]) -> None:
        self._start = start
        self._steps: Generator[Event, None, Report] | None = None
        self._result: Report | None = None
        self._error: BaseException | None = None
        self._is_cancelled = False

    def _events(self, *, tells_records: bool) -> Iterator[Event]:
        self._steps = self._steps or self._start(tells_records)
        while self._result is None:
            if self._error is not None:
                raise self._error
            try:
                event = next(self._steps)
            except StopIteration as stop:
                self._result = stop.value
            except BaseException as error:
                self._error = error
            else:
                if self._is_cancelled:
                    self.close()
                else:
                    yield event

    def __iter__(self) -> Iterator[Event]:
        return self._events(tells_records=True)

    def result(self) -> Report:
        """Runs what is left, and returns the report."""
        for _ in self._events(tells_records=False):
            pass
        return self._result or {}

    def close(self) -> None:
        """Stops a run that has not finished. Its output is not published."""
        if self._result is None and self._error is None:
            self._error = RunError("RUN_CLOSED", "the execution was closed before it finished")
            if self._steps is not None:
                self._steps.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    async def _in_thread(self, work: Callable[[], Any]) -> Any:
        import asyncio

        try:
            return await asyncio.to_thread(work)
        except asyncio.CancelledError:
            # A thread cannot be stopped from outside, so it stops itself at its next event.
            self._is_cancelled = True
            raise

    def __await__(self) -> Generator[Any, None, Report]:
        return self._in_thread(self.result).__await__()

    async def __aiter__(self) -> AsyncIterator[Event]:
        events = iter(self)

        def next_few() -> list[Event]:
            """Up to the next node's event, so that none of those is held back."""
            few = []
            for event in islice(events, _EVENTS_AT_A_TIME):
                few.append(event)
                if isinstance(event, NodeEvent):
                    break
            return few

        while few := await self._in_thread(next_few):
            for event in few:
                yield event
