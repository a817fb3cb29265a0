"""Small servers round a few lines of code, and what one shipped rule finds in them."""

from textwrap import indent

from msgspec.structs import replace

from conformance.checking.engine import check_sources
from conformance.checking.settings import Settings
from conformance.source.tree import Tree
from tests.checking.kinds.observing import shipped_rule

MCP_1 = "from mcp.server.fastmcp import FastMCP"
MCP_2 = "from mcp.server.mcpserver import MCPServer as FastMCP"
PROPERTIES = "src/main/resources/application.properties"
_PYTHON_IMPORTS = """
import asyncio, contextlib, functools, json, os, shutil, sqlite3, subprocess, sys, tempfile, threading, time
from pathlib import Path
import httpx, requests, uvicorn
"""
_JAVA_IMPORTS = """
import io.quarkiverse.mcp.server.Tool; import io.quarkiverse.mcp.server.ToolResponse;
import io.smallrye.mutiny.Uni; import io.smallrye.common.annotation.NonBlocking;
import io.smallrye.common.annotation.Blocking; import jakarta.inject.Inject;
import java.net.*; import java.net.http.*; import java.nio.file.*; import java.sql.*; import java.util.*;
"""


def python(body="return ''", above="", *, sdk=MCP_1, options="", kind="def", start="mcp.run()", built=""):
    return {
        "server.py": f"{_PYTHON_IMPORTS}{sdk}\nmcp = FastMCP('shop'{built})\n{above}\n"
        f"@mcp.tool({options})\n{kind} find(name: str):\n{indent(body, '    ')}\n"
        f"if __name__ == '__main__':\n{indent(start, '    ')}\n"
    }


def java(body='return "";', members="", *, options="", result="String", beside="", transport="stdio"):
    return {
        "pom.xml": "<project><artifactId>shop</artifactId><dependencies><dependency>"
        f"<groupId>io.quarkiverse.mcp</groupId><artifactId>quarkus-mcp-server-{transport}</artifactId>"
        "</dependency></dependencies></project>",
        "src/main/java/Shop.java": f"{_JAVA_IMPORTS}public class Shop {{\n{members}\n"
        f'@Tool(description = "Find."{options})\n'
        f"{result} find(String name) throws Exception {{\n{body}\n}}\n}}\n"
        f"{beside}",
    }


def findings(rule_id, files, **options):
    rule = shipped_rule(rule_id)
    rules = {
        rule_id: replace(rule, check=replace(rule.check, **options)),
        "source-parses": shipped_rule("source-parses"),
    }
    report = check_sources(Tree.of(files), Settings(profile="one", rules=rules))
    assert report.rules["source-parses"] == "pass"
    assert report.servers
    return report.findings


def statuses(rule_id, files, **options):
    return [each.status for each in findings(rule_id, files, **options)]
