"""The HTML page of `mutate`."""

from conformance.check.rules import Catalogue
from conformance.mutate.proof import Proof
from conformance.report import mutation_summary as summary
from conformance.report.html import render_page
from conformance.source.tree import Tree


def mutation_page(proof: Proof, tree: Tree, profile: str) -> str:
    shipped = Catalogue()
    claims = {
        rule.id: shipped.rule(rule.id).wording().summary for rule in proof.rules if rule.id in shipped.ids
    }
    return render_page(
        "mutation.html",
        proof=proof,
        tree=tree,
        profile=profile,
        project=tree.focus or (tree.root.name if tree.root else "sources"),
        claims=claims,
        rows=summary.matrix_rows(proof),
        summary=summary,
    )
