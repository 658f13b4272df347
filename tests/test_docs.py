"""The pages lead to files and headings that exist."""

import re
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[1]
README = ROOT / "README.md"
PAGES = sorted(ROOT.glob("docs/*.md"))


@cache
def blocks(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def inlines(tokens):
    return [child for token in tokens for child in token.children or ()]


def links(page, tokens):
    """The file and the anchor of each relative link and picture."""
    targets = (urlsplit(each.attrs.get("href") or each.attrs.get("src") or "//none") for each in inlines(tokens))
    return [
        ((page.parent / unquote(target.path)).resolve() if target.path else page, unquote(target.fragment))
        for target in targets
        if not (target.scheme or target.netloc)
    ]


@cache
def anchors(page):
    """As GitHub makes them."""
    slugs = Counter(
        re.sub(r"[^\w -]", "", "".join(each.content for each in inlines([title])).lower()).replace(" ", "-")
        for opening, title in pairwise(blocks(page))
        if opening.type == "heading_open"
    )
    return {f"{slug}-{repeat}" if repeat else slug for slug, count in slugs.items() for repeat in range(count)}


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links(page, blocks(page))
        if not file.exists() or (anchor and file.suffix == ".md" and anchor not in anchors(file))
    ]
    assert not broken


def test_every_path_on_the_page_of_methods_exists():
    code = [each.content for each in inlines(blocks(ROOT / "docs/methods.md")) if each.type == "code_inline"]
    paths = [text for text in code if "/" in text or text.endswith(".py")]
    assert paths
    assert not [path for path in paths if not (ROOT / path).exists()]


def test_the_readme_s_table_of_pages_lists_every_page():
    tokens, tables = blocks(README), []
    for start in (place for place, token in enumerate(tokens) if token.type == "table_open"):
        end = next(place for place in range(start, len(tokens)) if tokens[place].type == "table_close")
        tables.append({file for file, _ in links(README, tokens[start:end])})
    assert not [page.name for page in PAGES if page not in max(tables, key=len)]
