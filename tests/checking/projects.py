"""Small projects on disk, checked in-process as the command would."""

from pathlib import Path

from conformance.checking.runs import check_groups, read_groups
from conformance.checking.settings import Flags

HEAD = 'from fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
SNAKE = "tool-name-snake-case"


def tool(name):
    return f'@mcp.tool\ndef {name}() -> str:\n    """Look one record up by its exact key."""\n    return ""\n'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def run(*paths, **flags):
    return check_groups(read_groups(paths or ["."], Flags(**flags)))


def labels(report):
    return [found.subject.label for found in report.findings]
