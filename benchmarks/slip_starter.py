"""Starts servers on the installed SDK, and prints for each whether it answered `tools/list`.

Usage: python slip_starter.py FOLDER... The SDK is imported once, and each server runs in a fork.
"""

import contextlib
import importlib
import json
import os
import runpy
import signal
import sys

SECONDS = 20
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "slips", "version": "1"}}


def serve(folder: str, requests: int, answers: int) -> None:
    os.dup2(requests, 0)
    os.dup2(answers, 1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.chdir(folder)
    sys.path[0], sys.argv = folder, ["server.py"]
    signal.alarm(SECONDS)
    try:
        runpy.run_path("server.py", run_name="__main__")
    finally:
        os._exit(0)


def lists(folder: str) -> bool:
    (requests, to_server), (from_server, answers) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        serve(folder, requests, answers)
    os.close(answers)
    with os.fdopen(from_server) as replies:

        def send(method: str, **rest: object) -> None:
            os.write(to_server, json.dumps({"jsonrpc": "2.0", "method": method, **rest}).encode() + b"\n")

        def succeeds(method: str, **rest: object) -> bool:
            send(method, id=method, **rest)
            return "result" in next((it for it in map(json.loads, replies) if it.get("id") == method), {})

        is_live = succeeds("initialize", params=HELLO)
        send("notifications/initialized")
        is_live = is_live and succeeds("tools/list")
    os.kill(child, signal.SIGKILL)
    os.waitpid(child, 0)
    os.close(requests)
    os.close(to_server)
    return is_live


if __name__ == "__main__":
    for module in ("mcp.server.stdio", "mcp.server.fastmcp", "mcp.server.mcpserver", "fastmcp.server.server"):
        with contextlib.suppress(ImportError):
            importlib.import_module(module)
    json.dump([lists(folder) for folder in sys.argv[1:]], sys.stdout)
