import ntpath
from types import SimpleNamespace

import pytest

from conformance.source import paths


@pytest.mark.parametrize(
    ("path", "start", "shown"),
    [
        (r"C:\work\shop\server.py", r"C:\work", "shop/server.py"),
        (r"C:\baseline.json", r"C:\work", "../baseline.json"),
        (r"D:\shop\server.py", r"C:\work", "D:/shop/server.py"),
        (r"\\host\share\server.py", r"C:\work", "//host/share/server.py"),
    ],
)
def test_a_path_on_another_drive_stays_whole(monkeypatch, path, start, shown):
    monkeypatch.setattr(paths, "os", SimpleNamespace(path=ntpath))
    assert paths.relative_path(path, start) == shown
