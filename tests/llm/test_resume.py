"""A real process, stopped while a request is under way, then started again."""

import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from tests.model_server import KEY, Answer

SUITE = Path(__file__).parents[2] / "examples/evals/catalogue.toml"


@pytest.mark.skipif(sys.platform == "win32", reason="sends POSIX signals")
@pytest.mark.parametrize("name", ["SIGINT", "SIGKILL"])
def test_a_stopped_eval_asks_only_for_what_it_lacks(tmp_path, model_server, name):
    waiting = threading.Event()

    def hang(body):
        waiting.set()
        return Answer(delay=600)

    model_server.use()
    model_server.script("first", "second", hang)
    model_server.default = f"later, with {KEY}"
    command = [sys.executable, "-m", "conformance", "eval", SUITE, "--run-dir", tmp_path]
    command += ["--concurrency", "1", "--case", "no tool needed", "--repeats", "2"]
    with subprocess.Popen(
        command,
        stderr=subprocess.PIPE,
        text=True,
        # A test run in the background inherits an ignored Ctrl-C.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            assert waiting.wait(60)
            process.send_signal(signal.Signals[name])
            assert "Traceback" not in process.communicate(timeout=20)[1]
        finally:
            process.kill()
    assert process.returncode == (130 if name == "SIGINT" else -signal.SIGKILL)
    resumed = subprocess.run(command, capture_output=True, text=True, check=True)
    assert len(model_server.requests) == 3 + 2
    assert "30 tokens were replayed" in resumed.stdout
    assert KEY not in (tmp_path / "journal.jsonl").read_text()
