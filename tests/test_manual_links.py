import re

import pytest

from tests.processes import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
WRITTEN = [page for page in PAGES if page.parent != ROOT / "docs/reference"]


def name(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    return re.sub(r"^(`{3,}).*?^\1$", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)


def anchors(page):
    headings = re.findall(r"^#+ (.+)$", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_lists_every_page():
    assert [name(page) for page in PAGES[1:] if f"({name(page)})" not in PAGES[0].read_text()] == []


def test_the_runbook_links_only_to_itself_since_it_is_served_alone():
    assert re.findall(r"\]\((?!#)([^)]*)\)", (ROOT / "docs/runbook.md").read_text()) == []


def test_every_page_that_code_or_a_manifest_points_to_exists():
    files = [path for folder in ("deploy", "grafana", "rules", "sentinel") for path in (ROOT / folder).rglob("*")]
    texts = [path.read_text() for path in files if path.suffix in (".py", ".yaml", ".html", ".tmpl")]
    named = {found for text in texts for found in re.findall(r"\bdocs/[\w/-]+\.md", text)}
    assert named
    assert named - set(map(name, PAGES)) == set()
