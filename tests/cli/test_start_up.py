"""How the command starts and ends. Most of a small check is imports: these are those it does without."""

import subprocess
import sys
from pathlib import Path

import pytest

from conformance.model.patterns import matches
from tests.samples.locations import FASTMCP

LIBRARIES = "anthropic,griffe,jinja2,jsonpath_rfc9535,jsonschema_rs,libcst,mcp,openai,openpyxl,packaging"
UNNEEDED = (
    f"{{{LIBRARIES},pathspec,rich,scipy,tree_sitter*,yaml}}.**",
    "{asyncio,configparser,difflib,email,hashlib,logging,multiprocessing,socket,subprocess,xml}.**",
    "conformance.{api,compare,contract,evals,grade,judge,llm,mutation}.**",
    "conformance.analysis.{answers,arguments,changes,reach,shipped,taint}",
    "conformance.checking.{baseline,canned,unknowns}",
    "conformance.checking.kinds.{delegation,effects,failures,listening,portability,queries,shipped,sinks}",
    "conformance.edit.**",
    "conformance.workers.cache",
    "conformance.languages.{java,typescript}.{reader,editor,editing,flow,frameworks,interpreter}.**",
    "conformance.languages.python.{*editor,mender,flow.outlines,listing.flaws.low_level}",
    "conformance.report.check.{hosted,html,junit,markdown,sarif,text}",
)


def test_a_small_check_imports_nothing_that_it_does_not_use():
    check = ["check", FASTMCP, "--no-config", "--no-cache", "--format", "json"]
    # Unlike sys.modules, this trace covers the worker, whose own errors go nowhere.
    program = (
        "import os, sys\n"
        "class Trace:\n"
        "    def find_spec(name, path, target=None, errors=os.dup(2)):\n"
        "        os.write(errors, f'{name}\\n'.encode())\n"
        "sys.meta_path.insert(0, Trace)\n"
        "from conformance.__main__ import run; run()"
    )
    done = subprocess.run([sys.executable, "-c", program, *check], capture_output=True, text=True, check=True)
    imported = done.stderr.split()

    assert "conformance.cli.check" in imported
    assert sys.platform != "linux" or "conformance.languages.python.reader" in imported
    assert [name for name in imported if matches(name, UNNEEDED)] == []


def ending(body, **streams):
    """Runs the launcher with another command in the place of ours."""
    program = (
        "import atexit, sys, threading, conformance.cli, conformance.__main__\n"
        f"def main():\n {body}\n"
        "conformance.cli.main = main\n"
        "conformance.__main__.run()"
    )
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([sys.executable, "-E", "-c", program], text=True, **streams)


def test_the_quick_exit_comes_after_threads_clean_ups_and_buffered_output():
    done = ending(
        "atexit.register(print, 'cleaned'); threading.Timer(0.1, print, ['waited']).start(); sys.exit(3)"
    )

    assert (done.returncode, done.stdout) == (3, "waited\ncleaned\n")


@pytest.mark.parametrize("body", ["sys.exit('no good')", "raise ValueError('no good')"])
def test_an_exit_without_a_status_is_left_to_python(body):
    done = ending(body)

    assert done.returncode == 1
    assert "no good" in done.stderr


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_output_that_cannot_be_written_never_ends_in_success():
    with Path("/dev/full").open("w") as full:
        assert ending("print('lost'); sys.exit(0)", stdout=full).returncode != 0
