"""`rules`: list the rules, or explain one."""

import click

from conformance.check.manual import load_manual
from conformance.check.wording import Lang
from conformance.cli.options import format_option
from conformance.cli.outputs import lang_option
from conformance.report.json import print_json
from conformance.report.rules_json import rules_document
from conformance.report.terminal import print_lines


@click.command("rules")
@click.argument("rule_id", metavar="[ID]", required=False)
@lang_option
@format_option
def command(rule_id: str | None, lang: Lang | None, output_format: str) -> None:
    """List the rules, or explain the rule ID with its examples."""
    manual = load_manual(rule_id)
    lang = lang or "en"
    if output_format == "json":
        print_json(rules_document(manual, lang))
    else:
        from conformance.report.rules_text import index_lines, page_lines

        print_lines(index_lines(manual, lang) if rule_id is None else page_lines(manual.entries[0], lang))
