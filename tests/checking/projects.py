"""Small projects on disk, checked as the command would."""

from pathlib import Path

import pytest

from conformance.checking.engine import check_sources
from conformance.checking.settings import Flags, SettingsByPath
from conformance.model.errors import UsageError

HEAD = 'from fastmcp import FastMCP\nmcp = FastMCP("shop")\n'
SNAKE = "tool-name-snake-case"


def tool(name):
    return f'@mcp.tool\ndef {name}() -> str:\n    """Look one record up by its exact key."""\n    return ""\n'


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text, "utf-8")


def run(*paths, write_baseline=None, **flags):
    return check_sources(paths or ["."], SettingsByPath(Flags(**flags)), write_baseline=write_baseline)


def combined_settings(*paths):
    settings = SettingsByPath(Flags())
    check_sources(paths, settings)
    return settings.combined()


def labels(report):
    return [found.subject.label for found in report.findings]


def refusal(action, *arguments, **options):
    """The message, with paths from the working folder."""
    with pytest.raises(UsageError) as raised:
        action(*arguments, **options)
    return str(raised.value).replace(f"{Path.cwd()}/", "")
