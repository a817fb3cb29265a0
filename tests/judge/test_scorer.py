import json

import pytest

from tests.judge.support import answer, printed, project, run
from tests.model_server import Fault
from tests.schemas import faults

QUOTES = ['FastMCP("catalogue")']
TRIAL = ("--judge", "--profile", "workshop", "--select", "tool-description", "--repeats", 2)


def worth(points):
    return answer(points, 3, 2, 1, quotes=QUOTES)


@pytest.fixture
def folder(tmp_path, model_server):
    model_server.use()
    return project(tmp_path / "project")


def outcomes(document, kind):
    return {mutant["outcome"] for mutant in document["mutants"] if mutant["kind"] == kind}


@pytest.mark.parametrize(
    ("points", "defects", "harmless"),
    [
        (1, {"caught"}, {"false_alarm", "quiet"}),
        (1.5, {"missed"}, {"quiet"}),  # a drop of exactly the spread
        (4, {"missed"}, {"false_alarm", "quiet"}),  # a rise
    ],
)
def test_only_a_move_beyond_the_spread_counts(folder, model_server, points, defects, harmless):
    model_server.script(worth(2), worth(3))
    model_server.default = worth(points)
    code, document = printed("mutate", folder, *TRIAL)
    assert (code, document["evidence"], document["mark"]) == (1, "mark", {"mean": 8.5, "spread": 1})
    assert (outcomes(document, "defect"), outcomes(document, "harmless")) == (defects, harmless)
    assert faults("mutate-report", document) == []


def test_a_sample_says_its_cost_and_keeps_its_evidence(folder, model_server, tmp_path):
    model_server.default = worth(4)
    result = run("mutate", folder, *TRIAL, "--sample", 3, "--keep", tmp_path / "kept")
    assert "up to 8 requests" in result.stderr
    assert 2 < len(model_server.requests) <= 8
    assert "the mark went from 10 to 10; its own spread is 0" in result.stdout
    assert json.loads((tmp_path / "kept/baseline/judge.json").read_text())["scores"] == [10, 10]


def test_the_page_says_how_weak_a_mark_is_as_evidence(folder, model_server):
    model_server.default = worth(4)
    page = run("mutate", folder, *TRIAL, "--sample", 2, "--format", "html").stdout
    assert "Strength of the evidence: 1 of 4." in page
    assert "with a spread of 0" in page


def test_a_failure_catches_nothing_and_a_refused_key_stops_the_requests(folder, model_server):
    model_server.script(worth(4), worth(4), "prose", Fault(401))
    code, document = printed("mutate", folder, *TRIAL)
    assert (code, outcomes(document, "defect"), len(model_server.requests)) == (1, {"error"}, 4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--judge"], "the judge was skipped"),
        (["--repeats", 3], "--repeats needs --judge"),
        (["--judge", "--repeats", 1], "--repeats"),
        (["--judge", "--scorer", "true {}"], "do not go together"),
        (["--judge", "--profile", "workshop", "--select", "source-parses"], "names no rule"),
    ],
)
def test_what_cannot_be_tried(tmp_path, arguments, message):
    result = run("mutate", project(tmp_path), *arguments)
    assert result.exit_code == 2
    assert message in result.stderr
