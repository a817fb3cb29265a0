"""Small projects of the official SDK."""

from conformance.source.tree import Tree
from tests.languages.java.support import only_server

HEADER = """package demo;
import io.modelcontextprotocol.server.*;
import io.modelcontextprotocol.server.McpServerFeatures.*;
import io.modelcontextprotocol.spec.McpSchema.*;
import java.nio.file.*;
import java.util.*;
"""


def project(body, members="", others=""):
    main = f"static void main(McpSyncServer server, String[] args) {{ {body} }}"
    return Tree.of({"App.java": f"{HEADER}class App {{ {main}\n{members} }}\n{others}"})


def tool_of(record, before=""):
    body = f"{before} server.addTool(new SyncToolSpecification({record}, (e, a) -> null));"
    (tool,) = only_server(project(body)).tools
    return tool
