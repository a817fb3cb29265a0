import os
import signal
import time

import pytest

from conformance.checking import isolation, load_settings
from conformance.checking.engine import read_listing
from conformance.languages import open_tree
from conformance.model.errors import UsageError
from conformance.source import activity
from conformance.workers import pool
from tests.shop import SERVER, fill


def fragile_parser(file):
    if file.text == "crash":
        os.kill(os.getpid(), signal.SIGSEGV)
    if file.text == "swell":
        bytearray(4 * 10**9)
    while file.text == "spin":
        pass
    if file.text == "wait":
        time.sleep(60)
    return file.problem.detail if file.problem else "read"


def parse_all(path, settings):
    activity.PARSE_SECONDS = 0.05
    return {
        name: file.derived(fragile_parser) for name, file in open_tree(path, settings.skips).files.items()
    }


def die_on_b(path, settings):
    return os._exit(9) if path == "b" else path


@pytest.fixture(params=["fork", "spawn"])
def either_start(request, monkeypatch):
    monkeypatch.setattr(pool, "can_fork", lambda: request.param == "fork")


@pytest.mark.usefixtures("either_start")
def test_each_way_to_stop_a_parser_is_named(tmp_path):
    fill(tmp_path, {f"{text}.py": text for text in ("crash", "fine", "spin", "swell", "wait")})
    assert isolation.isolated(parse_all, tmp_path, load_settings()) == {
        "crash.py": "the parser crashed or ran out of memory",
        "fine.py": "read",
        "spin.py": "the parser took too long",
        "swell.py": "the parser ran out of memory",
        "wait.py": "the parser took too long",
    }


@pytest.mark.usefixtures("either_start")
def test_a_death_outside_parsing_costs_one_path():
    settings = load_settings()
    first, error, last = isolation.each_isolated(die_on_b, [(path, settings) for path in "abc"], jobs=1)
    assert (first, str(error), last) == ("a", "b: the analysis crashed or ran out of memory", "c")


def test_restarts_are_bounded(tmp_path, monkeypatch):
    monkeypatch.setattr(isolation, "MAX_RESTARTS", 1)
    with pytest.raises(UsageError, match="2 files stopped a parser"):
        isolation.isolated(parse_all, fill(tmp_path, {"a.py": "crash", "b.py": "crash"}), load_settings())


def test_a_bad_path_is_returned_and_not_raised(tmp_path):
    told = []
    paths = [tmp_path / "missing", fill(tmp_path / "good", {"server.py": SERVER})]
    tasks = [(path, load_settings()) for path in paths]
    error, reading = isolation.each_isolated(
        read_listing, tasks, progress=lambda *counts: told.append(counts)
    )
    assert isinstance(error, UsageError)
    assert [server.name for server in reading.servers] == ["shop"]
    assert told == [(0, 2), (1, 2), (2, 2)]
