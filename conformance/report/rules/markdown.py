"""The rule reference, docs/reference/rules.md: `python -m conformance.report.rules.markdown` prints it."""

import json
import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath

from conformance.checking.manual import Entry, Manual, load_manual
from conformance.checking.rules import Example, Rule
from conformance.checking.translation import Words
from conformance.checking.wording import DEFAULT, Wording, variants
from conformance.languages import syntax_of

_ENGLISH = Words()
_OPENING = """\
# Rules

<!-- Generated from rules/ by `make docs`. Edit the rule files, not this page. -->

Each rule is one file in [rules/](../../rules), and its examples run as tests. `mcp-conformance rules` lists
the rules, and `mcp-conformance rules ID` shows one.
"""
_SCORING = """\
## Status, verdict and score

| Rule status | Meaning |
|---|---|
| `pass` | every subject of the rule passes |
| `fail` | at least one fails |
| `unknown` | none fails, but one depends on a computed value or on a file that could not be read |
| `not_applicable` | the rule has no subject in this server |

| Verdict | When | Exit status |
|---|---|---|
| `fail` | an error; a warning with `--strict`; a server that scores under `--min-score` | 1 |
| `incomplete` | otherwise, something is unknown | 0; 1 with `--strict` or an unconfirmed required tool |
| `pass` | otherwise | 0 |

The score, out of 10, is the weighted mean over the profile's rules of the share of subjects that pass. An
unknown earns nothing. A rule with no subject is left out, except that in `workshop` a server with no tool
earns nothing on the tool and argument rules, and one with no template nothing on the template rules. Over
several servers, the verdict is the worst and the score is the mean.

A rule may have a *cap*: the best score of a server that fails it, even if the finding is suppressed or in the
baseline. The lowest cap applies. A rule of weight 0 acts on the score only through its cap. Some cases of a
rule have a cap of their own: `near` is a required tool that is only spelt differently, and `exercise` is a
run that requires some tool. The cap for something that is absent, or is a stub, is lowered to what the server
would earn if that thing were there and failed the rules about it and about its adapter.
"""


def sentence(text: str) -> str:
    return f"{text[:1].upper()}{text[1:]}."


def uses_of(entry: Entry, say: Words = _ENGLISH) -> str:
    def numbers(use: Rule) -> str:
        cap = "" if use.cap is None else f", {say('cap')} {say.number(use.cap)}"
        cap += "".join(f", {say('cap')} {say.number(it)} [{case}]" for case, it in use.case_caps.items())
        return f"{say('weight')} {say.number(use.points)}{cap}"

    uses = (f"{name} ({say(use.severity)}, {numbers(use)})" for name, use in entry.uses.items())
    return ", ".join(uses) or say("none")


def plain_options(entry: Entry) -> list[str]:
    """As in the rule file, without the long lists and tables."""
    return [
        f"{key} = {json.dumps(value, ensure_ascii=False)}"
        for key, value in entry.options.items()
        if isinstance(value, str | int | float)
    ]


def advice_rows(wording: Wording) -> Iterator[tuple[str, str]]:
    """The general fix, and each one that depends on the language or the framework, with when it applies."""
    tables = {name: case.fix for name, case in wording.cases.items() if isinstance(case.fix, dict)}
    for name, fix in ({"": wording.fix} | tables).items():
        for key, text in variants(fix).items():
            yield ", ".join(it for it in (name, key) if it not in ("", DEFAULT)), text


def example_title(language: str, example: Example, outcome: str, say: Words = _ENGLISH) -> str:
    flags = "".join(f" --require-tool {name}" for name in example.required_tools)
    name = language.title()
    title = say("{language} that passes" if outcome == "pass" else "{language} that fails", language=name)
    if example.fixed and outcome == "pass":
        command = "check --fix" + " --unsafe-fixes" * (example.fixed == "unsafe")
        title = say("{title}, as {command} writes it", title=title, command=command)
    return f"{title} {say('with')}{flags}" if flags else title


def reference_page(manual: Manual) -> str:
    blocks = [_OPENING, *_overview(manual), _SCORING]
    for entry in manual.entries:
        blocks += _section(entry)
    return "\n\n".join(block.strip("\n") for block in blocks) + "\n"


def _overview(manual: Manual) -> Iterator[str]:
    yield "## Profiles"
    yield "\n".join(f"- `{name}`: {profile.summary['en']}." for name, profile in manual.profiles.items())
    yield "Choose one with `--profile`. Each cell gives the severity, the weight and any cap."
    rows = [["Rule", "Passes when", *manual.profiles], ["---"] * (2 + len(manual.profiles))]
    for entry in manual.entries:
        uses = (entry.uses.get(name) for name in manual.profiles)
        cells = [_cell(use) if use else "" for use in uses]
        rows.append([f"[`{entry.rule.id}`](#{entry.rule.id})", entry.rule.wording().summary, *cells])
    yield "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _cell(use: Rule) -> str:
    caps = [] if use.cap is None else [f"cap {use.cap:g}"]
    caps += [f"cap {cap:g} if `{case}`" for case, cap in use.case_caps.items()]
    return ", ".join([use.severity, f"{use.points:g}", *caps])


def _literal(text: str) -> str:
    """Outside code spans, GitHub would make a formula of `$name` and a mention of `@Name`."""
    return re.sub(r"`[^`]*`|([$@]\w+)", lambda found: f"`{found[1]}`" if found[1] else found[0], text)


def _section(entry: Entry) -> Iterator[str]:
    rule, wording = entry.rule, entry.rule.wording()
    yield f"## {rule.id}"
    yield sentence(wording.summary)
    yield wording.reason
    yield "\n".join(
        f"- Fix{f' ({when})' if when else ''}: {_literal(text)}" for when, text in advice_rows(wording)
    )
    options = ", ".join(f"`{option}`" for option in plain_options(entry))
    yield f"Check: {options}. In full: [rules/{rule.id}.toml](../../rules/{rule.id}.toml)."
    for language, example in rule.examples.items():
        for outcome, files in (("fail", example.bad), ("pass", example.good)):
            yield f"**{example_title(language, example, outcome)}**"
            for name, text in files.items():
                fence = "````" if "```" in text else "```"
                syntax = syntax_of(name) or PurePosixPath(name).suffix[1:]
                caption = f"`{name}`\n\n" if len(files) > 1 else ""
                yield f"{caption}{fence}{syntax}\n{text.rstrip()}\n{fence}"


if __name__ == "__main__":
    sys.stdout.buffer.write(reference_page(load_manual()).encode())
