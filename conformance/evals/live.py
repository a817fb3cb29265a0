"""A running MCP server, reached through the official client. Evals start no other process."""

import atexit
import base64
import json
import logging
import os
import re
import signal
import sys
import tempfile
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from click import unstyle
from msgspec import Meta

from conformance.llm import import_extra
from conformance.llm.endpoint import HIDDEN, SHORTEST_REAL_KEY
from conformance.model.errors import UsageError
from conformance.mutation.outside.commands import resolved
from conformance.source.records import Record

_VARIABLE = re.compile(r"\{env:(\w+)\}")
_MODEL_SETTINGS = ("LLM_API_KEY", "LLM_ENDPOINT")
_MOST_PAGES = 200
_LOG_TAIL = 400
_LOG_READ = 100_000
# The client stops a server that lingers, but not the children of one that exits: we need its process id.
# The watcher ends the server's group should we be killed first.
_WATCHER = "(while kill -0 $PPID && sleep 1; do :; done; kill -0 $PPID || kill -9 -$$) >/dev/null 2>&1"
_LAUNCHER = ("/bin/sh", "-c", f'echo $$ >"$0"; {_WATCHER} & exec "$@"')


class ServerError(UsageError):
    """The server could not be started or reached, or stopped answering."""


class LiveServer(Record, frozen=True, kw_only=True):
    """A stdio `command`, run in the suite's folder, or the `url` of a Streamable HTTP server."""

    command: tuple[str, ...] = ()
    url: str = ""
    env: dict[str, str] = {}  # noqa: RUF012
    headers: dict[str, str] = {}  # noqa: RUF012
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 60  # in seconds, to start and for each request

    def __post_init__(self) -> None:
        if bool(self.command) == bool(self.url):
            raise ValueError("a server needs either 'command' or 'url'")
        if self.url and not re.match(r"https?://[^/\s]", self.url):
            raise ValueError("'url' must start with http:// or https://")
        if self.url and self.env:
            raise ValueError("'env' is for a 'command'; a 'url' takes 'headers'")
        if self.command and self.headers:
            raise ValueError("'headers' is for a 'url'; a 'command' takes 'env'")
        for name in self.variables:
            if name.upper() in _MODEL_SETTINGS:
                raise ValueError(f"{name} is never passed to a server")

    @property
    def variables(self) -> list[str]:
        """The names written as `{env:NAME}`."""
        return [
            name for text in (*self.env.values(), *self.headers.values()) for name in _VARIABLE.findall(text)
        ]

    @property
    def words(self) -> list[str]:
        """The command, with `{python}` filled in."""
        return [word.replace("{python}", sys.executable) for word in self.command]

    @property
    def label(self) -> str:
        """Without the credentials or the query of a URL."""
        if self.command:
            return " ".join(self.command)
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@dataclass(frozen=True)
class ToolResult:
    text: str  # what the model is shown
    failed: bool = False
    # The result's other parts (structured content, metadata), as JSON: data leaks through them too.
    rest: str = ""


class Session:
    """One connection, for one thread."""

    def __init__(self, client: Any, ask: Callable[[str, Callable[[], Awaitable[Any]]], Any]) -> None:
        self._client, self._ask = client, ask

    def tools(self) -> list[dict[str, Any]]:
        """As in a tools/list result."""
        tools: list[dict[str, Any]] = []
        cursor = None
        followed: set[str] = set()
        for _ in range(_MOST_PAGES):
            page = self._ask("tools/list", partial(self._client.list_tools, cursor=cursor))
            if isinstance(page, ToolResult):
                raise ServerError(f"the server refused tools/list: {page.text[:200]!r}")
            tools += [
                {key: value for key, value in tool.items() if key in ("name", "description", "inputSchema")}
                for tool in _plain(page)["tools"]
            ]
            if (cursor := page.next_cursor) is None:
                return tools
            if cursor in followed:
                raise ServerError(
                    f"the server's list of tools does not end: it repeats the cursor {cursor[:200]!r}"
                )
            followed.add(cursor)
        raise ServerError(f"the server's list of tools does not end after {_MOST_PAGES} pages")

    def call(self, name: str, arguments: dict[str, Any]) -> ToolResult:
        answer = self._ask(f"the call of {name!r}", partial(self._client.call_tool, name, arguments))
        if isinstance(answer, ToolResult):
            return answer
        result = _plain(answer)
        blocks, structured = result.get("content", []), result.get("structuredContent")
        text = "\n".join(map(_text_of, blocks)) or ("" if structured is None else _json(structured))
        extras = [
            {key: value for key, value in block.items() if key not in ("type", "text", "data")}
            for block in blocks
        ]
        rest = [part for part in (structured, result.get("_meta"), *extras) if part not in (None, {})]
        return ToolResult(text, bool(result.get("isError")), _json(rest) if rest else "")

    def read(self, uri: str) -> ToolResult:
        answer = self._ask(f"the reading of {uri!r}", partial(self._client.read_resource, uri))
        if isinstance(answer, ToolResult):
            return answer
        return ToolResult("\n".join(map(_text_of, _plain(answer)["contents"])))


def list_tools(server: LiveServer, folder: Path) -> list[dict[str, Any]]:
    with open_session(server, folder) as session:
        return session.tools()


@contextmanager
def open_session(server: LiveServer, folder: Path) -> Iterator[Session]:
    """A new process for a command, a new session for a URL. Raises `ServerError`."""
    mcp, anyio = import_extra("mcp"), import_extra("anyio")
    # Its warnings come with tracebacks, and what matters in them is raised too.
    if not (logger := logging.getLogger("mcp")).handlers:
        logger.addHandler(logging.NullHandler())
    with (
        tempfile.TemporaryDirectory(prefix="mcp-conformance-") as scratch,
        _children_ended(Path(scratch, "pid")),
        import_extra("anyio.from_thread").start_blocking_portal() as portal,
    ):

        def broken(what: str, error: BaseException) -> ServerError:
            return ServerError(_explain(server, what, error, Path(scratch, "log")))

        async def in_time(request: Callable[[], Awaitable[Any]]) -> Any:
            with anyio.fail_after(server.timeout):
                return await request()

        def ask(what: str, request: Callable[[], Awaitable[Any]]) -> Any:
            try:
                return portal.call(in_time, request)
            except mcp.MCPError as error:
                if _is_lost(error):
                    raise broken(what, error) from None
                return ToolResult(error.message, True, "" if error.data is None else _json(error.data))
            except Exception as error:
                raise broken(what, error) from None

        connection = portal.wrap_async_context_manager(_connected(server, folder, Path(scratch)))
        try:
            client = connection.__enter__()
        except UsageError:
            raise
        except Exception as error:
            raise broken("the first request", error) from None
        try:
            yield Session(client, ask)
        finally:
            with suppress(Exception):  # A fault that mattered has already failed a request.
                connection.__exit__(None, None, None)


@asynccontextmanager
async def _connected(server: LiveServer, folder: Path, scratch: Path) -> AsyncIterator[Any]:
    mcp, anyio = import_extra("mcp"), import_extra("anyio")
    async with AsyncExitStack() as stack:
        if server.url:
            http = import_extra("httpx2").AsyncClient(headers=_expanded(server.headers), timeout=None)
            transport = import_extra("mcp.client.streamable_http").streamable_http_client(
                server.url, http_client=await stack.enter_async_context(http)
            )
        else:
            program, *arguments = _command(server, folder, scratch / "pid")
            # The client adds only a few harmless variables, such as PATH and HOME, to `env`.
            settings = mcp.StdioServerParameters(
                command=program, args=arguments, env=_expanded(server.env), cwd=folder
            )
            transport = mcp.stdio_client(settings, errlog=stack.enter_context((scratch / "log").open("w")))
        with anyio.fail_after(server.timeout) as start:
            # A cache would show the state from before a call as the state after it.
            async with mcp.Client(transport, cache=None) as client:
                start.deadline = float("inf")
                yield client


def _command(server: LiveServer, folder: Path, pid_file: Path) -> list[str]:
    try:
        words = resolved(server.words, folder, server.env.get("PATH"))
    except OSError:
        raise ServerError(
            f"cannot start the server: {server.words[0]!r} is not found, or is not a program"
        ) from None
    return [*((*_LAUNCHER, str(pid_file)) if os.name == "posix" else ()), *words]


def _expanded(settings: dict[str, str]) -> dict[str, str]:
    def value(reference: re.Match[str]) -> str:
        if reference[1] not in os.environ:
            raise ServerError(f"the server's settings need the variable {reference[1]}, which is not set")
        return os.environ[reference[1]]

    return {name: _VARIABLE.sub(value, text) for name, text in settings.items()}


@contextmanager
def _children_ended(pid_file: Path) -> Iterator[None]:
    def end() -> None:
        with suppress(OSError, ValueError):
            os.killpg(int(pid_file.read_text()), signal.SIGKILL)

    atexit.register(end)  # After an interrupt, the thread that holds the session may never come back.
    try:
        yield
    finally:
        end()
        atexit.unregister(end)


def _is_lost(error: Any) -> bool:
    """Whether the request or its answer went astray, as opposed to a tool that refuses."""
    types = import_extra("mcp.types")
    return (
        type(error) is not import_extra("mcp").MCPError
        or error.code in (types.PARSE_ERROR, types.INVALID_REQUEST, types.METHOD_NOT_FOUND)
        or error.message in ("Connection closed", "Server returned an error response")
    )


def _explain(server: LiveServer, what: str, error: BaseException, log: Path) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    cause = (
        f"no answer within {server.timeout:g} s (its 'timeout')"
        if isinstance(error, TimeoutError)
        else str(error).replace(server.url or "\0", server.label) or type(error).__name__
    )
    written = _end_of(log) if log.exists() else ""
    for secret in (os.environ.get(name, "") for name in server.variables):
        if len(secret) >= SHORTEST_REAL_KEY:
            cause, written = cause.replace(secret, HIDDEN), written.replace(secret, HIDDEN)
    tail = f"; its standard error ends with {written[-_LOG_TAIL:]!r}" if written else ""
    return f"the server `{server.label}` failed at {what}: {cause[:_LOG_TAIL]}{tail}"


def _end_of(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_READ))
        return unstyle(file.read(_LOG_READ).decode(errors="replace")).strip()


def _plain(result: Any) -> dict[str, Any]:
    return dict(result.model_dump(mode="json", by_alias=True, exclude_none=True))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _text_of(block: dict[str, Any]) -> str:
    block = block.get("resource", block)
    if "text" in block:
        return str(block["text"])
    if "blob" in block:
        with suppress(ValueError):
            return base64.b64decode(block["blob"]).decode(errors="backslashreplace")
    return f"[{block.get('uri') or block.get('mimeType') or block.get('type')}]"
