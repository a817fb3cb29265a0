"""The README's first screen shows what the product really prints."""

import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from conformance.cli import main

ROOT = Path(__file__).parents[2]


def test_the_finding_is_real_output(monkeypatch):
    monkeypatch.chdir(ROOT)
    readme = Path("README.md").read_text("utf-8")
    ((command, shown),) = re.findall(r"```console\n\$ mcp-conformance (.*?)\n(.*?)```", readme, re.DOTALL)
    result = CliRunner().invoke(main, shlex.split(command))
    # The dots stand for the table of rules, and for nothing else.
    table = r"^\n\S.*\n(?:  (?:pass|fail|n/a) .*\n)+"
    assert re.sub(table, "...\n", result.output, flags=re.MULTILINE) == shown
    assert result.exit_code == 1
