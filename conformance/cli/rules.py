"""`rules`: list the rules, or explain one."""

import click

from conformance.checking.manual import load_manual
from conformance.checking.settings import Flags
from conformance.checking.wording import Lang
from conformance.cli.options import config_options, file_choice, format_option
from conformance.cli.outputs import lang_option
from conformance.report.json import print_json
from conformance.report.rules.json import rules_document
from conformance.report.terminal import print_lines


@click.command("rules")
@click.argument("rule_id", metavar="[ID]", required=False)
@config_options
@lang_option
@format_option
def command(
    rule_id: str | None, lang: Lang | None, output_format: str, config: str | None, no_config: bool
) -> None:
    """List the rules, or explain the rule ID with its examples."""
    file = Flags(config=file_choice("config", config, no_config)).config_for(".")
    manual = load_manual(rule_id, file)
    lang = lang or file.values.lang
    if output_format == "json":
        print_json(rules_document(manual, lang))
    else:
        from conformance.report.rules.text import index_lines, page_lines

        print_lines(index_lines(manual, lang) if rule_id is None else page_lines(manual.entries[0], lang))
