"""A mutant proves something only if the real compiler accepts it."""

import copy as copying
import json
import shutil
import subprocess
import sys
import tomllib
from xml.etree import ElementTree

import pytest

from conformance.languages import open_tree, read
from conformance.mutation.plan import plan_mutants
from tests import live
from tests.mutation.own_operators import EDITS, operator_of
from tests.mutation.support import WORKSHOP, mutants_of, write_copy
from tests.samples.locations import CHECKOUT, FASTMCP, QUARKUS, SPRING

# One process for all: starting the SDK costs far more than loading a server.
LIST_EACH = """
import asyncio, json, runpy, sys
from fastmcp import Client
from tests import live

async def served(path):
    sys.modules.pop("catalogue", None)
    sys.path[0] = path.removesuffix("server.py")
    async with Client(runpy.run_path(path)["mcp"]) as client:
        return await live.served(client.session)

print(json.dumps([asyncio.run(served(path)) for path in sys.argv[1:]]))
"""


def meant_to_parse(tree):
    return [mutant for mutant in mutants_of(tree) if mutant.operator.rule != "source-parses"]


def of_own_operators(tree):
    operators = [operator_of(edit, subject) for edit in EDITS.values() for subject in ("handler", "argument")]
    return plan_mutants(tree, read(tree), WORKSHOP, operators)


def test_python_mutants_compile():
    tree = open_tree(FASTMCP)
    mutants = meant_to_parse(tree)
    assert len(mutants) > 40
    for mutant in mutants:
        copy = mutant.apply(tree)
        for file in copy.ending(".py"):
            compile(file.text, mutant.operator.id, "exec")
        assert "project" in tomllib.loads(copy.files["pyproject.toml"].text)


def pascal(name):
    return name.title().replace("_", "")


def camel(name):
    return name[0] + pascal(name)[1:]


NEW_NAMES = {
    "tool-name-camel-case": camel,
    "tool-name-from-method": camel,
    "tool-name-capitalised": lambda name: name.capitalize(),
    "tool-name-kebab-case": lambda name: name.replace("_", "-"),
    "tool-name-bad-constant": pascal,
    "tool-name-bad-concatenation": lambda name: name + "Now",
    "required-tool-renamed": lambda name: name + "_v2",
    "required-name-only-in-log": lambda name: "lookup_entry",
    "tool-renamed": lambda name: {"get_owner": "borrow_book", "search_services": "borrow_booka"}[name],
}
BRACKETS = ' 1) Quote "exact" values, as in f("a", [b]) or {c}; :-('


def new_text(operator, old, words):
    return {
        "removed": None,
        "blank": " ",
        "placeholder": "TODO: add a description",
        "repeats-name": words,
        "bad-constant": "Description goes here",
        "with-brackets": old + BRACKETS,
    }[operator.partition("text-")[2]]


def intended(mutant, original):
    """The listing that the mutant is meant to give, worked out without the product."""
    listing, operator, label = copying.deepcopy(original), mutant.operator.id, mutant.label
    tools, templates = listing["tools"], listing["resource_templates"]
    if operator in NEW_NAMES:
        tools[NEW_NAMES[operator](label)] = tools.pop(label)
    elif operator == "uri-renamed":
        templates[f"renamed-{label}"] = templates.pop(label)
    elif mutant.operator.rule == "tool-description" or operator == "text-with-brackets":
        tools[label][0] = new_text(operator, tools[label][0], label.replace("_", " "))
    elif mutant.operator.rule == "template-description":
        templates[label] = new_text(operator, templates[label], "service record")
    elif mutant.operator.rule == "argument-description":
        owner, name = label.split(".")
        argument = (tools | listing["prompts"])[owner][1][name]
        argument[0] = new_text(operator, argument[0], "The " + name.replace("_", " "))
    return listing


def without_blanks(listing):
    """The SDK strips a blank docstring, but serves a blank attribute."""
    return json.loads(json.dumps(listing).replace('" "', "null"))


def real_listings(copies, tmp_path):
    folders = [write_copy(copy, tmp_path / str(rank)) for rank, copy in enumerate(copies)]
    for folder in folders:
        shutil.copy(FASTMCP / "catalogue.json", folder)
    command = [sys.executable, "-B", "-c", LIST_EACH, *(folder / "server.py" for folder in folders)]
    done = subprocess.run(command, cwd=CHECKOUT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_edited_arguments_annotations_and_schemas_start_on_the_real_sdk(tmp_path):
    tree = open_tree(FASTMCP)
    copies = [mutant.apply(tree) for mutant in of_own_operators(tree) if mutant.subject.kind != "resource"]
    assert len(copies) > 40
    for copy, listing in zip(copies, real_listings(copies, tmp_path), strict=True):
        read_tools = {it.name: {each.name for each in it.arguments} for it in read(copy).servers[0].tools}
        assert {name: set(arguments) for name, (_, arguments, *_) in listing["tools"].items()} == read_tools


def test_the_real_listing_changes_as_intended_and_in_no_other_way(tmp_path):
    tree = open_tree(FASTMCP)
    mutants = [
        mutant
        for mutant in mutants_of(tree)
        if mutant.operator.id in NEW_NAMES
        or (mutant.operator.rule or "-description").endswith("-description")
    ]
    original, *listings = real_listings([tree, *(mutant.apply(tree) for mutant in mutants)], tmp_path)
    assert len(listings) > 100
    for mutant, listing in zip(mutants, listings, strict=True):
        assert without_blanks(listing) == without_blanks(intended(mutant, original)), mutant.diff(tree)


@pytest.mark.java
@pytest.mark.parametrize("sample", [QUARKUS, SPRING], ids=lambda path: path.name)
def test_java_mutants_compile_against_the_real_dependencies(tmp_path, sample):
    project = shutil.copytree(sample, tmp_path / "project")
    live.maven(project, "dependency:build-classpath", "-Dmdep.outputFile=classpath")
    tree = open_tree(sample)
    mutants = [*meant_to_parse(tree), *of_own_operators(tree)]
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
