"""The routes of `serve`, and whom they answer."""

import asyncio
import json
import socket
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from contextlib import closing

from aiohttp import web
from aiohttp.typedefs import Handler

from squashage.errors import InputError, SquashageError
from squashage.querying.disk_store import Kept
from squashage.querying.process import engine_deaths
from squashage.serving.engines import Engines
from squashage.serving.protocol import format_for, question_of
from squashage.text.terminals import safe
from squashage.workers.scatter import cores

_LONGEST_QUERY = 1 << 20
_LEAST_ENGINES = 4
_OWN_NAMES = ("127.0.0.1", "localhost")
_STATUSES = {
    "QUERY_IS_UPDATE": 403,
    "REQUEST_FOREIGN": 403,
    "REQUEST_FORMAT_UNKNOWN": 406,
    "REQUEST_TYPE_UNKNOWN": 415,
    "QUERY_TIMEOUT": 503,
}
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}
# Many clients take no more than 8 KB in a header.
_LONGEST_HEADER, _LONGEST_REMARK = 7000, 500


class Site:
    """Answers the requests for one graph."""

    def __init__(
        self,
        engines: Engines,
        prefixes: Mapping[str, str],
        page: "Future[bytes]",
        port: int,
        tell: Callable[[str], None],
    ) -> None:
        self._engines, self._prefixes, self._tell = engines, prefixes, tell
        self._page = page
        self._hosts = [f"{name}:{port}" for name in _OWN_NAMES] + [*_OWN_NAMES] * (port == 80)

    def application(self) -> web.Application:
        application = web.Application(middlewares=[self._guard], client_max_size=_LONGEST_QUERY)
        application.router.add_get("/", self._show)
        application.router.add_get("/sparql", self._query)
        application.router.add_post("/sparql", self._query)
        return application

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        try:
            self._refuse_strangers(request)
            response = await handler(request)
        except SquashageError as error:
            status = _STATUSES.get(error.code, 400 if isinstance(error, InputError) else 500)
            response = web.Response(
                status=status, text=f"{safe(f'error: {error} [{error.code}]')}\n"
            )
        response.headers.update(_HEADERS)
        return response

    def _refuse_strangers(self, request: web.Request) -> None:
        """A web page can send a browser here, even under a name of its own that leads here."""
        host, origin = request.headers.get("Host", "").lower(), request.headers.get("Origin")
        if host not in self._hosts or origin not in (None, f"http://{host}"):
            cause = "it is for another host, or from another site's page"
            raise InputError(
                "REQUEST_FOREIGN", cause, "the request", f"Use http://{self._hosts[0]}/."
            )

    async def _show(self, _: web.Request) -> web.Response:
        with engine_deaths("the viewer's page", "/sparql works without it."):
            page = await asyncio.shield(asyncio.wrap_future(self._page))
        return web.Response(body=page, content_type="text/html", charset="utf-8")

    async def _query(self, request: web.Request) -> web.Response:
        question = await question_of(request, self._prefixes)
        form = await self._engines.check(question)
        media_type, name = format_for(",".join(request.headers.getall("Accept", ())), form)
        content, remarks = await self._engines.answer(question, name)
        response = web.Response(body=content, content_type=media_type, charset="utf-8")
        said = list(map(str, remarks))
        for remark in said:
            self._tell(f"warning: {remark}")
        said = [remark[:_LONGEST_REMARK] for remark in said]
        while len(header := json.dumps(said)) > _LONGEST_HEADER:
            said.pop()
        if said:
            response.headers["Squashage-Warnings"] = header
        return response


async def serve(
    listener: socket.socket,
    store: Kept,
    prefixes: Mapping[str, str],
    page: "Future[bytes]",
    seconds: float,
    tell: Callable[[str], None],
) -> None:
    """Until it is cancelled."""
    port = listener.getsockname()[1]
    with closing(Engines(store, max(_LEAST_ENGINES, cores()), seconds)) as engines:
        runner = web.AppRunner(
            Site(engines, prefixes, page, port, tell).application(),
            access_log=None,
            handler_cancellation=True,
            shutdown_timeout=0.1,
            max_line_size=_LONGEST_QUERY,
        )
        await runner.setup()
        try:
            await web.SockSite(runner, listener).start()
            tell(f"viewer    http://127.0.0.1:{port}/")
            tell(f"endpoint  http://127.0.0.1:{port}/sparql")
            tell("Press Ctrl-C to stop.")
            await asyncio.Event().wait()
        finally:
            await runner.cleanup()
