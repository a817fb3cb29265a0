"""What a student is told of a scorer that does not pass on the reference server."""

import shlex
import sys

import pytest
from click.testing import CliRunner

from conformance.cli import main
from tests.grade.classroom import python_project, under, write


@pytest.mark.parametrize(
    ("code", "lang", "told"),
    [
        ("import time; time.sleep(60)", "en", "<span>stopped after 0.2 s</span>"),
        ("raise SystemExit('expected 2 tools')", "fr", "code de sortie 1&#160;: expected 2 tools</span>"),
    ],
)
def test_the_cause_is_in_the_students_language_and_names_no_option(tmp_path, monkeypatch, code, lang, told):
    monkeypatch.chdir(tmp_path)
    write(tmp_path, under("class/zoe", python_project()) | under("ref", python_project()))
    scorer = ["--run-scorers", shlex.join([sys.executable, "-S", "-c", code, "{}"]), "--reference", "ref"]
    limits = ["--scorer-weight", "30", "--scorer-timeout", "0.2" if lang == "en" else "30"]
    result = CliRunner().invoke(main, ["grade", "class", "--output", "out", "--lang", lang, *scorer, *limits])
    assert result.exit_code == 0, result.output
    page = (tmp_path / "out/feedback/zoe.html").read_text("utf-8")
    assert told in page
    assert "baseline" not in page
