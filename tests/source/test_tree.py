import pytest

from conformance.languages import open_tree
from conformance.model.errors import UsageError
from conformance.model.spans import Edit
from conformance.source.tree import Tree


def write(root, *names):
    for name in names:
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("")


def test_skips_what_is_not_the_projects_own_source(tmp_path):
    kept = ["app/build/__init__.py", "server.py", "src/main/java/com/example/test/A.java"]
    skipped = [
        "tests/a.py",
        "test_a.py",
        "target/A.java",
        "build/lib/a.py",
        "env/a.py",
        ".git/a.py",
        "old/a.py",
    ]
    write(tmp_path / "tests", *kept, *skipped, "env/pyvenv.cfg")
    (tmp_path / "tests/.gitignore").write_text("old/\n!\n")
    assert sorted(open_tree(tmp_path / "tests").files) == kept


@pytest.mark.parametrize("given", ["src/pkg", "src/pkg/server.py", "src"])
def test_part_of_a_project_finds_its_manifest(tmp_path, given):
    write(tmp_path, "pyproject.toml", "src/pkg/__init__.py", "src/pkg/server.py", "other.py")
    tree = open_tree(tmp_path / given)
    assert "pyproject.toml" in tree.files
    assert tree.in_focus("src/pkg/server.py")
    assert not tree.in_focus("other.py")


def test_a_strangers_manifest_above_is_not_used(tmp_path):
    write(tmp_path, "pyproject.toml", "submissions/a/server.py")
    assert list(open_tree(tmp_path / "submissions/a").files) == ["server.py"]


def test_missing_path(tmp_path):
    with pytest.raises(UsageError, match="no such file"):
        open_tree(tmp_path / "nowhere")


def test_an_edit_leaves_the_original_and_shares_the_rest():
    tree = Tree.of({"a.py": "é = 1\n", "b.py": ""})
    copy = tree.edited([Edit(tree.files["a.py"].span(4, 5), "2")])
    assert (tree.files["a.py"].text, copy.files["a.py"].text) == ("é = 1\n", "é = 2\n")
    assert copy.files["b.py"] is tree.files["b.py"]
