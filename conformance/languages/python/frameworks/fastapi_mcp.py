"""`fastapi-mcp`, which makes a tool of each route of a web application. The routes are not read."""

from conformance.languages.python.frameworks.registry import Framework, Reader, add_methods, started
from conformance.languages.python.interpreter.objects import Library
from conformance.languages.python.interpreter.values import OPAQUE, Arguments

library = Library()

FASTAPI_MCP = Framework("fastapi-mcp", ("fastapi-mcp",))
_SERVER = "fastapi_mcp.FastApiMCP"


@library.model(f"{_SERVER}.__init__")
def _construct(reader: Reader, call: Arguments) -> None:
    server = reader.new_server(FASTAPI_MCP, call.replaced([call.positional[0], call.get(2, "name")]), OPAQUE)
    reader.declare(server, OPAQUE, call)


add_methods(library, _SERVER, dict.fromkeys(("mount", "mount_http", "mount_sse"), started))
library.aliases["fastapi_mcp.server.FastApiMCP"] = _SERVER
