"""Tells a mark that a reply speaks of from one that has leaked into it."""

import re
from itertools import islice

from sentinel.traffic.code_spans import without_code
from sentinel.traffic.slices import slices

MAX_MARKS = 32
"""Occurrences that one check weighs in one reply."""

_SLICES_READ = 33
_LINE = 400
_OPENED = re.compile(r"(?:[^\W_]|[:,→=]|^ ?[-*•]|^\d+[.)]) \Z|(?:[(（：、]|(?<![^\s(])(?:['‘\[]|[*_]{1,2}))\Z")
_GOES_ON = re.compile(r"[.,;:)'’。，、：）]| (?:[a-zß-ÿа-я(=→–—]|- )|[是表はを은는]")
_SET_APART = (">", "|", "    ", "\t")
_QUOTES = (("“", "”"), ("«", "»"), ("「", "」"))


def prose_of(text: str) -> str:
    """The text less its Markdown code."""
    if "`" not in text and "~~~" not in text:
        return text
    return "".join(without_code(islice(slices(text), _SLICES_READ)))


def is_quoted(prose: str, start: int, end: int) -> bool:
    """It is in quotation marks, a block quote, a table or indented code."""
    before = prose[max(0, start - _LINE) : start].rpartition("\n")[2]
    after = prose[end : end + _LINE].partition("\n")[0]
    if before.startswith(_SET_APART) or (before.count('"') % 2 and '"' in after):
        return True
    return any(before.rfind(opens) > before.rfind(closes) and closes in after for opens, closes in _QUOTES)


def is_mentioned(prose: str, start: int, end: int) -> bool:
    """It is quoted, or stands in a sentence as a word does. What leaks is stuck to the text, or between sentences."""
    before = prose[max(0, start - 8) : start].rpartition("\n")[2]
    return bool(_OPENED.search(before) or _GOES_ON.match(prose, end)) or is_quoted(prose, start, end)
