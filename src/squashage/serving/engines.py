"""The processes that answer a server's queries, each from the one store."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from squashage.errors import RunError
from squashage.querying import engine
from squashage.querying.disk_store import Kept
from squashage.querying.process import EngineProcess, engine_deaths
from squashage.querying.results import Form

Result = TypeVar("Result")


class Engines:
    """One starts when all others are busy. One that is stopped in a query is thrown away."""

    def __init__(self, store: Kept, most: int, seconds: float) -> None:
        self._store = store
        self._turns = asyncio.Semaphore(most)
        self._seconds = seconds
        self._idle = [EngineProcess()]

    async def check(self, question: engine.Question) -> Form:
        return await self._run(engine.check, question)

    async def answer(self, question: engine.Question, format_name: str) -> engine.Answer:
        return await self._run(engine.answer, self._store, question, format_name)

    async def _run(self, function: Callable[..., Result], *arguments: Any) -> Result:
        async with self._turns:
            process = self._idle.pop() if self._idle else EngineProcess()
            call = process.start(function, *arguments)
            try:
                with engine_deaths():
                    return await asyncio.wait_for(asyncio.wrap_future(call), self._seconds)
            except TimeoutError:
                cause = f"it was stopped after {self._seconds:g} s"
                fix = "Check that its patterns share variables, or serve with a longer --timeout."
                raise RunError("QUERY_TIMEOUT", cause, "the query", fix) from None
            finally:
                # A client that goes away cancels its query too.
                if process.is_free(call):
                    self._idle.append(process)
                else:
                    process.close()

    def close(self) -> None:
        for process in self._idle:
            process.close()
