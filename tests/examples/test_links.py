"""Every relative link of the documentation leads to a file, and to a heading if it names one."""

import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2].resolve()
README = ROOT / "README.md"
MANUAL = sorted((ROOT / "docs").rglob("*.md"))


@cache
def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def anchors(page):
    """As GitHub derives them from the headings."""
    titles = [tokens(page)[at + 1] for at, token in enumerate(tokens(page)) if token.type == "heading_open"]
    texts = ["".join(part.content for part in title.children) for title in titles]
    return {re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-") for text in texts}


def links(page):
    for part in (part for token in tokens(page) for part in token.children or ()):
        address = urlsplit(part.attrGet("href") or part.attrGet("src") or "")
        if not address.scheme and (address.path or address.fragment):
            target = (page.parent / unquote(address.path)).resolve() if address.path else page
            yield target, unquote(address.fragment)


def broken(page):
    return [
        (target.name, anchor)
        for target, anchor in links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]


@pytest.mark.parametrize(
    "page", [README, ROOT / "sample_servers/README.md", *MANUAL], ids=lambda page: str(page.relative_to(ROOT))
)
def test_links_resolve(page):
    assert broken(page) == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {target for target, _ in links(README)} == set()


def test_a_missing_file_or_heading_is_noticed(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# What `it` does\n\n[a](#what-it-does) [b](gone.md) [c](page.md#gone) `[d](code.md)`\n")
    assert broken(page) == [("gone.md", ""), ("page.md", "gone")]
