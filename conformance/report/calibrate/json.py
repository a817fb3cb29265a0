"""The JSON document of `calibrate`."""

from msgspec import to_builtins

from conformance.judge.calibration import Calibration
from conformance.judge.marks import Marks
from conformance.report.json import Json


def calibration_document(calibration: Calibration) -> Json:
    return {
        "rubric": calibration.rubric.name,
        "threshold": calibration.rubric.threshold,
        "models": list(calibration.models),
        "items": calibration.items,
        "kappa": calibration.kappa,
        "false_passes": to_builtins(calibration.false_passes),
        "false_fails": to_builtins(calibration.false_fails),
        "score": to_builtins(calibration.score),
        "dimensions": [
            {"id": id_, **to_builtins(found)} for id_, found in calibration.dimensions.items() if found
        ],
        "disagreements": [
            {
                "name": pair.name,
                "person": _marks(pair.person),
                "judge": _marks(pair.judge) | {"reasons": pair.judge.reasons},
            }
            for pair in calibration.disagreements
        ],
        "errors": [{"name": name, "message": message} for name, message in calibration.errors.items()],
        "warnings": list(calibration.warnings),
    }


def _marks(marks: Marks) -> Json:
    return {"verdict": marks.verdict, "score": marks.score, "points": marks.points}
