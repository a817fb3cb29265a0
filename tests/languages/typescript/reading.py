"""Reads small TypeScript projects that are held in memory."""

import json

from conformance.languages.typescript.reader import read_typescript
from conformance.source.tree import Tree

HIGH = """
import { McpServer, ResourceTemplate } from "@modelcontextprotocol/sdk/server/mcp.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import { z } from "zod";
const answer = async () => ({ content: [] });
"""
LOW = """
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { CallToolRequestSchema, ListToolsRequestSchema } from "@modelcontextprotocol/sdk/types.js";
"""
BUILD = 'const server = new McpServer({ name: "shop", version: "1" }, { instructions: "Be brief." });\n'
START = "\nawait server.connect(new StdioServerTransport());\n"
VERSIONS = {"@modelcontextprotocol/sdk": "^1.32.2", "zod": "^3.25.76"}


def project(source, files=None, versions=VERSIONS):
    manifest = json.dumps({"name": "shop", "bin": "index.ts", "dependencies": versions})
    return Tree.of({"package.json": manifest, "index.ts": source, **(files or {})})


def read(source, files=None, versions=VERSIONS):
    (server,) = read_typescript(project(source, files, versions)).servers
    return server


def high(body, files=None):
    return read(HIGH + BUILD + body + START, files)


def presences(primitives):
    return {it.name if isinstance(it.name, str) else None: it.presence for it in primitives}
