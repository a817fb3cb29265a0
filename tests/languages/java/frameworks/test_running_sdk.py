"""A server of the official SDK really serves what `inspect` reads in its sources."""

import os
import shutil
from pathlib import Path

import pytest
from mcp import StdioServerParameters

from tests import live
from tests.samples.test_live import inspected

PROJECT = Path(__file__).parent / "running_sdk"


@pytest.mark.java
def test_the_listings_agree(tmp_path):
    copy = shutil.copytree(PROJECT, tmp_path / "shelf")
    read = inspected(copy)
    live.maven(copy, "compile", "dependency:copy-dependencies")
    path = os.pathsep.join(str(copy / "target" / each) for each in ("classes", "dependency/*"))
    served = live.ask(StdioServerParameters(command="java", args=["-cp", path, "demo.Shelf"]), live.served)
    assert len(served["tools"]) == 4
    assert served == read
