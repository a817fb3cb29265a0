import errno
import itertools
import os
from pathlib import Path

import pytest

from conformance.model.errors import UsageError
from conformance.report.grade.folder import LEDGER, replace_files


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.is_file() and p.read_bytes() for p in folder.rglob("*")}


@pytest.mark.parametrize(("owner", "step"), [(os, "fsync"), (Path, "rename")])
@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_the_previous_output(tmp_path, monkeypatch, owner, step, fault):
    replace_files(tmp_path, {"a": b"1", "edited": b"1", "old/b": b"1"})
    (tmp_path / "edited").write_bytes(b"mine")
    before, real, countdown = contents(tmp_path), getattr(owner, step), 0

    def failing(*args):
        nonlocal countdown
        countdown -= 1
        if countdown == 0:
            raise fault
        return real(*args)

    monkeypatch.setattr(owner, step, failing)
    for failures in itertools.count():
        countdown = failures + 1
        try:
            replace_files(tmp_path, {"a": b"2", "edited": b"2", "new/c": b"2"})
            break
        except (UsageError, KeyboardInterrupt):
            assert contents(tmp_path) == before
    assert failures >= 4
    after = {name: data for name, data in contents(tmp_path).items() if data and name != LEDGER}
    assert after == {"a": b"2", "edited": b"2", "new/c": b"2", "kept/1/edited": b"mine"}
    assert not (tmp_path / "old").exists()
