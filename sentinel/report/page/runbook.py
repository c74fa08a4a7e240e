"""The runbook as HTML, with an entry for every rule in force."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from sentinel.alerting.views import Alert
from sentinel.store.rules import load_rules
from sentinel.store.runbook import runbook_path


class Runbook(NamedTuple):
    html: str
    anchors: frozenset[str]


@cache
def written() -> Runbook:
    # Most sidecars never serve it, and shouldn't pay for the import.
    from markdown_it import MarkdownIt

    markdown = MarkdownIt("commonmark", {"html": False}).enable("table").disable("image")
    tokens, anchors = markdown.parse(runbook_path().read_text(encoding="utf-8")), set()
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            before.attrs["id"] = anchor = re.sub(r"[^\w -]", "", token.content.lower()).replace(" ", "-")
            anchors.add(anchor)
        page = ""
        for part in token.children or ():
            # The manual's other pages aren't served, so a link to one becomes its name.
            if part.type == "link_open" and not re.match("#|https?:", target := str(part.attrs["href"])):
                page, part.type, part.content = _in_the_repository(target), "text", ""
            elif part.type == "link_close" and page:
                page, part.type, part.content = "", "text", f" (see {page})"
    return Runbook(markdown.renderer.render(tokens, markdown.options, {}), frozenset(anchors))


def unwritten(results: Iterable[Alert]) -> list[tuple[Alert, list[str]]]:
    """The operator's own rules, each with the built-in ones on the same signal."""
    own = {result.rule: result for result in results if result.rule.lower() not in written().anchors}
    return [(result, [name for name, signal in _built_in() if signal == result.signal]) for result in own.values()]


@cache
def _built_in() -> list[tuple[str, str]]:
    return [(rule.name, rule.signal) for rule in load_rules(None) if rule.name.lower() in written().anchors]


def _in_the_repository(target: str) -> str:
    file = target.partition("#")[0]
    return file.removeprefix("../") if file.startswith("../") else f"docs/{file}"
