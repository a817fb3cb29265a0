"""Most of a small check is imports. These are the ones that it does without."""

import subprocess
import sys

from conformance.model.patterns import matches
from tests.samples.locations import FASTMCP

LIBRARIES = "anthropic,griffe,jinja2,jsonpath_rfc9535,jsonschema_rs,libcst,mcp,openai,openpyxl,packaging"
UNNEEDED = (
    f"{{{LIBRARIES},pathspec,rich,scipy,tree_sitter*,yaml}}.**",
    "{asyncio,configparser,difflib,email,logging,multiprocessing,socket,subprocess,xml}.**",
    "conformance.{api,compare,contract,evals,grade,judge,llm,mutation}.**",
    "conformance.analysis.{reach,taint}",
    "conformance.languages.{java,typescript}.{reader,editor,editing,flow,frameworks,interpreter}.**",
    "conformance.languages.python.{*editor,mender}",
    "conformance.report.check.{html,junit,markdown,sarif,text}",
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
        "from conformance.cli import main; main()"
    )
    done = subprocess.run([sys.executable, "-c", program, *check], capture_output=True, text=True, check=True)
    imported = done.stderr.split()

    assert "conformance.cli.check" in imported
    assert sys.platform != "linux" or "conformance.languages.python.reader" in imported
    assert [name for name in imported if matches(name, UNNEEDED)] == []
