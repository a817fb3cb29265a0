"""Small projects, as the names and texts of their files."""

import json

SERVER = """import { McpServer } from "@modelcontextprotocol/sdk/server/mcp.js";
import { z } from "zod";

const server = new McpServer({ name: "shop", version: "1.0.0" });

// Deserves full marks.
server.registerTool(
  "find_item",
  {
    description: "Find one item by its exact name.",
    inputSchema: { name: z.string().describe("As printed on the label") },
  },
  async ({ name }) => ({ content: [{ type: "text", text: name }] }),
);
"""
CAMEL = SERVER.replace("find_item", "findItem")
BROKEN = "function f( {\n"
MINIFIED = "var a=1;" * 1000


def manifest(**values):
    needs = {"@modelcontextprotocol/sdk": "^1.25.0", "zod": "^3.25.0"}
    return json.dumps({"name": "shop", "dependencies": needs, **values})


def package(folder="", server=SERVER):
    return {f"{folder}package.json": manifest(), f"{folder}src/server.ts": server}
