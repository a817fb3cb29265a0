"""The commands in the guides can be pasted into PowerShell."""

import re
from pathlib import Path

import pytest

from conformance.cli import main

ROOT = Path(__file__).parents[2]
COMMAND = re.compile(r"^ *(?:\$ )?((?:\w+=\S* +)*(?:mcp-conformance|mvn) [a-z-].*)", re.MULTILINE)
# A continued line, `VAR=x command`, a property that PowerShell splits at its dot, and what it reserves.
POSIX_ONLY = re.compile(r"\\$|^\w+=| -D\w+\.|&&| < |\{\}")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/guides/*.md"))], ids=lambda it: it.name
)
def test_no_command_needs_a_posix_shell(page):
    commands = COMMAND.findall(page.read_text(encoding="utf-8"))
    assert [each for each in commands if POSIX_ONLY.search(re.sub(r"'[^']*'", "", each))] == []


def test_a_pattern_is_kept_from_the_expansion_that_click_makes_on_windows():
    words = ["mutate", "src/*.py", "--reports", "target/*.xml", "--sample", "3"]
    assert main.with_patterns_kept(words) == ["mutate", "src/*.py", "--reports=target/*.xml", "--sample", "3"]
    assert main.with_patterns_kept(["--help"]) == ["--help"]
