"""The JSON document of `grade`."""

from msgspec.structs import asdict

from conformance.grade.results import Grades, Part, Run, Submission
from conformance.report.check.json import check_document
from conformance.report.json import Json


def grades_document(grades: Grades) -> Json:
    submissions = [_submission(each) for each in grades.submissions]
    return {"profile": grades.profile, "scale": grades.scale, "submissions": submissions}


def _submission(submission: Submission) -> Json:
    checked = check_document(submission.report) if submission.report else {}
    if submission.status == "unreadable":
        checked.pop("rules", None)  # no server was put to them
    return {
        "name": submission.name,
        "moodle_id": submission.moodle_id,
        "status": submission.status,
        "cause": submission.cause,
        "score": submission.score,
        "mark": submission.mark,
        "flags": [{"kind": flag.kind, "message": flag.message} for flag in submission.flags],
        "kept_reports": submission.kept_reports and asdict(submission.kept_reports),
        "parts": [_part(part) for part in submission.parts],
        "runs": [_run(run) for run in submission.runs],
        **{key: checked.get(key, []) for key in ("servers", "rules", "findings")},
    }


def _run(run: Run) -> Json:
    cases = [{"name": case.name, "passed": bool(case.earned), "reason": case.note} for case in run.cases]
    return {"kind": run.kind, "passed": run.passed, "error": run.error, "cases": cases, "cap": run.cap}


def _part(part: Part) -> Json:
    details = [
        {"name": d.name, "earned": d.earned, "possible": d.possible, "note": d.note, "quotes": list(d.quotes)}
        for d in part.details
    ]
    return {
        "kind": part.kind,
        "weight": part.weight,
        "score": part.score,
        "note": part.note,
        "details": details,
    }
