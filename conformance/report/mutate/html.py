"""The HTML page of `mutate`."""

from conformance.checking.rules import Catalogue
from conformance.checking.translation import ENGLISH, Words
from conformance.mutation.proof import Proof
from conformance.report.html import render_page
from conformance.report.mutate import summary
from conformance.source.tree import Tree


def mutation_page(proof: Proof, tree: Tree, profile: str, say: Words = ENGLISH) -> str:
    shipped = Catalogue()
    claims = {
        rule.id: shipped.rule(rule.id).wording(say.lang).summary
        for rule in proof.rules
        if rule.id in shipped.ids
    }
    return render_page(
        "mutate/page.html",
        say=say,
        lang=say.lang,
        proof=proof,
        tree=tree,
        profile=profile,
        project=tree.focus or (tree.root.name if tree.root else "sources"),
        claims=claims,
        rows=summary.matrix_rows(proof),
        summary=summary,
    )
