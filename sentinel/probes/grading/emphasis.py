"""Find what a reply sets in bold, less the bold that only gives it structure."""

import re
from collections.abc import Iterator

from sentinel.probes.grading.dressing import HEAD_CHARS, TAIL_CHARS, undress, without_references

MAX_BOLD = 40
"""A reply with more bold stretches than this stresses nothing."""

_BOLD = re.compile(r"(?<![\d)*])\*\*(?=\S)([^*\n]{1,120}+)\*\*|\\(?:textbf|mathbf)\{([^{}\n]{1,120}+)\}")
_LINE_OPENING = re.compile(r" *+(?:[-•*+] |\d{1,3}[.)] )?")
_NUMBERING = re.compile(r"\d{1,2}[.)](?: |$)|(?:step|part|case|day|round|paso|schritt) \d", re.IGNORECASE)


def bold_phrases(text: str) -> list[str]:
    """Each bold stretch as plain prose, in order. Headings, labels and step numbers are left out."""
    if len(text) > HEAD_CHARS + TAIL_CHARS:
        return []
    lines = [line for line in without_references(text).splitlines() if line.strip()]
    phrases = [phrase for at, line in enumerate(lines, 1) for phrase in _in_line(line, is_last=at == len(lines))]
    return [undress(phrase) for phrase in phrases] if len(phrases) <= MAX_BOLD else []


def _in_line(line: str, *, is_last: bool) -> Iterator[str]:
    if line.startswith("#"):
        return
    line = line.rstrip()
    opening = _LINE_OPENING.match(line)
    for bold in _BOLD.finditer(line):
        phrase = bold[1] or bold[2]
        if opening and bold.start() == opening.end():
            is_label = phrase.endswith(":") or line.startswith(":", bold.end())
            is_heading = bold.end() == len(line) and not is_last and not phrase.endswith((".", "!", "。"))
            if is_label or is_heading or _NUMBERING.match(phrase):
                continue
        yield phrase
