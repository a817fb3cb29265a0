"""Checks a small TypeScript server with one rule."""

import json

from conformance.checking.kinds.base import Scope
from conformance.languages.typescript.reader import read_typescript
from conformance.source.tree import Tree
from tests.checking.kinds.observing import shipped_rule

HEAD = """
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { StreamableHTTPServerTransport } from "@modelcontextprotocol/sdk/server/streamableHttp.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
import { z } from "zod";
import { exec, execFile, execSync, spawn } from "node:child_process";
import { promisify } from "node:util";
import fs from "node:fs";
import path from "node:path";
"""
BUILD = 'const server = new McpServer({ name: "shop", version: "1" });\n'
STDIO = "await server.connect(new StdioServerTransport());"
HTTP = "await server.connect(new StreamableHTTPServerTransport({}));"
_MANIFEST = {
    "name": "shop",
    "bin": "index.ts",
    "dependencies": {"@modelcontextprotocol/sdk": "^1.32.2", "zod": "^3.25.76"},
}


def tool(body, before="", start=STDIO, wrapper=""):
    return f"""{HEAD}{before}\n{BUILD}
server.registerTool("find_item", {{
  inputSchema: {{ name: z.string(), count: z.number(), tags: z.array(z.string()) }},
  annotations: {{ readOnlyHint: true }},
}}, {wrapper}(async ({{ name, count, tags }}) => {{
  {body}
}}));
{start}
"""


def write(folder, source, files=None):
    for name, text in {"package.json": json.dumps(_MANIFEST), "index.ts": source, **(files or {})}.items():
        (folder / name).write_text(text)


def read(source, files=None):
    tree = Tree.of({"package.json": json.dumps(_MANIFEST), "index.ts": source, **(files or {})})
    return read_typescript(tree).servers


def verdict(rule, source, files=None):
    (server,) = read(source, files)
    assert not server.problems
    return judged(rule, server)


def judged(rule, server):
    shipped = shipped_rule(rule)
    found = {it.status for it in shipped.check.observe(Scope(server, shipped.subject))}
    return "fail" if "fail" in found else "unknown" if "unknown" in found else "pass"
