"""The reports of `eval` and `compare`."""

import json
import math
import tomllib
from datetime import date
from html.parser import HTMLParser

import pytest
from junitparser import JUnitXml
from msgspec.structs import replace

from conformance.compare import results as compared
from conformance.evals.results import Attempt, Call, CaseResult, Check, CriticDetail, ModelInfo, Results
from conformance.llm import Usage
from conformance.report.compare import outputs as compare_outputs
from conformance.report.eval import outputs as eval_outputs
from tests.test_schemas import ROOT, faults, printed

HOSTILE = "\n::error::<script>x</script>\"'><img src=x>]]>[bold]\x1b[2J\x00\u202e\ud800\uffff##[error]{{7*7}}"


def evaluation(extra=""):
    def case(name, attempt, track="full", kind="selection", **more):
        return CaseResult(
            case=name + extra,
            kind=kind,
            model="small" + extra,
            track=track + extra,
            status=attempt.status,
            user="Weather in Lyon?" + extra,
            expected=(Call("forecast", {"city": "Lyon", "day": date(2026, 1, 2)}),),
            repeats=(attempt,),
            **more,
        )

    wrong = Attempt(
        status="fail",
        score=0.5,
        calls=(Call("forecast" + extra, {"city" + extra: "Paris" + extra, "days": math.nan}),),
        details=(
            CriticDetail(
                tool="forecast",
                argument="city",
                critic="exact",
                expected="Lyon",
                actual="Paris",
                credit=0,
                weight=1,
            ),
        ),
        usage=Usage(1200, 30),
    )
    leak = Attempt(
        status="fail",
        score=0,
        response="Done." + extra,
        calls=(Call("balance", {}, "{oops" + extra, "42" + extra),),
        checks=(
            Check("trajectory", "pass"),
            Check("response", "pass"),
            Check("effects", "fail", ("leaked" + extra,)),
        ),
    )
    return Results(
        suite="weather" + extra,
        models=(ModelInfo("small" + extra),),
        tracks=("full" + extra, "vague" + extra),
        baseline_tracks=("vague" + extra,),
        notes=("A note." + extra,),
        cases=(
            case("city", Attempt(status="pass", score=1)),
            case("city", wrong, "vague"),
            case("busy", Attempt(status="error", error_kind="quota", reasons=("slow down" + extra,))),
            case("leak", leak, kind="trajectory", scripted=True),
        ),
    )


def comparison(extra="", **changes):
    old, new = "plain" + extra, "skill" + extra
    shared = {
        "kind": "prompt",
        "model": "m" + extra,
        "generations": 4,
        "failed": 0,
        "no_server": 0,
        "wrapped": 1,
    }
    means = {old: 8.0, new: 5.0}
    found = compared.Comparison(
        baseline=old,
        variant=new,
        cases=2,
        difference=-3,
        interval=(-5, -1),
        verdict="worse",
        moved_rules=(compared.MovedRule(rule="tool-description" + extra, baseline=1, variant=0.25),),
    )
    return compared.Results(
        name="trial" + extra,
        note="Illustrations only." + extra,
        scorer="rules",
        repeats=2,
        variants=tuple(
            compared.VariantResult(name=name, mean=mean, lowest=2, highest=9, usage=Usage(600, 5), **shared)
            for name, mean in means.items()
        ),
        cases=(compared.CaseResult(id="a" + extra, means=means, scores={old: (7, 9), new: (5, None)}),),
        breakdowns=(
            compared.Breakdown(
                field="level" + extra, groups=(compared.Group(value="easy" + extra, cases=2, means=means),)
            ),
        ),
        comparisons=(replace(found, **changes),),
        samples=(
            compared.Sample(variant=new, case="a", repeat=2, status="failed", problem="timed out" + extra),
        ),
        warnings=("They differ in two things." + extra,),
    )


def rows(text):
    return [" ".join(line.split()) for line in text.splitlines()]


def junit(text):
    report = JUnitXml.fromstring(text.encode())
    outcomes = [[type(each).__name__ for each in case.result] for suite in report for case in suite]
    return outcomes, (report.tests, report.failures, report.errors, report.skipped)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags = []
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        if tag != "br":
            self.tags.append((tag, dict(attrs)))

    def shape(self):
        return [(tag, sorted(attributes)) for tag, attributes in self.tags]

    def dots(self):
        return [attributes["cx"] for tag, attributes in self.tags if tag == "circle"]


BOTH = pytest.mark.parametrize(
    ("outputs", "build", "name"),
    [(eval_outputs, evaluation, "eval"), (compare_outputs, comparison, "compare")],
)


def test_eval_text():
    lines = rows(eval_outputs.render(evaluation(), "text"))
    for expected in [
        "case small / full small / vague",
        "city pass 1.00 fail 0.50",
        "busy error -",
        "case trajectory response effects",
        "leak (small / full) pass pass fail",
        'argument forecast.city: expected "Lyon", got "Paris" (exact: 0.00 of 1)',
        "error [quota] slow down",
        "small / full 0.50 1 0 1 1 0 0",
        "1,200 tokens in, 30 out",
    ]:
        assert expected in lines
    assert (
        lines[-1]
        == "fail: 1 passed, 0 warned, 1 failed, 1 error; 1 failed on a track that is there for comparison"
    )


def test_an_error_beside_a_failed_repeat_is_shown():
    results = evaluation()
    repeats = results.cases[2].repeats + results.cases[3].repeats
    results = replace(results, cases=(replace(results.cases[3], repeats=repeats),))
    lines = rows(eval_outputs.render(results, "text"))
    assert "error [quota] slow down" in lines
    assert "note: In failed cases, 1 repeat ended in an error, with no score." in lines


@pytest.mark.parametrize("form", ["text", "junit", "html"])
def test_a_scripted_model_is_announced(form):
    results = evaluation()
    assert "model was scripted" in eval_outputs.render(results, form)
    assert "model was scripted" not in eval_outputs.render(replace(results, cases=results.cases[:3]), form)


def test_compare_text():
    lines = rows(compare_outputs.render(comparison(), "text"))
    for expected in [
        "skill m 5.00 2.00 to 9.00 4 0 0 1 600 / 5",
        "easy 2 8.00 5.00",
        "tool-description 100% 25%",
        "skill, case a, repeat 2: timed out",
    ]:
        assert expected in lines
    assert lines[-1] == "worse: skill against plain, -3.00 over 2 cases, 95% interval -5.00 to -1.00"


@pytest.mark.parametrize("form", eval_outputs.FORMATS)
def test_the_note_and_the_warnings_go_with_the_figures(form):
    text = compare_outputs.render(comparison(), form)
    assert "Illustrations only." in text
    assert "They differ in two things." in text


def test_eval_junit_fails_only_what_fails_the_run():
    assert junit(eval_outputs.render(evaluation(), "junit")) == (
        [[], ["Error"], ["Failure"], ["Skipped"]],
        (4, 1, 1, 1),
    )


@pytest.mark.parametrize(
    ("changes", "outcome"),
    [
        ({}, ["Failure"]),
        ({"verdict": "better"}, []),
        ({"verdict": "inconclusive", "cases": 1, "interval": None}, ["Skipped"]),
        ({"verdict": "inconclusive", "cases": 0, "interval": None, "difference": None}, ["Error"]),
    ],
)
def test_compare_junit(changes, outcome):
    results = comparison(**changes)
    assert junit(compare_outputs.render(results, "junit"))[0] == [outcome]
    assert len(Page(compare_outputs.render(results, "html")).dots()) == (2 if outcome == ["Error"] else 3)


def test_the_plots_put_each_dot_at_its_value():
    assert Page(eval_outputs.render(evaluation(), "html")).dots() == ["50.00%", "50.00%"]
    assert Page(compare_outputs.render(comparison(), "html")).dots() == ["20.00%", "80.00%", "50.00%"]


@BOTH
def test_json_is_strict_and_fits_its_schema(outputs, build, name):
    text = outputs.render(build(HOSTILE), "json")
    document = json.loads(text, parse_constant=pytest.fail)
    assert faults(f"{name}-report", document) == []
    assert document["suite" if name == "eval" else "experiment"].endswith(HOSTILE)
    assert "##[" not in text


@BOTH
def test_hostile_text_stays_text(outputs, build, name, capsys):
    tame, hostile = build(), build(HOSTILE)
    outputs.print_results(hostile)
    text = capsys.readouterr().out
    assert text == outputs.render(hostile, "text")
    assert len(text.splitlines()) == len(outputs.render(tame, "text").splitlines())
    assert all(line.isprintable() and not line.lstrip().startswith("::") for line in text.splitlines())
    assert "[bold]" in text
    assert "##[" not in text
    assert junit(outputs.render(hostile, "junit")) == junit(outputs.render(tame, "junit"))
    assert Page(outputs.render(hostile, "html")).shape() == Page(outputs.render(tame, "html")).shape()


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("suite", "examples/evals/*.toml"),
        ("suite", "sample_servers/*/evals.toml"),
        ("experiment", "sample_servers/experiments/*.toml"),
    ],
)
def test_shipped_files_fit_their_schemas(name, pattern):
    tables = [tomllib.loads(path.read_text("utf-8")) for path in ROOT.glob(pattern)]
    assert [fault for table in tables for fault in faults(name, table)] == []
    assert faults(name, tables[0] | {"mistyped": 1})


def test_a_real_comparison_fits_its_schema():
    document = printed("compare", ROOT / "sample_servers/experiments/with_and_without_skill.toml")
    assert faults("compare-report", document) == []
