"""Results of `eval` and `compare`, and readers of their reports."""

import math
from datetime import date
from html.parser import HTMLParser

from junitparser import JUnitXml
from msgspec.structs import replace

from conformance.compare import results as compared
from conformance.evals.results import Attempt, Call, CaseResult, Check, CriticDetail, ModelInfo, Results
from conformance.llm import Usage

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
