"""A stdio server that misbehaves on request. It uses no SDK, so that it starts at once."""

import json
import os
import subprocess
import sys
import time

PAGES = {None: ["environment", "hang", "crash"], "": ["child", "structured", "refuse"]}


def call(name):
    if name == "hang":
        time.sleep(1.5)
    if name == "crash":
        sys.exit("out of coffee")
    if name == "refuse":
        return {"error": {"code": -32602, "message": "not for you: 99.10"}}
    if name == "structured":
        return {
            "result": {"content": [{"type": "text", "text": "done"}], "structuredContent": {"n": "99.10"}}
        }
    text = subprocess.Popen(["sleep", "30"]).pid if name == "child" else json.dumps(dict(os.environ))
    return {"result": {"content": [{"type": "text", "text": str(text)}]}}


def answer(method, params):
    if method == "initialize":
        about = {"name": "faulty", "version": "1"}
        return {
            "result": {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": about}
        }
    if method == "tools/list":
        tools = [{"name": name, "inputSchema": {"type": "object"}} for name in PAGES[params.get("cursor")]]
        last = "cursor" in params and "ENDLESS" not in os.environ
        return {"result": {"tools": tools} | ({} if last else {"nextCursor": ""})}
    if method == "resources/read":
        return {"result": {"contents": [{"uri": params["uri"], "text": str(time.monotonic())}]}}
    return (
        call(params["name"]) if method == "tools/call" else {"error": {"code": -32601, "message": "unknown"}}
    )


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            reply = answer(request["method"], request.get("params") or {})
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"]} | reply), flush=True)
