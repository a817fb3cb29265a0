import pytest

from conformance.languages.python.frameworks.versions import version_in_use
from conformance.languages.python.manifests import read_manifest
from conformance.model.spans import Edit
from conformance.source.tree import Tree


def manifest_of(tree):
    return read_manifest(tree, "", tree.ending(".py"))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("pyproject.toml", '[project]\ndependencies = [\n  # "FastMCP<3",\n  "FastMCP<3",\n  "other",\n]\n'),
        ("pyproject.toml", '[tool.poetry.dependencies]\nfastmcp = { version = "^2.3" }\nother = "*"\n'),
        ("requirements.txt", "# fastmcp\nfastmcp[cli] >=2, <3 ; python_version > '3'\nother\n"),
        ("setup.py", "setup(install_requires=['fastmcp~=2.3', 'other'])"),
        ("setup.py", "NEEDED = ['fastmcp~=2.3', 'other']\nsetup(install_requires=NEEDED)"),
        ("pyproject.toml", '[tool.poetry.group.main.dependencies]\nfastmcp = "^2.3"\nother = "*"\n'),
        ("pixi.toml", '[dependencies]\nfastmcp = ">=2,<3"\n[pypi-dependencies]\nother = "*"\n'),
        ("environment.yml", "channels:\n- a\ndependencies:\n- conda-forge::fastmcp=2.14\n- other\nname: b\n"),
        ("environment.yaml", "dependencies:\n  - 'fastmcp>=2,<3'  # pinned\n\n  - other\n"),
        ("environment.yml", "dependencies: [fastmcp=2.14, other]"),
        ("environment.yml", "dependencies:\n- pip:\n  - fastmcp<3\n  - other\n"),
        ("setup.cfg", "[options]\ninstall_requires =\n    fastmcp==2.*\n    other\n"),
        (
            "a-1.dist-info/METADATA",
            "Name: a\nRequires-Dist: fastmcp<3\nRequires-Dist: other\n\nRequires-Dist: prose",
        ),
        ("server.py", '# /// script\n# dependencies = ["fastmcp<3", "other"]\n# ///\n'),
    ],
)
def test_reads_a_dependency_and_can_remove_it(name, text):
    tree = Tree.of({name: text})
    manifest = manifest_of(tree)
    assert [it.name for it in manifest.dependencies] == ["fastmcp", "other"]
    assert version_in_use(manifest, "fastmcp")[:2] == (2, 14)
    without = manifest_of(tree.edited([Edit(manifest.dependencies[0].location, "")]))
    assert [it.name for it in without.dependencies] == ["other"]


@pytest.mark.parametrize("text", ["dependencies: [fastmcp", "dependencies:\n- pip:\n  - -r more.txt"])
def test_an_environment_that_may_declare_more(text):
    manifest = manifest_of(Tree.of({"environment.yml": text}))
    assert (manifest.complete, manifest.dependencies, manifest.problems) == (False, [], [])


def test_the_lock_file_wins():
    lock = '[[package]]\nname = "fastmcp"\nversion = "2.10.6"\n'
    tree = Tree.of({"requirements.txt": "fastmcp", "uv.lock": lock})
    assert version_in_use(manifest_of(tree), "fastmcp") == (2, 10, 6)


def test_a_broken_manifest_is_a_problem_and_proves_no_absence():
    manifest = manifest_of(Tree.of({"pyproject.toml": "[project]\nname = \n"}))
    assert (manifest.complete, manifest.problems[0].location.line) == (False, 2)


def test_included_requirements_are_read():
    files = {"requirements.txt": "-r deps/run.txt", "deps/run.txt": "-r base.txt\n-r ../requirements.txt"}
    manifest = manifest_of(Tree.of(files | {"deps/base.txt": "fastmcp"}))
    assert ([it.name for it in manifest.dependencies], manifest.complete) == (["fastmcp"], True)
    assert not manifest_of(Tree.of(files)).complete


def test_a_repository_may_hold_any_package():
    manifest = manifest_of(Tree.of({"requirements.txt": "git+https://example.org/a/fastmcp.git@main"}))
    assert ([it.name for it in manifest.dependencies], manifest.complete) == (["fastmcp"], False)


def test_a_list_that_setup_py_changes_is_not_trusted():
    setup = "NEEDED = ['other']\nNEEDED.append('fastmcp')\nsetup(install_requires=NEEDED)"
    assert not manifest_of(Tree.of({"setup.py": setup})).complete


def test_development_groups_declare_nothing():
    text = '[tool.poetry.group.dev.dependencies]\nfastmcp = "*"\n'
    assert manifest_of(Tree.of({"pyproject.toml": text})).dependencies == []
