"""`mutate`: prove that each rule turns red, and only when it should."""

import sys

import click

from conformance.check import load_settings, read_path
from conformance.cli.options import format_option, profile_option, require_tool_option, strict_option
from conformance.mutate.operators import load_operators
from conformance.mutate.plan import plan_mutants
from conformance.mutate.proof import prove
from conformance.mutate.rule_scorer import RuleScorer
from conformance.report.json import print_json
from conformance.report.mutation_json import mutation_document
from conformance.report.terminal import place, safe


@click.command("mutate")
@click.argument("path")
@profile_option
@require_tool_option
@strict_option
@format_option
def command(
    path: str, profile: str, required_tools: tuple[str, ...], strict: bool, output_format: str
) -> None:
    """Inject defects into copies of the servers under PATH, and show that each rule turns red."""
    settings = load_settings(profile, required_tools=required_tools, strict=strict)
    tree, reading = read_path(path)
    for problem in reading.stray_problems:
        click.echo(
            f"{place(problem.location)}: not mutated, as it does not parse: {safe(problem.detail)}", err=True
        )
    scorer = RuleScorer(settings)
    operators = [operator for operator in load_operators() if operator.rule in (None, *scorer.rules)]
    proof = prove(tree, scorer, operators, plan_mutants(tree, reading, settings, operators), strict=strict)
    if output_format == "json":
        print_json(mutation_document(proof, tree, settings.profile))
    else:
        from conformance.report.mutation_text import print_proof

        print_proof(proof, tree)
    sys.exit(proof.exit_status)
