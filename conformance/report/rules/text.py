"""The list of rules, and the page of one, for a terminal."""

import textwrap
from collections.abc import Iterator

from rich.text import Text

from conformance.checking.manual import Entry, Manual
from conformance.checking.translation import Words
from conformance.checking.wording import Lang
from conformance.report.rules.markdown import advice_rows, example_title, plain_options, sentence, uses_of
from conformance.report.terminal import STATUS_STYLES, safe

_PROSE_WIDTH = 78


def index_lines(manual: Manual, lang: Lang = "en") -> Iterator[Text]:
    say = Words(lang)
    widths = {name: max(len(name), len(say("warning"))) + 2 for name in manual.profiles}
    id_width = max(len(entry.rule.id) for entry in manual.entries) + 2
    headings = "".join(name.ljust(width) for name, width in widths.items())
    yield Text(f"{say('rule').ljust(id_width)}{safe(headings)}{say('passes when')}", "bold")
    for entry in manual.entries:
        line = Text.assemble((safe(entry.rule.id).ljust(id_width), "cyan"))
        for name, width in widths.items():
            severity = entry.uses[name].severity if name in entry.uses else "-"
            line.append(say(severity).ljust(width), STATUS_STYLES.get(severity, "dim"))
        yield line.append(safe(entry.rule.wording(lang).summary))
    yield Text()
    yield Text(say("`mcp-conformance rules ID` gives a rule's reason and examples."), "dim")


def page_lines(entry: Entry, lang: Lang = "en") -> Iterator[Text]:
    say, wording = Words(lang), entry.rule.wording(lang)
    yield Text(safe(entry.rule.id), "bold cyan")
    for paragraph in (sentence(wording.summary), wording.reason):
        yield Text()
        yield from (Text(safe(line)) for line in textwrap.wrap(paragraph, _PROSE_WIDTH))
    yield Text()
    yield Text.assemble((say.label("profiles") + " ", "bold"), safe(uses_of(entry, say)))
    yield Text.assemble((say.label("check").ljust(9) + " ", "bold"), safe(", ".join(plain_options(entry))))
    for when, text in advice_rows(wording):
        label = say("fix") + (f" ({safe(when)})" if when else "") + say(":")
        yield Text.assemble((label.ljust(9) + " ", "bold"), safe(text))
    for language, example in entry.rule.examples.items():
        for outcome, files in (("fail", example.bad), ("pass", example.good)):
            yield Text()
            yield Text(safe(example_title(language, example, outcome, say)), STATUS_STYLES[outcome])
            for name, text in files.items():
                yield Text(f"  {safe(name)}", "dim")
                yield from (Text(f"    {safe(line)}".rstrip()) for line in text.rstrip().split("\n"))
