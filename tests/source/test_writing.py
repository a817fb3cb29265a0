import os

import pytest

from conformance.model.errors import UsageError
from conformance.source.writing import write_whole


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o600)
    (tmp_path / "link").symlink_to("real")
    write_whole(tmp_path / "link", "é\n")
    assert (tmp_path / "real").read_bytes() == b"\xc3\xa9\n"
    assert ((tmp_path / "real").stat().st_mode & 0o777, len(list(tmp_path.iterdir()))) == (0o600, 2)


def test_a_failure_leaves_the_old_file_and_no_draft(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(28, "No space left on device")

    (tmp_path / "report").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(UsageError, match="report: could not be written: No space left"):
        write_whole(tmp_path / "report", b"new")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole(tmp_path / "pipe", "text")
    assert (os.read(reader, 9), (tmp_path / "pipe").is_fifo()) == (b"text", True)
    os.close(reader)


@pytest.mark.parametrize(
    ("name", "cause"), [(".", "is a folder"), ("absent/report", "folder does not exist")]
)
def test_a_place_that_cannot_hold_a_file_is_refused(tmp_path, name, cause):
    with pytest.raises(UsageError, match=cause):
        write_whole(tmp_path / name, "")
