"""Run with an SDK's own Python: prints what each server file in a folder serves, as JSON."""

import asyncio
import importlib
import json
import sys
from pathlib import Path

LISTINGS = ("tools", "resources", "resource_templates", "prompts")


async def through_client(client):
    async with client as session:
        return {kind: await getattr(session, f"list_{kind}")() for kind in LISTINGS}


async def low_level(server):
    try:
        from mcp import Client as connect
    except ImportError:
        from mcp.shared.memory import create_connected_server_and_client_session as connect

    kinds = ("tools",) if "google.adk" in sys.modules else ("tools", "resources", "prompts")
    async with connect(server) as session:
        return {kind: getattr(await getattr(session, f"list_{kind}")(), kind) for kind in kinds}


async def listing(server):
    package = type(server).__module__
    if package.startswith("fastmcp"):
        from fastmcp import Client

        return await through_client(Client(server))
    if package.startswith("arcade"):
        from arcade_mcp_server.managers.tool import ToolManager

        manager = ToolManager()
        await manager.load_from_catalog(server._catalog)
        await manager.apply_meta_extensions(server._tool_meta_extensions)
        items = [item for item, _ in server._initial_resources]
        return {"tools": await manager.list_tools(), "resources": items}
    if "lowlevel" in package:
        return await low_level(server)
    return {kind: await getattr(server, f"list_{kind}")() for kind in LISTINGS}


def served(name):
    try:
        server = importlib.import_module(name).mcp
    except Exception as error:
        return {"refused": repr(error)}
    return {"instructions": server.instructions} | {
        kind: [it.model_dump(mode="json", by_alias=True) for it in items]
        for kind, items in asyncio.run(listing(server)).items()
    }


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    sys.path.insert(0, str(folder))
    result = {file.stem: served(file.stem) for file in sorted(folder.glob("*.py"))}
    (folder / "served.json").write_text(json.dumps(result))
