import re
import subprocess
import sys

import pytest

from conformance.checking.rules import Rule
from conformance.languages import PRIMARY, is_source, language_of, named
from conformance.model.errors import UsageError
from conformance.mutation.operators import ReplaceBody
from conformance.source.conventions import Conventions
from conformance.source.records import convert
from conformance.source.tree import Tree
from conformance.source.walk import Skips


def test_a_file_has_its_language_and_a_manifest_has_none():
    assert [language_of(name) for name in ("a/B.java", "a.py", "pom.xml")] == [
        named("java"),
        named("python"),
        None,
    ]
    assert not is_source("pyproject.toml")


def test_the_records_load_no_parser():
    code = "import sys, conformance.languages; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert [
        name for name in loaded if re.search(r"^(?:tree_sitter|yaml)|^conformance.*\.(?:reader|syntax)", name)
    ] == []


@pytest.mark.parametrize("given", ["", "src/a.ts"])
def test_conventions_are_all_that_a_walk_needs_of_a_new_language(tmp_path, given):
    new = Conventions(
        suffixes=(".ts", ".mjs"),
        manifests=("package.json",),
        other_files=re.compile(r"tsconfig\.json"),
        tests=re.compile(r"\.spec\.ts$"),
        generated_folders=re.compile("coverage"),
    )
    kept = ["b.mjs", "package.json", "src/a.ts", "tsconfig.json"]
    for name in (*kept, "src/a.spec.ts", "coverage/c.ts", "node_modules/d/e.ts", "f.json"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert sorted(Tree.open(tmp_path / given, Skips(), (*PRIMARY, new)).files) == kept


@pytest.mark.parametrize(
    ("kind", "table"),
    [(ReplaceBody, {"code": {"pyton": ""}}), (Rule, {"examples": {"pyton": {"bad": {}, "good": {}}}})],
)
def test_a_users_table_may_name_only_a_registered_language(kind, table):
    with pytest.raises(UsageError, match="unknown key 'pyton'; did you mean 'python'"):
        convert(table, kind, "own.toml")
