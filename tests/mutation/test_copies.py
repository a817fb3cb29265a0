import os
import tempfile

import pytest

from conformance.languages import open_tree
from conformance.model.scorer import ScorerError
from conformance.model.spans import Edit, Span
from conformance.mutation.copies import scratch_copy
from conformance.source.tree import Tree


def fill(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text("x = 1\n")
    return folder


def names(folder):
    return {path.relative_to(folder).as_posix() for path in folder.rglob("*") if not path.is_dir()}


def commented(tree, name):
    return tree.edited([Edit(Span(tree.files[name].path), "// é\n")])


def test_the_whole_project_is_copied_but_not_what_tools_made(tmp_path):
    kept = {"pom.xml", ".mvn/jvm.config", "data/a.json", "tests/test_a.py", "src/target/A.java", "build/b"}
    made = (
        "target/A.class",
        ".git/HEAD",
        "env/pyvenv.cfg",
        "c/conda-meta/h",
        "src/__pycache__/a",
        "src/.git",
    )
    project = fill(tmp_path / "shop", *kept, *made)
    os.mkfifo(project / "pipe")
    (project / "build/b").chmod(0o4555)
    with scratch_copy(open_tree(project)) as copy:
        assert (copy.name, names(copy)) == ("shop", kept)
        assert (copy / "build/b").stat().st_mode & 0o7777 == 0o755
    assert not copy.parent.exists()


def test_encodings_and_line_ends_survive(tmp_path):
    (tmp_path / "A.java").write_bytes(b"// \xe8\r\nclass A {}\r\n")
    (tmp_path / "B.java").write_bytes(b"// mixed\r\nclass B {}\n")
    with scratch_copy(commented(open_tree(tmp_path), "A.java")) as copy:
        assert (copy / "A.java").read_bytes() == b"// \xe9\r\n// \xe8\r\nclass A {}\r\n"
        assert (copy / "B.java").read_bytes() == b"// mixed\r\nclass B {}\n"


def test_links_never_lead_out_of_the_copy_and_are_never_written_through(tmp_path):
    fill(tmp_path, "secret/key", "shop/sub/Real.java")
    project = tmp_path / "shop"
    (project / "out").symlink_to(tmp_path / "secret")
    (project / "key").symlink_to("../secret/key")
    (project / "sub/up").symlink_to(project)
    (project / "Link.java").symlink_to(project / "sub/Real.java")
    with scratch_copy(commented(open_tree(project), "Link.java")) as copy:
        assert sorted(path.name for path in copy.iterdir()) == ["Link.java", "sub"]
        assert (copy / "sub/up").resolve() == copy.resolve()
        assert (copy / "Link.java").read_text() == "// é\nx = 1\n"
        assert (copy / "sub/Real.java").read_text() == (project / "sub/Real.java").read_text() == "x = 1\n"


def test_a_part_of_a_project_is_copied_with_the_rest(tmp_path):
    fill(tmp_path, "pyproject.toml", "server.py", "data/a.json", ".env")
    with scratch_copy(open_tree(tmp_path / "server.py")) as copy:
        assert copy.name == "server.py"
        assert names(copy.parent) == {"pyproject.toml", "server.py", "data/a.json", ".env"}


def test_a_loose_file_does_not_bring_a_home_folder(tmp_path):
    home = fill(tmp_path / "home", "items.json", ".private", "photos/a.png")
    (home / "server.py").symlink_to(fill(tmp_path, "real.py") / "real.py")
    with scratch_copy(open_tree(home / "server.py")) as copy:
        assert names(copy.parent) == {"server.py", "items.json"}
        assert (copy.is_symlink(), copy.read_text()) == (False, "x = 1\n")


def test_a_copy_made_inside_the_project_does_not_copy_itself(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(fill(tmp_path, "a.py")))
    with scratch_copy(open_tree(tmp_path)) as copy:
        assert names(copy) == {"a.py"}


def test_a_tree_in_memory_is_written_out():
    with scratch_copy(Tree.of({"a/b/c.py": "", "a/b/d.py": ""})) as copy:
        assert (copy.name, names(copy)) == ("project", {"a/b/c.py", "a/b/d.py"})


def test_a_copy_that_fails_is_an_error(tmp_path):
    tree = open_tree(fill(tmp_path / "shop", "a.py"))
    (tmp_path / "shop").rename(tmp_path / "moved")
    with pytest.raises(ScorerError, match=r"could not be copied: .*shop"), scratch_copy(tree):
        pass
