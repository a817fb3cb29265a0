"""The terminal report of `calibrate`: the disagreements side by side, then the figures."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking.translation import ENGLISH, Words
from conformance.judge.agreement import Rate
from conformance.judge.calibration import Calibration, Pair
from conformance.report.judge.text import one_line
from conformance.report.terminal import STATUS_STYLES, print_lines, safe


def print_calibration(calibration: Calibration, say: Words = ENGLISH) -> None:
    print_lines(_lines(calibration, say))


def _lines(calibration: Calibration, say: Words) -> Iterator[Text]:
    width = max(map(len, (say("dimension"), *calibration.dimensions))) + 2
    for pair in calibration.disagreements:
        yield from _side_by_side(pair, width, say)
    yield from _agreement(calibration, width, say)
    yield Text(say("A bias above 0 means that the judge gives more than you."), "dim")
    yield Text()
    yield Text(f"{say.label('false passes')} {_rate(calibration.false_passes, say('you failed'), say)}")
    yield Text(f"{say.label('false fails')} {_rate(calibration.false_fails, say('you passed'), say)}")
    colon = say(":") + " "
    for name, message in calibration.errors.items():
        yield Text.assemble(
            (say("not judged"), STATUS_STYLES["error"]), colon, safe(name + colon + say.error(message))
        )
    for warning in calibration.warnings:
        yield Text.assemble(
            (say("warning"), STATUS_STYLES["warning"]), colon, safe(say.message("judge", warning))
        )
    closing = say(
        "{items}, {disagreements}; kappa on pass or fail: {kappa}",
        items=say.counted(calibration.items, "item"),
        disagreements=say.counted(len(calibration.disagreements), "disagreement"),
        kappa=_kappa(calibration.kappa, say),
    )
    yield Text(closing, "bold")


def _agreement(calibration: Calibration, width: int, say: Words) -> Iterator[Text]:
    heads = [say("items"), say("same").rjust(5), say("bias").rjust(6), say("mean gap"), say("weighted kappa")]
    yield Text("  ".join([say("dimension").ljust(width), *heads]), "bold")
    for name, found in (*calibration.dimensions.items(), (say("score"), calibration.score)):
        if found:
            figures = [
                str(found.items),
                say.number(found.agreement, ".0%"),
                say.number(found.bias, "+.2f"),
                say.number(found.mean_absolute_error, ".2f"),
                _kappa(found.kappa, say),
            ]
            cells = (figure.rjust(len(head)) for figure, head in zip(figures, heads, strict=True))
            yield Text("  ".join([name.ljust(width), *cells]))


def _side_by_side(pair: Pair, width: int, say: Words) -> Iterator[Text]:
    person, judge = pair.person, pair.judge
    fault = (
        "  " + say("false pass" if judge.verdict == "pass" else "false fail") if pair.verdicts_differ else ""
    )
    yield Text.assemble((safe(pair.name), "bold"), (fault, STATUS_STYLES["fail"]))
    yield Text(f"  {'':<{width}}{say('you'):>5}{say('judge'):>7}", "dim")
    if person.score is not None and judge.score is not None:
        yield Text(f"  {say('score'):<{width}}{say.number(person.score):>5}{say.number(judge.score):>7}")
    for id_ in pair.disputed:
        points = f"{say.number(person.points[id_]):>5}{say.number(judge.points[id_]):>7}"
        yield Text(f"  {id_:<{width}}{points}  {one_line(judge.reasons[id_])}".rstrip())
    yield Text()


def _kappa(kappa: float | None, say: Words) -> str:
    return say("undefined") if kappa is None else say.number(kappa, ".2f")


def _rate(rate: Rate | None, whose: str, say: Words) -> str:
    if rate is None:
        return say("not measured, as {whose} none", whose=whose)
    return say(
        "{count} of the {total} that {whose} ({rate:.0%}; 95% interval {low:.0%} to {high:.0%})",
        count=rate.count,
        total=rate.total,
        whose=whose,
        rate=rate.rate,
        low=rate.low,
        high=rate.high,
    )
