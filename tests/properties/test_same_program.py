"""Seeded servers, written again in ways that do not change what they do."""

import random
from collections import Counter

import pytest

from conformance.source.tree import Tree
from tests.properties.support import checked

SPELT = [
    *(
        "sys.stdout = sys.stderr",
        "builtins.print = log",
        "with redirect_stdout(log):",
        "from rich import print",
    ),
    *(
        "def get(self):",
        "def read_text(self):",
        "global ROWS",
        "sys.path.append('lib')",
        "from . import store",
    ),
    *("@mcp.tool", "mcp.run(transport='http')", "if __name__ == '__main__':", "open('/home/ann/a.json')"),
    *("add_request_handler", "logger_factory", "import mcp.server.sse", "stdio_server", "main()"),
    *("System.setOut(System.err);", "System.out.println(1);", "new StdioServerTransportProvider()"),
    *("new HttpServletSseServerTransportProvider()", "SpringApplication.run(App.class)", "McpServer.sync(x)"),
    *("new Disk()", "Disk::new", "LoggingSystem", "toolObjects(tools)", "@McpTool(name = other)"),
]

PYTHON_HEAD = """import json, os, sys
from pathlib import Path
from mcp.server.fastmcp import FastMCP
import store
mcp = FastMCP("shop")
"""
PYTHON_HELPERS = [
    "def load(source):\n    <doc>\n    return source.read_text()",
    "def read(path):\n    <doc>\n    return open(path).read()",
    "def emit(write):\n    <doc>\n    write('text')",
    "class Memory:\n    <doc>\n    def read_text(self): return ''",
    "class Box:\n    <doc>\n    def __init__(self, held): self.held = held",
]
PYTHON_BODIES = [
    *("load(Memory())", "load(Path('rows.json'))", "read('rows.json')", "read('/home/ann/rows.json')"),
    *("emit(print)", "emit(str)", "Box(Memory()).held.read_text()", "Box(Path('a')).held.read_text()"),
    *("store.find(key)", "store.Table().get(key)", "key.strip()", "print(key, file=sys.stderr)"),
]
PYTHON_STORE = [
    "def find(key):\n    <doc>\n    return fetch('/Users/bob/rows.json')",
    "def fetch(path):\n    <doc>\n    return open(path).read()",
    "class Table:\n    <doc>\n    def get(self, key): return key",
]

JAVA_HEAD = """package shop;
import java.nio.file.*;
import org.springaicommunity.mcp.annotation.*;
"""
JAVA_HELPERS = [
    "String read(String path) throws Exception { return Files.readString(Path.of(path)); }",
    "String say(String text) { System.out.println(text); return text; }",
    "Store store = new Memory();",
]
JAVA_BODIES = [
    'read("rows.json")',
    'read("/home/ann/rows.json")',
    "say(key)",
    "store.find(key)",
    "key.trim()",
]
JAVA_STORES = {
    "Store": "interface Store { String find(String key) throws Exception; }",
    "Memory": "class Memory implements Store { public String find(String key) { return key; } }",
    "Disk": "class Disk implements Store { public String find(String key) throws Exception "
    "{ System.out.println(key); return Files.readString(Path.of(key)); } }",
}
JAVA_FILES = {
    "pom.xml": "<project><dependencies><dependency><groupId>org.springframework.ai</groupId><artifactId>"
    "spring-ai-starter-mcp-server</artifactId><version>1.1.2</version></dependency></dependencies></project>",
    "src/main/resources/application.properties": "spring.ai.mcp.server.stdio=true\n",
}


def python_server(choice, ordered, remark):
    tools = [
        f"@mcp.tool()\ndef tool_{n}(key: str):\n    'Looks a row up by its key.'\n    return {body}"
        for n, body in enumerate(choice.sample(PYTHON_BODIES, 3))
    ]
    start = choice.choice(["mcp.run()", "print('ready')\nmcp.run()", "mcp.run(transport='sse')"])

    def module(head, declarations, tail=""):
        parts = (each.replace("<doc>", f'"""\n{remark()}\n"""') for each in ordered(declarations))
        return f'"""\n{remark()}\n"""\n{head}' + "".join(f"# {remark()}\n{each}\n" for each in parts) + tail

    return {
        "requirements.txt": "mcp<2\n",
        "server.py": module(PYTHON_HEAD, PYTHON_HELPERS + tools, start),
        "store.py": module("", PYTHON_STORE),
    }


def java_server(choice, ordered, remark):
    tools = [
        f'@McpTool(name = "tool_{n}", description = "Looks a row up by its key.")\n'
        f"public String tool{n}(String key) throws Exception {{ return {body}; }}"
        for n, body in enumerate(choice.sample(JAVA_BODIES, 2))
    ]
    members = "".join(
        f"/**\n{remark()}\n*/\n{each} // {remark()}\n" for each in ordered(JAVA_HELPERS + tools)
    )
    types = JAVA_STORES | {"Shop": f"@org.springframework.stereotype.Service\nclass Shop {{\n{members}}}"}
    sources = {
        f"src/main/java/shop/{name}.java": f"{JAVA_HEAD}// {remark()}\n{it}" for name, it in types.items()
    }
    return JAVA_FILES | sources


def outcome(write, seed, ordered=list, remark=str):
    files = Tree.of(write(random.Random(seed), ordered, remark)).files.values()
    reports = [checked(Tree(None, ordered(files)), profile) for profile in ("default", "workshop")]
    assert reports[0].rules["source-parses"] == "pass"
    findings = (it for report in reports for it in report.findings)
    found = Counter((it.rule, it.status, it.subject.label, it.found, it.location.path) for it in findings)
    return reports[0].rules, [each.score for each in reports], found


each_server = pytest.mark.parametrize("write", [python_server, java_server])
each_seed = pytest.mark.parametrize("seed", range(30))


@each_server
@each_seed
def test_the_order_of_declarations_and_files_changes_nothing(write, seed):
    order = random.Random(seed)
    assert outcome(write, seed, ordered=lambda items: order.sample(list(items), len(items))) == outcome(
        write, seed
    )


@each_server
@each_seed
def test_comments_and_docstrings_that_spell_code_change_nothing(write, seed):
    words = random.Random(seed)
    assert outcome(write, seed, remark=lambda: words.choice(SPELT)) == outcome(write, seed)


@each_server
def test_the_seeds_reach_both_verdicts_of_the_rules_that_follow_calls(write):
    verdicts = [outcome(write, seed)[0] for seed in range(30)]
    for rule in ("adapter-data-access", "stdout-on-stdio", "absolute-data-path"):
        assert {each[rule] for each in verdicts} >= {"pass", "fail"}
