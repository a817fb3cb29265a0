"""Installed as users install it, far from the checkout, the product still has its rules and operators."""

import json
import shutil
import subprocess
import sys

import pytest

from conformance.checking import load_settings
from tests.samples.locations import CHECKOUT, FASTMCP, QUARKUS, WORKSHOP

pytestmark = pytest.mark.download
UV = (sys.executable, "-m", "uv")


def run(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(scratch):
    """Built from the source distribution, so that a file left out of either shows."""
    run(*UV, "build", "--out-dir", scratch / "dist", CHECKOUT, cwd=scratch)
    [wheel] = (scratch / "dist").glob("*.whl")
    return wheel


def git_url(scratch):
    return f"git+{CHECKOUT.as_uri()}"


@pytest.mark.parametrize("origin", [built_wheel, git_url])
def test_an_installed_copy_checks_and_mutates(origin, tmp_path):
    run(*UV, "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run(*UV, "pip", "install", "--python", "env/bin/python", origin(tmp_path), cwd=tmp_path)
    product = tmp_path / "env/bin/mcp-conformance"

    for sample in (QUARKUS, FASTMCP):
        shutil.copytree(sample, tmp_path / sample.name)
        arguments = (sample.name, *WORKSHOP, "--format", "json")
        assert json.loads(run(product, "check", *arguments, cwd=tmp_path))["score"] == 10
        proof = json.loads(run(product, "mutate", *arguments, cwd=tmp_path))
        assert [rule["status"] for rule in proof["rules"]] == ["proven"] * len(
            load_settings("workshop").rules
        )
