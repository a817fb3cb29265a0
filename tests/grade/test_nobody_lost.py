import errno
import os
import unicodedata
from pathlib import Path

import pytest

from conformance.checking.settings import load_settings
from conformance.grade.roster import open_class
from conformance.grade.run import grade_class
from conformance.grade.unpacking import unpack
from conformance.model.errors import UsageError
from conformance.source.archives import Limits
from tests.grade.classroom import python_project, tarred, under, write, zipped

GOOD = python_project()
APART = unicodedata.normalize("NFD", "Zoé")


@pytest.fixture(params=["folder", "zip"])
def handed_in(request, tmp_path):
    """The files of each student's project, and the warnings."""

    def run(files):
        if request.param == "zip":
            path = write(tmp_path, {"class.zip": zipped(under("TP", files))}) / "class.zip"
        else:
            path = write(tmp_path / "class", files)
            if len(list(path.iterdir())) < len({name.partition("/")[0] for name in files}):
                pytest.skip("this file system takes both spellings for one name")
        found, told = {}, []
        with open_class(path, None, told.append) as hand_ins:
            for rank, each in enumerate(hand_ins):
                root = unpack(each.members, tmp_path / str(rank), Limits()).root
                found[each.name] = sorted(file.name for file in root.iterdir())
        return found, told

    return run


def test_names_that_differ_in_unicode_form_stay_two_students(handed_in):
    found, _ = handed_in({"Zoé/a.py": "", f"{APART}/{APART}.py": ""})
    assert list(found) == ["Zoé (Zoé/ 2)", "Zoé (Zoé/)"]
    assert sorted(found.values()) == [["Zoé.py"], ["a.py"]]


def test_so_do_their_archives(handed_in):
    found, _ = handed_in({"Zoé.zip": zipped({"a.py": ""}), f"{APART}.zip": zipped({"b.py": ""})})
    assert sorted(found.values()) == [["a.py"], ["b.py"]]


def test_one_moodle_id_under_two_names_is_not_merged(handed_in):
    files = {"Al_7_assignsubmission_file/a.py": "", "Red_7_assignsubmission_file/b.py": ""}
    files["Default group_assignsubmission_file/c.py"] = ""
    assert handed_in(files)[0] == {"Al": ["a.py"], "Default group": ["c.py"], "Red": ["b.py"]}


def test_a_name_may_start_with_a_dot(handed_in):
    work = {".al/a.py": "", ".bo.zip": zipped({"b.py": ""}), ".NET_7_assignsubmission_file/c.pdf": ""}
    litter = {".venv/bin/x.py": "", ".idea/x.xml": "", ".gitignore": "", "._.bo.zip": "", ".cy/notes.txt": ""}
    found, told = handed_in(work | litter)
    assert found == {".al": ["a.py"], ".bo": ["b.py"], ".NET": ["c.pdf"]}
    assert [each.partition(":")[0] for each in told] == [".cy"]


@pytest.mark.parametrize("mode", ["w", "w:gz"])
@pytest.mark.parametrize("name", ["al.zip", "al.tar"])
def test_a_tar_is_read_whatever_its_name(handed_in, name, mode):
    assert handed_in({name: tarred({"PKG-INFO": "", "a.py": ""}, mode)})[0] == {"al": ["PKG-INFO", "a.py"]}


@pytest.mark.parametrize("step", ["mkdir", "open"])
@pytest.mark.parametrize("code", [errno.ENOSPC, errno.EDQUOT])
def test_a_full_disk_is_no_students_fault(tmp_path, monkeypatch, step, code):
    write(tmp_path, {"al.zip": zipped(GOOD)})
    real, settings = getattr(Path, step), load_settings("workshop")

    def full(path, *args, **options):
        if "project" in path.parts:
            raise OSError(code, os.strerror(code))
        return real(path, *args, **options)

    monkeypatch.setattr(Path, step, full)
    with pytest.raises(UsageError, match="temporary folder could not be written"):
        grade_class(tmp_path, settings)
