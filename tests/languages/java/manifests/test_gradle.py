import re

import pytest

from conformance.languages.java.manifests.gradle import Gradle
from conformance.model.facts import Unknown
from conformance.model.spans import Edit
from conformance.source.tree import Tree

CATALOGUE = """[versions]\nmcp = "1"\n[bundles]\nall = ["mcp-core"]
[libraries]\nmcp-core = { module = "org.mcp:core", version.ref = "mcp" }"""


def tree_of(script, root=""):
    files = {"settings.gradle": "include 'app'", "gradle.properties": "v=1", "build.gradle": root}
    library = {"lib/build.gradle": "dependencies { api 'org.mcp:core:1' }"}
    return Tree.of({**files, **library, "app/build.gradle": script, "gradle/libs.versions.toml": CATALOGUE})


def declared(tree):
    return Gradle(tree).declared("app", re.compile("org.mcp:core"))


@pytest.mark.parametrize(
    "line",
    [
        "implementation 'org.mcp:core:1' // the server",
        'implementation(\n"org.mcp:core:${v}"\n) {\n exclude(group = "x")\n}',
        "implementation group: 'org.mcp',\n name: 'core', version: '1'",
        'api(group = "org.mcp", name = "core", version = v)',
        "implementation(libs.mcp.core)",
        "implementation libs.bundles.all",
        "implementation project(':lib')",
    ],
)
def test_a_declaration_is_found_and_can_be_deleted(line):
    tree = tree_of(f"plugins {{ id 'java' }}\ndependencies {{\n{line}\nimplementation 'a:b:2'\n}}")
    (found,) = declared(tree)
    assert found.version == "1"
    assert declared(tree.edited([Edit(found.location, "")])) == ()


@pytest.mark.parametrize(
    "script",
    [
        "dependencies {\n// implementation 'org.mcp:core:1'\n/* api 'org.mcp:core:1' */ }",
        "dependencies { testImplementation 'org.mcp:core:1' }",
        "dependencies { constraints { implementation 'org.mcp:core:1' } }",
        "dependencies { implementation(platform('org.mcp:core:1')) }",
    ],
)
def test_what_declares_nothing(script):
    assert declared(tree_of(script)) == ()


@pytest.mark.parametrize(
    "script",
    [
        "plugins { id 'acme.conventions' }",
        "apply from: 'shared.gradle'",
        "dependencies { implementation coordinates() }",
        "dependencies { implementation libs.absent }",
        "dependencies { if (flag) { implementation 'org.mcp:core:1' } }",
    ],
)
def test_what_may_hide_a_declaration_is_unknown(script):
    assert isinstance(declared(tree_of(script)), Unknown)


@pytest.mark.parametrize(
    ("block", "count"),
    [("subprojects", 1), ("project(':app')", 1), ("project(':lib')", 0), ("buildscript", 0)],
)
def test_the_root_script_configures_subprojects(block, count):
    assert len(declared(tree_of("", f"{block} {{ dependencies {{ api 'org.mcp:core:1' }} }}"))) == count
