"""A server of the official SDK really serves what `inspect` reads in its sources."""

import json
import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner
from mcp import StdioServerParameters

from conformance.cli import main
from tests import live
from tests.samples.inspecting import inspected

PROJECT = Path(__file__).parent / "running_sdk"
FIELDS = ("annotations", "outputSchema", "_meta")


def details(entries):
    return {each["name"]: [each.get(field) for field in FIELDS] for each in entries}


async def served_with_details(client):
    entries = [*(await client.list_tools()).tools, *(await client.list_resources()).resources]
    dumped = (each.model_dump(by_alias=True, exclude_none=True) for each in entries)
    return await live.served(client), client.instructions, details(dumped)


@pytest.mark.java
def test_the_listings_agree(tmp_path):
    copy = shutil.copytree(PROJECT, tmp_path / "shelf")
    read = inspected(copy)
    shaped = json.loads(CliRunner().invoke(main, ["inspect", str(copy), "--format", "mcp"]).stdout)
    live.maven(copy, "compile", "dependency:copy-dependencies")
    path = os.pathsep.join(str(copy / "target" / each) for each in ("classes", "dependency/*"))
    command = StdioServerParameters(command="java", args=["-cp", path, "demo.Shelf"])
    served, instructions, given = live.ask(command, served_with_details)
    assert instructions == shaped["instructions"]
    assert given == details(shaped["tools"] + shaped["resources"])
    assert len(served["tools"]) == 4
    assert served == read
