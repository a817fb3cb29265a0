"""The terminal report of `judge`."""

from collections.abc import Iterator

from rich.text import Text

from conformance.checking.translation import ENGLISH, Words
from conformance.judge.judgement import Judgement, Quote
from conformance.llm import Usage
from conformance.report.figures import tokens
from conformance.report.terminal import STATUS_STYLES, clipped, print_lines, safe

_QUOTE_WIDTH, _REASON_WIDTH = 120, 600


def print_judgement(judgement: Judgement, say: Words = ENGLISH) -> None:
    print_lines(_lines(judgement, say))


def one_line(text: str, most: int = _REASON_WIDTH) -> str:
    return safe(clipped(" ".join(text.split()), most))


def _lines(judgement: Judgement, say: Words) -> Iterator[Text]:
    colon, repeats = say(":") + " ", len(judgement.runs)
    for each in judgement.dimensions:
        claimed = " " + say("(the model gave {points:g})", points=each.claimed)
        heading = f"{say.number(each.points)}/{say.number(each.maximum)}  {safe(say.term(each.title))}"
        yield Text.assemble((heading, "bold"), claimed if each.claimed != each.points else "")
        if each.reason:
            yield Text(f"  {one_line(each.reason)}")
        yield from (_quote(quote, say) for quote in each.quotes)
        yield Text()
    for defect in judgement.disqualifications:
        runs = sum(defect.id in (each.id for each in run.disqualifications) for run in judgement.runs)
        share = " " + say("(in {runs} of {total} runs)", runs=runs, total=repeats) if repeats > 1 else ""
        what = safe(f" [{defect.id}] {say.term(defect.description)}{share}")
        yield Text.assemble((say("disqualifying"), STATUS_STYLES["fail"]), what)
        yield _quote(defect.quote, say)
    for flag in judgement.flags:
        message = safe(say.message("judge", flag.message))
        yield Text.assemble((say("flag"), STATUS_STYLES["warning"]), colon, message)
    used = tokens(Usage(input_tokens=judgement.input_tokens, output_tokens=judgement.output_tokens), say)
    rubric = judgement.rubric
    yield Text(
        safe(say("{model}, rubric {name}; {tokens}", model=judgement.model, name=rubric.name, tokens=used)),
        "dim",
    )
    verdict = "pass" if judgement.passed else "fail"
    scores = say.numbers(say.number(run.score) for run in judgement.runs)
    mean = say("mean of {scores}; spread {spread:g}", scores=scores, spread=judgement.spread)
    yield Text.assemble(
        (say.term(verdict), STATUS_STYLES[verdict]),
        colon,
        say("{score:g}/10, threshold {threshold:g}", score=judgement.score, threshold=rubric.threshold),
        f" ({mean if repeats > 1 else say('one run')})",
    )


def _quote(quote: Quote, say: Words) -> Text:
    text = one_line(quote.text, _QUOTE_WIDTH)
    if quote.place is None:
        return Text.assemble("  ", (say("unverified"), STATUS_STYLES["warning"]), f"{say(':')} {text}")
    return Text.assemble("  ", (f"{safe(quote.place.path)}:{quote.place.line}", "dim"), f": {text}")
