"""Small servers around one tool, and what one rule says of them."""

import json

from msgspec.structs import replace

from conformance import languages
from conformance.checking.kinds.base import Scope
from conformance.source.tree import Tree
from tests.checking.kinds.observing import shipped_rule


def low_level(schema, more=""):
    """`schema` is data, or the Python that gives it."""
    source = f"""
from mcp import types
from mcp.server import Server
from far import ask
async def tools(context, params):
    return types.ListToolsResult(tools=[types.Tool(name="find", input_schema={schema}, {more})])
server = Server("shelf", on_list_tools=tools)
"""
    return read({"server.py": source})


def java_sdk(schema):
    source = f"""
import io.modelcontextprotocol.server.*;
import io.modelcontextprotocol.spec.McpSchema;
class Shelf {{
    public static void main(String[] args) {{
        var tool = new McpSchema.Tool("find", "Find a book.", {json.dumps(json.dumps(schema))});
        McpServer.sync(t).tools(new McpServerFeatures.SyncToolSpecification(tool, (e, a) -> null)).build();
    }}
}}"""
    return read({"Shelf.java": source})


def fastmcp(body, options=""):
    head = "from typing import *\nfrom fastmcp import FastMCP\nfrom pydantic import BaseModel, Field\n"
    return read({"server.py": f"{head}from far import ask\nmcp = FastMCP('shelf', {options})\n{body}"})


def read(files):
    (server,) = languages.read(Tree.of(files)).servers
    return server


def taking(**properties):
    return {"type": "object", "properties": properties}


def observed(rule_id, server, **options):
    rule = shipped_rule(rule_id)
    return list(replace(rule.check, **options).observe(Scope(server, rule.subject)))


def faults(rule_id, server, **options):
    seen = observed(rule_id, server, **options)
    return [(each.case, each.values.get("path")) for each in seen if each.status == "fail"]
