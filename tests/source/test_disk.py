"""The recorder sees each change, and reading takes no look at the disk without it."""

import ast
import builtins
import io
import os
import shutil
import sys
from pathlib import Path

import pytest

import conformance
from conformance import languages
from conformance.checking import load_settings
from conformance.checking.findings import apply_rules
from conformance.checking.helper_files import with_its_servers
from conformance.source import disk

PACKAGE = Path(conformance.__file__).parent
SAMPLES = Path(__file__).parents[2] / "sample_servers"
LOOKS = {
    *("glob", "rglob", "iterdir", "scandir", "listdir", "stat", "lstat", "access", "readlink", "realpath"),
    *("is_dir", "is_file", "is_symlink", "exists", "lexists", "isdir", "isfile", "islink", "samefile"),
    *("read_bytes", "read_text", "getsize"),
}
# They work before or after the workers, on every run.
NEVER_CACHED = {
    *("checking/baseline", "checking/config", "checking/isolation", "checking/merging", "checking/nested"),
    *("checking/salvage", "checking/settings", "checking/fixes/plans"),
    *("source/archives", "source/disk", "source/records", "source/tables", "source/writing", "source/files"),
}


def listed(missing):
    with pytest.raises(FileNotFoundError):
        disk.entries(missing)


def rewrite(folder):
    before = (folder / "a").stat()
    (folder / "a").write_text("two")
    os.utime(folder / "a", ns=(before.st_atime_ns, before.st_mtime_ns))


@pytest.mark.parametrize(
    ("look", "change"),
    [
        (lambda it: disk.content(it / "a"), rewrite),
        (lambda it: disk.size(it / "a"), lambda it: (it / "a").unlink()),
        (lambda it: disk.exists(it / "b"), lambda it: (it / "b").symlink_to("nowhere")),
        (lambda it: disk.is_folder(it / "b"), lambda it: (it / "b").mkdir()),
        (lambda it: disk.real_path(it / "b"), lambda it: (it / "b").symlink_to("a")),
        (disk.entries, lambda it: (it / "a").rename(it / "b")),
        (lambda it: disk.glob(it, "*.py"), lambda it: (it / "b.py").touch()),
        (lambda it: listed(it / "b"), lambda it: (it / "b").mkdir()),
    ],
)
def test_a_look_holds_until_its_answer_changes(tmp_path, look, change):
    (tmp_path / "a").write_text("one")
    with disk.recording() as looks:
        look(tmp_path)
    assert disk.still_hold(looks)
    change(tmp_path)
    assert not disk.still_hold(looks)


def test_a_file_that_changes_during_the_work_never_holds(tmp_path):
    file = tmp_path / "a"
    with disk.recording() as looks:
        for text in ("one", "two"):
            file.write_text(text)
            disk.content(file)
    for text in ("one", "two"):
        file.write_text(text)
        assert not disk.still_hold(looks)


@pytest.mark.parametrize("sample", ["flawed", "spring", "quarkus", "typescript"])
def test_checking_touches_a_project_only_through_the_recorder(tmp_path, monkeypatch, sample):
    project = shutil.copytree(SAMPLES / f"catalogue_{sample}", tmp_path / "project")
    settings = load_settings("workshop", required_tools=["find_service"])
    callers = []

    def watched(call):
        def watching(path=".", *others, **named):
            if not isinstance(path, int) and os.fsdecode(path).startswith(str(tmp_path)):
                frame = sys._getframe(1)
                while not frame.f_globals["__name__"].startswith(("conformance.", "tests.")):
                    frame = frame.f_back
                callers.append(frame.f_globals["__name__"])
            return call(path, *others, **named)

        return watching

    with monkeypatch.context() as patch:
        for name in ("stat", "lstat", "scandir", "listdir", "access", "readlink", "open"):
            patch.setattr(os, name, watched(getattr(os, name)))
        for module in (io, builtins):
            patch.setattr(module, "open", watched(module.open))
        tree = languages.open_tree(project)
        assert apply_rules(*with_its_servers(tree, languages.read(tree), settings.skips), settings).servers
    assert set(callers) == {disk.__name__}


def test_no_module_that_reads_projects_spells_a_look_of_its_own():
    """It also covers the branches that no sample takes. The files that we ship are in every key."""
    strays = []
    for path in (
        it for top in ("source", "languages", "analysis", "checking") for it in (PACKAGE / top).rglob("*.py")
    ):
        name, text = path.relative_to(PACKAGE).with_suffix("").as_posix(), path.read_text("utf-8")
        if name in NEVER_CACHED or "__file__" in text or "conformance.source.data " in text:
            continue
        if any(f".{look}(" in text for look in LOOKS) or "os.walk(" in text:
            called = (ast.unparse(it.func) for it in ast.walk(ast.parse(text)) if isinstance(it, ast.Call))
            looks = (it for it in called if it == "os.walk" or ("." in it and it.rpartition(".")[2] in LOOKS))
            strays += [f"{name}: {it}" for it in looks if not it.startswith(("disk.", "self."))]
    assert strays == []
