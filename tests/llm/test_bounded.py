import signal
import subprocess
import sys
import threading
import time
from functools import partial

import pytest

from conformance.llm.bounded import run_bounded
from conformance.llm.journal import Journal


def test_tasks_run_together_up_to_the_bound_and_keep_their_order():
    together, threads, told = threading.Barrier(3, timeout=20), set(), []

    def task(number):
        threads.add(threading.get_ident())
        together.wait()
        time.sleep((6 - number) / 500)
        return number

    results = run_bounded([partial(task, n) for n in range(6)], 3, lambda *step: told.append(step))
    assert (results, len(threads)) == (list(range(6)), 3)
    assert told == [(done, 6) for done in range(7)]


def test_no_task_is_no_result():
    assert run_bounded([], 4) == []


def test_a_failure_lets_those_under_way_end_and_starts_no_other():
    started, ended = threading.Barrier(2, timeout=20), []

    def fail():
        started.wait()
        raise KeyError("broken")

    def slow():
        started.wait()
        time.sleep(0.3)
        ended.append("slow")

    with pytest.raises(KeyError, match="broken"):
        run_bounded([fail, slow, lambda: ended.append("late")], 2)
    assert ended == ["slow"]


INTERRUPTED = """
import signal, sys, time
from conformance.llm.bounded import run_bounded
from conformance.llm.journal import Journal

signal.signal(signal.SIGINT, signal.default_int_handler)
journal = Journal(sys.argv[1])
tasks = [lambda: time.sleep(600), lambda: journal.put("score", "a", 1)]
try:
    run_bounded(tasks, 2, lambda done, total: done and print("saved", flush=True))
except KeyboardInterrupt:
    sys.exit(130)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_ctrl_c_waits_for_nothing_and_keeps_what_arrived(tmp_path):
    command = [sys.executable, "-c", INTERRUPTED, tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout.readline() == "saved\n"
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20) == ("", "")
        finally:
            process.kill()
    assert process.returncode == 130
    assert Journal(tmp_path).get("score", "a") == 1
