"""`reply_debris`: the text holds the tokeniser's own marks, or has lost its spaces."""

import re
from itertools import islice

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.mentions import MAX_MARKS, is_mentioned, prose_of
from sentinel.traffic.slices import SLICE, mentions
from sentinel.traffic.spacing import SHORTEST, spaceless_sentences

_READ = 4 * SLICE
"""Characters of a reply that are read for debris. The rest is not read."""
_SIGNS = ("Ġ", "Ċ", "▁", "<0x", "<unk>", "[UNK_BYTE_")
_MARKS = {
    # In Maltese these are capitals, so they start a word or follow another capital.
    "Ġ or Ċ for a space or a new line": re.compile(
        r"[a-z\d]Ġ[^\sĠ]{1,30}+[ĠĊ]|[a-z]Ġ\w{1,30}+[.!?]|[a-z][.!?:]Ċ(?![a-z])"
    ),
    # A sparkline has no letters after its bars.
    "▁ for a space": re.compile(r"(?:▁[^\W\d_]{1,30}+[,.]? ?){1,50}▁[^\W\d_]|[a-z]▁[a-z]{1,30}+(?:[.!?]|▁\d)"),
    "a byte's token, such as <0x0A>": re.compile(r"<0x[0-9A-F]{2}>|\[UNK_BYTE_"),
    "<unk>": re.compile("<unk>"),
}
_NOT_DEBRIS = re.compile(r"<｜[^｜]{1,40}｜>|#\w+")
_WORD_EDGE = re.compile(r"[\s\"“”‘«»「」()*]")
_ABOUT_TOKENS = ("token", "bpe", "sentencepiece", "subword", "vocab", "unicode", "分词", "トークン")
_ABOUT_BYTES = ("bytes", " byte", "hex", "ascii", "serial", "protocol")
_ABOUT_SPACES: tuple[str, ...] = ("spaces", "whitespace", "spacing", "no space", "hashtag", "concatenat")
_ABOUT_SPACES += ("slug", "password", "passphrase", "cipher", "decrypt", "leerzeichen", "espacios", "espaces", "空格")


def check_reply_debris(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with text.

    A fault is one of the tokeniser's marks, or a text that has lost its spaces.
    """
    answer = turn.answer[:_READ]
    if not answer:
        return None
    note = _marks(turn, answer) if mentions(answer, _SIGNS) else ""
    if not note and (" " not in answer[:SHORTEST] or " " not in answer[-SHORTEST:]):
        note = _lost_spaces(turn, prose_of(answer))
    return fault(note) if note else SOUND


def _marks(turn: InspectedTurn, answer: str) -> str:
    prose = _NOT_DEBRIS.sub("", prose_of(answer))
    for name, pattern in _MARKS.items():
        if all(_is_spoken_of(prose, found) for found in islice(pattern.finditer(prose), MAX_MARKS)):
            continue
        topics = _ABOUT_TOKENS + _ABOUT_BYTES if "<0x" in name else _ABOUT_TOKENS
        if turn.asks_about(topics) or mentions(prose.lower(), topics) or turn.caller_wrote(*_SIGNS):
            return ""
        return f"The reply's text holds {name}"
    return ""


def _is_spoken_of(prose: str, found: re.Match[str]) -> bool:
    """Marks that stand for spaces make one word of a phrase, and that word is what a sentence would speak of."""
    start, end = found.span()
    before = _WORD_EDGE.split(prose[max(0, start - 200) : start])[-1]
    after = _WORD_EDGE.split(prose[end : end + 200])[0]
    if mentions(before + found[0] + after, ("Ġ", "▁")):
        start, end = start - len(before), end + len(after)
    return is_mentioned(prose, start, end)


def _lost_spaces(turn: InspectedTurn, prose: str) -> str:
    for start, end in spaceless_sentences(prose):
        if not is_mentioned(prose, start, end):
            is_asked = turn.asks_about(_ABOUT_SPACES) or turn.caller_wrote(prose[start : end - 1])
            return "" if is_asked else f"The reply holds a sentence of {end - start} characters with no spaces"
    return ""
