"""The terminal report of `calibrate`: the disagreements side by side, then the figures."""

from collections.abc import Iterator

from rich.text import Text

from conformance.judge.agreement import Rate
from conformance.judge.calibration import Calibration, Pair
from conformance.report.judge.text import one_line
from conformance.report.terminal import STATUS_STYLES, counted, print_lines, safe


def print_calibration(calibration: Calibration) -> None:
    print_lines(_lines(calibration))


def _lines(calibration: Calibration) -> Iterator[Text]:
    width = max(map(len, ("dimension", *calibration.dimensions))) + 2
    for pair in calibration.disagreements:
        yield from _side_by_side(pair, width)
    yield Text(f"{'dimension':<{width}}  items   same    bias  mean gap  weighted kappa", "bold")
    for name, found in (*calibration.dimensions.items(), ("score", calibration.score)):
        if found:
            yield Text(
                f"{name:<{width}}{found.items:>7}{found.agreement:>7.0%}{found.bias:>+8.2f}"
                f"{found.mean_absolute_error:>10.2f}{_kappa(found.kappa):>16}"
            )
    yield Text("A bias above 0 means that the judge gives more than you.", "dim")
    yield Text()
    yield Text(f"false passes: {_rate(calibration.false_passes, 'failed')}")
    yield Text(f"false fails: {_rate(calibration.false_fails, 'passed')}")
    for name, message in calibration.errors.items():
        yield Text.assemble(("not judged", STATUS_STYLES["error"]), safe(f": {name}: {message}"))
    for warning in calibration.warnings:
        yield Text.assemble(("warning", STATUS_STYLES["warning"]), f": {safe(warning)}")
    yield Text(
        f"{counted(calibration.items, 'item')}, {counted(len(calibration.disagreements), 'disagreement')}; "
        f"kappa on pass or fail: {_kappa(calibration.kappa)}",
        "bold",
    )


def _side_by_side(pair: Pair, width: int) -> Iterator[Text]:
    person, judge = pair.person, pair.judge
    fault = f"  false {judge.verdict}" if pair.verdicts_differ else ""
    yield Text.assemble((safe(pair.name), "bold"), (fault, STATUS_STYLES["fail"]))
    yield Text(f"  {'':<{width}}  you  judge", "dim")
    if person.score is not None:
        yield Text(f"  {'score':<{width}}{person.score:>5g}{judge.score:>7g}")
    for id_ in pair.disputed:
        points = f"{person.points[id_]:>5g}{judge.points[id_]:>7g}"
        yield Text(f"  {id_:<{width}}{points}  {one_line(judge.reasons[id_])}".rstrip())
    yield Text()


def _kappa(kappa: float | None) -> str:
    return "undefined" if kappa is None else f"{kappa:.2f}"


def _rate(rate: Rate | None, verb: str) -> str:
    if rate is None:
        return f"not measured, as you {verb} none"
    interval = f"95% interval {rate.low:.0%} to {rate.high:.0%}"
    return f"{rate.count} of the {rate.total} that you {verb} ({rate.rate:.0%}; {interval})"
