"""A mutant proves something only if the real compiler accepts it."""

import json
import shutil
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from conformance.source.tree import Tree
from tests import live
from tests.mutate.support import mutants_of, write_copy
from tests.samples.locations import CHECKOUT, FASTMCP, QUARKUS

# One process for all: starting the SDK costs far more than loading a server.
LIST_EACH = """
import asyncio, json, runpy, sys
from fastmcp import Client
from tests import live

async def served(path):
    async with Client(runpy.run_path(path)["mcp"]) as client:
        return await live.served(client.session)

print(json.dumps([asyncio.run(served(path)) for path in sys.argv[1:]]))
"""


def meant_to_parse(tree):
    return [mutant for mutant in mutants_of(tree) if mutant.operator.rule != "source-parses"]


def test_python_mutants_compile():
    tree = Tree.open(FASTMCP)
    mutants = meant_to_parse(tree)
    assert len(mutants) > 40
    for mutant in mutants:
        copy = mutant.apply(tree)
        compile(copy.files["server.py"].text, mutant.operator.id, "exec")
        assert "project" in tomllib.loads(copy.files["pyproject.toml"].text)


def test_harmless_mutants_serve_the_same_but_for_the_renamed_uri(tmp_path):
    tree = Tree.open(FASTMCP)
    mutants = [mutant for mutant in mutants_of(tree) if mutant.operator.kind == "harmless"]
    copies = [tree, *(mutant.apply(tree) for mutant in mutants)]
    scripts = [write_copy(copy, tmp_path / str(rank)) / "server.py" for rank, copy in enumerate(copies)]
    command = [
        sys.executable,
        "-B",
        "-c",
        f"import sys; sys.path.append({str(FASTMCP)!r})" + LIST_EACH,
        *scripts,
    ]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    original, *listings = json.loads(done.stdout)
    renamed = json.loads(json.dumps(original).replace("service://", "renamed-service://"))
    assert listings == [renamed if mutant.operator.id == "uri-renamed" else original for mutant in mutants]


@pytest.mark.java
def test_java_mutants_compile_against_the_real_dependencies(tmp_path):
    project = shutil.copytree(QUARKUS, tmp_path / "project")
    live.maven(project, "dependency:build-classpath", "-Dmdep.outputFile=classpath")
    tree = Tree.open(QUARKUS)
    mutants = meant_to_parse(tree)
    assert len(mutants) > 40

    # A package for each mutant, so that one run of javac compiles them all.
    for rank, mutant in enumerate(mutants):
        copy = mutant.apply(tree)
        ElementTree.fromstring(copy.files["pom.xml"].text)
        (folder := tmp_path / f"m{rank}").mkdir()
        for file in copy.ending(".java"):
            text = file.text.replace("package org.example.catalogue;", f"package m{rank};")
            (folder / file.name.rpartition("/")[2]).write_text(text)
    classpath = (project / "classpath").read_text()
    command = [
        "javac",
        "-proc:none",
        "-cp",
        classpath,
        "-d",
        tmp_path / "classes",
        *tmp_path.glob("m*/*.java"),
    ]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
