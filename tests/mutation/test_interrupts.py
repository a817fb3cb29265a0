"""Real signals."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from conformance.mutation.interrupts import raise_if_interrupted, shielded, watching_signals
from tests.mutation.running import is_running, make_project, script

HANGS_ON_MUTANTS = """
    if text != open("shop/server.py").read():
        if os.fork() == 0:
            open(f"pids/{os.getppid()}", "w").close()
            open(f"pids/{os.getpid()}", "w").close()
        time.sleep(60)
"""


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.mark.parametrize(("number", "jobs"), [(signal.SIGINT, 1), (signal.SIGTERM, 2)])
def test_an_interrupted_run_leaves_no_copy_and_no_process(tmp_path, number, jobs):
    make_project(tmp_path / "shop")
    scratch, pids = tmp_path / "scratch", tmp_path / "pids"
    scratch.mkdir(), pids.mkdir()
    options = ["--scorer", script(tmp_path, HANGS_ON_MUTANTS), "--jobs", str(jobs), "--keep", "kept"]
    with subprocess.Popen(
        [sys.executable, "-m", "conformance", "mutate", "shop", *options, "--output", "report.txt"],
        cwd=tmp_path,
        env=os.environ | {"TMPDIR": str(scratch)},
        stderr=subprocess.PIPE,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            wait_for(lambda: len(list(pids.iterdir())) >= 2 * jobs or process.poll() is not None)
            assert len(list(scratch.iterdir())) == jobs
        finally:
            process.send_signal(number)
        assert (process.communicate(timeout=8)[1], process.returncode) == (b"error: interrupted\n", 130)
    wait_for(lambda: not any(is_running(pid.name) for pid in pids.iterdir()))
    assert list(scratch.iterdir()) == []
    assert {path.name for path in tmp_path.iterdir()} == {"shop", "scratch", "pids", "scorer.py"}


def test_only_the_first_signal_raises_and_the_handlers_come_back():
    before = signal.getsignal(signal.SIGTERM)
    with watching_signals():
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        signal.raise_signal(signal.SIGTERM)
    assert signal.getsignal(signal.SIGTERM) == before
    raise_if_interrupted()


def test_a_shield_puts_the_interruption_off_until_its_end():
    steps = []
    with watching_signals(), pytest.raises(KeyboardInterrupt), shielded():
        with shielded():
            steps.append("inner")
        signal.raise_signal(signal.SIGTERM)
        steps.append("cleaned")
    assert steps == ["inner", "cleaned"]


def test_an_ignored_signal_stays_ignored():
    before = signal.signal(signal.SIGHUP, signal.SIG_IGN)
    try:
        with watching_signals():
            assert signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
    finally:
        signal.signal(signal.SIGHUP, before)


def test_another_thread_leaves_the_signals_alone():
    def handler():
        with watching_signals():
            return signal.getsignal(signal.SIGTERM)

    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(handler).result() == signal.getsignal(signal.SIGTERM)
