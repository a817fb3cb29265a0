"""The terminal report of `judge`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.judge.judgement import Judgement, Quote
from conformance.report.terminal import STATUS_STYLES, clipped, print_lines, safe

_QUOTE_WIDTH, _REASON_WIDTH = 120, 600


def print_judgement(judgement: Judgement) -> None:
    print_lines(_lines(judgement))


def one_line(text: str, most: int = _REASON_WIDTH) -> str:
    return safe(clipped(" ".join(text.split()), most))


def _lines(judgement: Judgement) -> Iterator[Text]:
    for each in judgement.dimensions:
        claimed = f" (the model gave {each.claimed:g})" if each.claimed != each.points else ""
        yield Text.assemble((f"{each.points:g}/{each.maximum:g}  {safe(each.title)}", "bold"), claimed)
        if each.reason:
            yield Text(f"  {one_line(each.reason)}")
        yield from map(_quote, each.quotes)
        yield Text()
    for defect in judgement.disqualifications:
        runs = sum(defect.id in (each.id for each in run.disqualifications) for run in judgement.runs)
        share = f" (in {runs} of {len(judgement.runs)} runs)" if len(judgement.runs) > 1 else ""
        yield Text.assemble(
            ("disqualifying", STATUS_STYLES["fail"]), safe(f" [{defect.id}] {defect.description}{share}")
        )
        yield _quote(defect.quote)
    for flag in judgement.flags:
        yield Text.assemble(("flag", STATUS_STYLES["warning"]), f": {safe(flag.message)}")
    tokens = f"{judgement.input_tokens:,} tokens in, {judgement.output_tokens:,} out"
    yield Text(safe(f"{judgement.model}, rubric {judgement.rubric.name}; {tokens}"), "dim")
    verdict = "pass" if judgement.passed else "fail"
    scores = ", ".join(f"{run.score:g}" for run in judgement.runs)
    spread = f"mean of {scores}; spread {judgement.spread:g}" if len(judgement.runs) > 1 else "one run"
    yield Text.assemble(
        (verdict, STATUS_STYLES[verdict]),
        f": {judgement.score:g}/10, threshold {judgement.rubric.threshold:g} ({spread})",
    )


def _quote(quote: Quote) -> Text:
    place = quote.place
    where = (f"{safe(place.path)}:{place.line}", "dim") if place else ("unverified", STATUS_STYLES["warning"])
    return Text.assemble("  ", where, f": {one_line(quote.text, _QUOTE_WIDTH)}")
