import re
from base64 import b64encode
from hashlib import sha256
from html import unescape

from conformance.report.mutate.html import mutation_page
from tests.report.mutate.proofs import TREE, mixed_proof, wide_proof


def page_of(proof):
    return mutation_page(proof, TREE, "default")


def test_the_users_text_stays_text():
    page = page_of(mixed_proof())
    assert page.isascii()
    assert not re.search("<img|<b>|\x1b|&#8238;", page)
    assert "score &lt;img src=x&gt;[red]\\x1b[2J\\u202e" in page


def test_misses_come_first_and_every_mutant_is_shown_once():
    page = page_of(mixed_proof())
    outcomes = re.findall(r'class="item">\s*<p>\s*<span[^>]*>([^<]+)', page)
    assert (outcomes[0], outcomes[-2:], len(outcomes)) == ("missed", ["caught", "quiet"], 7)
    assert re.search("<ins>[^<]*name=&#34;findService", page)
    assert "(not the right test)" in page


def test_every_link_leads_inside_the_page():
    page = page_of(mixed_proof())
    targets = re.findall(r' id="([^"]+)"', page)
    assert len(targets) == len(set(targets))
    assert set(re.findall(r'href="([^"]+)"', page)) <= {f"#{target}" for target in targets}


def test_the_policy_admits_the_pages_own_style_and_script():
    page = page_of(mixed_proof())
    for tag in ("style", "script"):
        text = re.search(f"<{tag}>(.*?)</{tag}>", page, re.DOTALL)[1]
        assert f"{tag}-src 'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'" in unescape(page)


def test_the_limits_of_the_proof_are_stated():
    page = page_of(mixed_proof(evidence="exit_status"))
    for text in (
        "evidence: 1 of 4",
        "Weaker proof",
        "Sample: 7 of 90",
        "Does not hold",
        "Raises a false alarm",
    ):
        assert text in page
    assert "nothing is proven" in page_of(mixed_proof(trials=()))


def test_a_large_proof_is_whole_and_starts_folded():
    page = page_of(wide_proof(sites=10))
    assert page.count('class="item"') == 700
    assert not re.search("<details[^>]* open>", page)
