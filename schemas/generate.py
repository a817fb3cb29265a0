"""Writes the JSON Schemas of this folder: `make docs`.

Those of input files come from the records that read them. Those of reports are described here.
"""

import json
from functools import reduce
from operator import or_
from pathlib import Path
from typing import Any, get_args

import msgspec

from conformance.checking.baseline import BaselineFile
from conformance.checking.config import Config
from conformance.checking.kinds import KINDS, kind_named
from conformance.checking.library_options import LIBRARY_OPTIONS
from conformance.checking.profiles import Profile
from conformance.checking.rules import Rule
from conformance.compare import results as compared
from conformance.compare.experiment import ExperimentFile
from conformance.contract.changes import Kind
from conformance.evals import results as evaluated
from conformance.evals.suite import Suite
from conformance.grade.results import KeptState, PartKind, RunKind
from conformance.judge.judgement import FlagKind
from conformance.judge.rubric import Rubric
from conformance.model.results import RuleStatus, Severity, Verdict
from conformance.mutation.operators import Operator
from conformance.mutation.proof import Status
from conformance.mutation.trial import Outcome

Schema = dict[str, Any]
TEXT, FLAG, COUNT, NUMBER = ({"type": name} for name in ("string", "boolean", "integer", "number"))


def table(optional: Schema | None = None, /, **required: Schema) -> Schema:
    """Later releases may add keys, so others are allowed."""
    return {"type": "object", "properties": required | (optional or {}), "required": list(required)}


def many(item: Schema) -> Schema:
    return {"type": "array", "items": item}


def by_name(value: Schema) -> Schema:
    return {"type": "object", "additionalProperties": value}


def or_null(schema: Schema) -> Schema:
    return {"anyOf": [schema, {"type": "null"}]}


def one_of(literal: Any) -> Schema:
    return {"enum": list(get_args(literal))}


def report(optional: Schema | None = None, /, **keys: Schema) -> Schema:
    return table(optional, schema_version={"const": 1}, **keys)


LOCATION = table(path=TEXT, line=COUNT, column=COUNT, end_line=COUNT, end_column=COUNT)
USAGE = table(input_tokens=COUNT, output_tokens=COUNT)
SERVER = {"name": TEXT, "language": TEXT, "framework": TEXT, "location": LOCATION}


def check_report() -> Schema:
    statuses = many(table(id=TEXT, status=one_of(RuleStatus)))
    outcome = {"verdict": one_of(Verdict), "score": NUMBER | {"minimum": 0, "maximum": 10}, "rules": statuses}
    finding = {
        "server": or_null(TEXT),
        **dict.fromkeys(("subject", "subject_kind", "rule", "message", "expected", "found", "fix"), TEXT),
        "severity": one_of(Severity),
        "status": {"enum": ["fail", "unknown"]},
        "location": LOCATION,
        "call_path": many(table(name=TEXT, location=LOCATION)),
        "edits": many(table(location=LOCATION, text=TEXT)),
        "safe": FLAG,
    }
    return report(
        profile=TEXT,
        **outcome,
        servers=many(table(**SERVER, **outcome, capped_by=or_null(TEXT))),
        findings=many(table(**finding)),
        waived=many(
            table(**finding, by={"enum": ["comment", "baseline", "configuration"]}, reason=or_null(TEXT))
        ),
        notices=many(table(kind=TEXT, message=TEXT, location=LOCATION)),
    )


def inspect_report() -> Schema:
    text, doubts = or_null(TEXT), {"unknown": many(TEXT), "assumed": many(TEXT)}
    arguments = or_null(many(table(name=TEXT, description=text, required=or_null(FLAG), **doubts)))
    data = or_null({"type": "object"})
    shared = {"name": text, "title": text, "description": text, "location": LOCATION, **doubts}
    own = {
        "tools": {"arguments": arguments},
        "resources": {"uri": text, "mime_type": text},
        "resource_templates": {"uri_template": text, "mime_type": text},
        "prompts": {"arguments": arguments},
    }
    optional = {"conditional": FLAG, "reason": TEXT, "icons": or_null(many({"type": "object"}))}
    optional |= dict.fromkeys(("annotations", "output_schema", "meta"), data)
    lists = {name: many(table(optional, **shared, **keys)) for name, keys in own.items()}
    return report(
        servers=many(table({"instructions": text, **doubts}, **SERVER, **lists, not_served=table(**lists))),
        problems=many(table(kind=TEXT, detail=TEXT, location=LOCATION)),
    )


def diff_report() -> Schema:
    texts = dict.fromkeys(("old_text", "new_text"), TEXT)
    change = table(texts, server=TEXT, subject=TEXT, kind=one_of(Kind), message=TEXT, location=LOCATION)
    return report(verdict=one_of(Verdict), changes=many(change))


def rules_report() -> Schema:
    rule = table(
        **dict.fromkeys(("id", "subject", "summary", "reason"), TEXT),
        profiles=by_name(table(severity=one_of(Severity), weight=NUMBER, cap=or_null(NUMBER))),
        check=table(kind=TEXT),
        examples=by_name(table(bad=by_name(TEXT), good=by_name(TEXT), required_tools=many(TEXT))),
    )
    return report(rules=many(rule))


def mutate_report() -> Schema:
    aim = {"kind": {"enum": ["defect", "harmless"]}, "rule": or_null(TEXT)}
    counts = dict.fromkeys(("mutants", "caught", "false_alarms", "left_out"), COUNT)
    judged = {"mark": table(mean=NUMBER, spread=NUMBER)}
    mutant = table(
        judged,
        **aim,
        **dict.fromkeys(("operator", "subject", "evidence", "diff"), TEXT),
        location=LOCATION,
        outcome=one_of(Outcome),
        reacted=many(TEXT),
        red_tests=many(table(name=TEXT, rules=many(TEXT), right=FLAG)),
        detail=or_null(TEXT),
    )
    return report(
        judged,
        **dict.fromkeys(("profile", "scorer", "evidence"), TEXT),
        verdict=one_of(Verdict),
        sample=or_null(table(size=COUNT, total=COUNT, seed=COUNT)),
        unclaimed_rules=many(TEXT),
        notices=many(TEXT),
        rules=many(table(id=TEXT, status=one_of(Status), **counts)),
        operators=many(table(id=TEXT, summary=TEXT, **aim)),
        mutants=many(mutant),
    )


def grade_report() -> Schema:
    detail = table(name=TEXT, earned=NUMBER, possible=NUMBER, note=TEXT, quotes=many(TEXT))
    part = table(kind=one_of(PartKind), weight=NUMBER, score=or_null(NUMBER), note=TEXT, details=many(detail))
    checked = check_report()["properties"]
    case = table(name=TEXT, passed=FLAG, reason=TEXT)
    run = table(kind=one_of(RunKind), passed=FLAG, error=TEXT, cases=many(case), cap=or_null(NUMBER))
    submission = table(
        name=TEXT,
        moodle_id=or_null(TEXT),
        status={"enum": ["graded", "unreadable"]},
        cause=or_null(TEXT),
        score=or_null(checked["score"]),
        mark=or_null(NUMBER),
        flags=many(table(kind=TEXT, message=TEXT)),
        parts=many(part),
        kept_reports=or_null(table(state=one_of(KeptState), message=TEXT, test=TEXT, red=TEXT, green=TEXT)),
        runs=many(run),
        **{key: checked[key] for key in ("servers", "rules", "findings")},
    )
    return report(profile=TEXT, scale=NUMBER, submissions=many(submission))


def judge_report() -> Schema:
    quote = table(text=TEXT, verified=FLAG, location=or_null(table(path=TEXT, line=COUNT)))
    points = dict.fromkeys(("maximum", "points", "claimed"), NUMBER)
    return report(
        {"reason": TEXT},
        verdict={"enum": ["pass", "fail", "skipped"]},
        score=or_null(NUMBER | {"minimum": 0, "maximum": 10}),
        spread=or_null(NUMBER),
        scores=many(NUMBER),
        threshold=NUMBER,
        rubric=TEXT,
        model=or_null(TEXT),
        dimensions=many(table(id=TEXT, title=TEXT, **points, reason=TEXT, quotes=many(quote))),
        disqualifications=many(table(id=TEXT, description=TEXT, quote=quote)),
        flags=many(table(kind=one_of(FlagKind), message=TEXT)),
        usage=USAGE,
    )


def calibrate_report() -> Schema:
    rate = or_null(table(count=COUNT, total=COUNT, rate=NUMBER, low=NUMBER, high=NUMBER))
    gaps = dict.fromkeys(("agreement", "bias", "mean_absolute_error"), NUMBER)
    agreement = {"items": COUNT, **gaps, "kappa": or_null(NUMBER)}
    marks = {"verdict": {"enum": ["pass", "fail", None]}, "score": or_null(NUMBER), "points": by_name(NUMBER)}
    return report(
        rubric=TEXT,
        threshold=NUMBER,
        models=many(TEXT),
        items=COUNT,
        kappa=or_null(NUMBER),
        false_passes=rate,
        false_fails=rate,
        score=or_null(table(**agreement)),
        dimensions=many(table(id=TEXT, **agreement)),
        disagreements=many(
            table(name=TEXT, person=table(**marks), judge=table(**marks, reasons=by_name(TEXT)))
        ),
        errors=many(table(name=TEXT, message=TEXT)),
        warnings=many(TEXT),
    )


def eval_report() -> Schema:
    status, score, text = one_of(evaluated.Status), or_null(NUMBER), or_null(TEXT)
    call = {"name": TEXT, "arguments": by_name({})}
    critic = table(
        tool=TEXT, argument=text, critic=TEXT, expected={}, actual={}, credit=NUMBER, weight=NUMBER
    )
    repeat = table(
        status=status,
        score=score,
        calls=many(table(**call, malformed_arguments=text, result=text)),
        response=TEXT,
        critics=many(critic),
        checks=many(table(name=TEXT, status=status, reasons=many(TEXT))),
        reasons=many(TEXT),
        error_kind=text,
        usage=USAGE,
    )
    case = table(
        **dict.fromkeys(("name", "model", "track", "user"), TEXT),
        kind={"enum": ["selection", "trajectory"]},
        scripted=FLAG,
        status=status,
        score=score,
        deviation=score,
        expected=many(table(**call)),
        repeats=many(repeat),
    )
    counts = table(**dict.fromkeys(evaluated.STATUSES, COUNT))
    return report(
        suite=TEXT,
        verdict={"enum": ["pass", "fail", "error"]},
        scripted=FLAG,
        models=many(table(name=TEXT, scripted=FLAG)),
        tracks=many(table(name=TEXT, baseline=FLAG)),
        totals=many(table(model=TEXT, track=TEXT, score=score, counts=counts)),
        cases=many(case),
        notes=many(TEXT),
        usage=USAGE,
    )


def compare_report() -> Schema:
    verdict, score = one_of(compared.Verdict), or_null(NUMBER)
    variant = table(
        name=TEXT,
        kind={"enum": ["prompt", "command", "folders"]},
        model=or_null(TEXT),
        **dict.fromkeys(("mean", "lowest", "highest"), score),
        **dict.fromkeys(("generations", "failed", "no_server"), COUNT),
        wrapped=or_null(COUNT),
        usage=USAGE,
    )
    comparison = table(
        baseline=TEXT,
        variant=TEXT,
        verdict=verdict,
        cases=COUNT,
        difference=score,
        interval=or_null(table(low=NUMBER, high=NUMBER)),
        confidence=NUMBER,
        moved_rules=many(table(id=TEXT, baseline=NUMBER, variant=NUMBER)),
    )
    generation = table(
        variant=TEXT,
        case=TEXT,
        repeat=COUNT,
        status=one_of(compared.Status),
        **dict.fromkeys(("score", "rules_score", "judge_score", "syntax_score", "command_score"), score),
        rules=by_name(FLAG),
        wrapped=FLAG,
        problem=or_null(TEXT),
        usage=USAGE,
    )
    return report(
        experiment=TEXT,
        note=or_null(TEXT),
        verdict=verdict,
        scorer=TEXT | {"pattern": r"^(both|(rules|syntax|command|judge)(\+(syntax|command|judge))*)$"},
        repeats=COUNT,
        variants=many(variant),
        comparisons=many(comparison),
        breakdowns=many(table(field=TEXT, groups=many(table(value=TEXT, cases=COUNT, means=by_name(score))))),
        cases=many(table(id=TEXT, means=by_name(score))),
        generations=many(generation),
        warnings=many(TEXT),
        usage=USAGE,
    )


def toml_file(record: type) -> Schema:
    schema = msgspec.json.schema(record)
    schema["$defs"][record.__name__]["properties"]["format-version"] = {"const": 1}
    return schema


def rule_file() -> Schema:
    """With `options-from` or `from-library`, an option that a kind needs may be written in another file."""
    check = ("check", reduce(or_, map(kind_named, KINDS)))
    schema = toml_file(msgspec.defstruct("Rule", [check], bases=(Rule,), kw_only=True))
    for kind in schema["$defs"].values():
        if "kind" in kind.get("properties", {}):
            kind["properties"]["options-from"] = TEXT
            ways = [kind["required"], ["options-from"]]
            if filled := [name for name in kind["properties"] if name in LIBRARY_OPTIONS]:
                kind["properties"]["from-library"] = {"type": "array", "items": {"enum": filled}}
                ways.append(["from-library"])
            kind["anyOf"] = [{"required": keys} for keys in ways]
            kind["required"] = ["kind"]
    return schema


def texts() -> dict[str, str]:
    schemas = {
        "config": toml_file(Config),
        "rule": rule_file(),
        "profile": toml_file(Profile),
        "operator": toml_file(Operator),
        "baseline": msgspec.json.schema(BaselineFile),
        "check-report": check_report(),
        "inspect-report": inspect_report(),
        "diff-report": diff_report(),
        "rules-report": rules_report(),
        "mutate-report": mutate_report(),
        "rubric": toml_file(Rubric),
        "judge-report": judge_report(),
        "calibrate-report": calibrate_report(),
        "grade-report": grade_report(),
        "suite": toml_file(Suite),
        "experiment": toml_file(ExperimentFile),
        "eval-report": eval_report(),
        "compare-report": compare_report(),
    }
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    return {
        f"{name}.schema.json": json.dumps(dialect | {"title": f"mcp-conformance {name}"} | schema, indent=2)
        + "\n"
        for name, schema in schemas.items()
    }


if __name__ == "__main__":
    for name, text in texts().items():
        Path(__file__).with_name(name).write_text(text, "utf-8")
