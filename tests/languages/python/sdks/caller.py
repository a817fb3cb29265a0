"""Run with an SDK's own Python: calls the tool `find` of each server file in a folder."""

import asyncio
import importlib
import json
import sys
from pathlib import Path

from mcp import Client


async def works(server):
    if type(server).__module__.startswith("fastmcp"):
        import fastmcp

        client = fastmcp.Client(server)
    else:
        client = Client(server)
    async with client:
        try:
            result = await client.call_tool("find", {"title": "Emma"})
        except Exception:
            return False
    return not result.is_error and "coroutine" not in str(result.content)


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sys.path.insert(0, str(folder))
    names = sorted(file.stem for file in folder.glob("*.py"))
    result = {name: asyncio.run(works(importlib.import_module(name).mcp)) for name in names}
    (folder / "called.json").write_text(json.dumps(result))
