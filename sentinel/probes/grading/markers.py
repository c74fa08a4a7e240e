"""Find the places where a reply says outright that this is its answer."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from sentinel.probes.grading.dressing import BOX_CLOSE, BOX_OPEN
from sentinel.probes.grading.masking import SLOT

MAX_SPAN = 400

_MARKER = re.compile(
    rf"(?P<box>{BOX_OPEN})"
    r"|(?P<label>(?:\b(?:answer|respuesta|antwort|endergebnis)(?: final| correcta)?|答案|回答|答え|解答|正解"
    r"|答)\"? ?[:=]"
    r"|\bfinal (?:result|output|value) ?:|^(?:final )?answer(?:$| - )|(?-i:^A:)|^#### )"
    r"|\b(?:answer|correct (?:option|choice))(?: to [^\n.:]{1,80}?| here| therefore)?"
    r"(?: is| would be| should be| must be| will be)\b(?: ?:)?"
    r"|\b(?:respuesta(?: final| correcta)? es|antwort (?:ist|lautet))\b(?: ?:)?"
    # Further down, "the result" is as often that of one step.
    rf"|\A(?:the result is|el resultado es|das ergebnis ist)(?= {SLOT})"
    r"|答案(?:应该|就)?[是为]:?|(?:答え|正解|回答)は:?",
    re.IGNORECASE | re.MULTILINE,
)
_BRACKETED = re.compile(rf"\[\"?{SLOT}\"?\](?:\"?(?: or |/)\"?\[{SLOT}\])?")
_LEAD_IN = re.compile(r"[ \n:]{0,6}")
_END = re.compile(rf"[.!](?=\s)|[\n。]|{BOX_CLOSE}(?! ?(?:,|or\b|and\b))")
_SUPPOSED = re.compile(r"\b(?:if|whether|think|say|suppose|assume|that this) (?:the |my |our )?\Z", re.IGNORECASE)
_SPEAKER = re.compile(r"\b(?:I|I'd|I would|we) (?:think|say) (?:the |my )?\Z", re.IGNORECASE)
_DISOWNED = re.compile(
    r"\b(?:longer|wrong|incorrect|previous|earlier|original|initial|tempting|common) \Z", re.IGNORECASE
)
_ALTERNATIVE = re.compile(rf"(?:\bor|oder|或者?|または) ?{BOX_OPEN}\Z", re.IGNORECASE)


class Marked(NamedTuple):
    text: str
    """From the marker to the end of its sentence."""
    start: int
    end: int
    labelled: bool
    """A label or a box, which holds the answer whatever it says. "The answer is" may go on to say something else."""
    closed: bool
    """Something shows that the span ended, so a token limit did not cut it."""


def marked_spans(text: str) -> Iterator[Marked]:
    """Every marked span of undressed text, in order."""
    for marker in _MARKER.finditer(text):
        before = text[max(0, marker.start() - 24) : marker.start()]
        if _DISOWNED.search(before) or (_SUPPOSED.search(before) and not _SPEAKER.search(before)):
            continue
        if marker["box"] and _ALTERNATIVE.search(before + BOX_OPEN):
            continue
        lead_in = _LEAD_IN.match(text, marker.end())
        start = lead_in.end() if lead_in else marker.end()
        stop = _END.search(text, start, start + MAX_SPAN)
        end = stop.start() if stop else min(len(text), start + MAX_SPAN)
        span = text[start:end].replace(BOX_OPEN, "").replace(BOX_CLOSE, "")
        yield Marked(span, start, end, bool(marker["box"] or marker["label"]), stop is not None)


def bracketed_spans(text: str) -> Iterator[Marked]:
    """`[Yes]` in masked text. Around a number or a name, brackets are more often a citation or a list."""
    for found in _BRACKETED.finditer(text):
        yield Marked(found[0], found.start(), found.end(), labelled=True, closed=True)
