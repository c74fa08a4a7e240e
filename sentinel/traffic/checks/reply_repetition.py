"""`reply_repetition`: the reply holds a long run of one character, or goes round a few sentences in any order."""

import re

from sentinel.traffic.checks.finding import ASKS_REPETITION, SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.mentions import is_quoted, prose_of
from sentinel.traffic.slices import BLOCK, SLICE, mentions

_RUN, _WHOLE_RUN = 128, 30
"""The shortest run: wider than a drawing is, unless it is all that the reply holds."""
_THREE_ALIKE = re.compile(r"(\S)\1\1")
_DRAWS = re.compile(r"[-=_*~#.+^\d·•…⋯‾－＝＿＊ー\u2010-\u2015\u2500-\u25ff\u2800]")
_ENCODED = re.compile(r"[A-Za-z\d+/=]")
_FILLS_CODES = "AFNTXafx/"
"""Base64, hexadecimal, masks and gene sequences have long runs of these."""
_NUMBER = re.compile(r"(?<!\d)\d{2,5}(?!\d)")
_ASKS_A_RUN = (*ASKS_REPETITION, "hundred", "thousand", "scream", "ascii", "draw", "banner", "exclamation", "emoji")

_PROSE_LOOP, _LINE_LOOP = (12, 3.5), (20, 5.0)
"""The fewest sentences, and how often each comes on average. Refrains and labels stand on lines of their own."""
_MAX_DIFFERENT = 12
_SENTENCE = re.compile(r"([^.!?。！？\n]*+(?:[.!?](?!\s|$)[^.!?。！？\n]*+)*+)([.!?。！？]*+)(\s*+)")
_SONGS = ("chorus", "refrain", "lyric", "[verse", "verse 1", "estribillo", "副歌")
_ASKS_A_LOOP: tuple[str, ...] = (
    *ASKS_REPETITION,
    *_SONGS,
    "song",
    "poem",
    "chant",
    "mantra",
    "rhyme",
    "lullaby",
    "litany",
    "shanty",
)
_ASKS_A_LOOP += ("shuffle", "permut", "translat", "lorem", "filler", "simulat", "lied", "canci", "歌", "诗")
_ASKS_FOR_ITEMS = ("each ", "every ", "classif", "label")


def check_reply_repetition(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with text or reasoning.

    A fault is a long run of one character, or an ending that goes round a few sentences in any order.
    """
    # A model that never got out of its reasoning has nothing else to show.
    text = turn.answer or (turn.reply.reasoning or turn.reply.text)[-BLOCK:]
    if not text:
        return None
    note = _run(turn, text) or _loop(turn, text)
    return fault(note) if note else SOUND


def _run(turn: InspectedTurn, text: str) -> str:
    least = _RUN if text.strip().strip(text.lstrip()[:1]) else _WHOLE_RUN
    # A run of that length shows three times in a row among characters that are a third of it apart.
    suspects = [it for it in dict.fromkeys(_THREE_ALIKE.findall(text[:: least // 3])) if not _DRAWS.match(it)]
    prose = prose_of(text) if suspects else ""
    for character in suspects[:8]:
        start = prose.find(character * least)
        if start < 0:
            continue
        end = len(prose) - len(prose[start:].lstrip(character))
        in_code = character in _FILLS_CODES and _ENCODED.search(prose[max(0, start - 1) : start] + prose[end : end + 1])
        if not (in_code or is_quoted(prose, start, end) or _is_asked(turn, character, end - start)):
            return f"The reply holds a run of one character, {end - start} long"
    return ""


def _is_asked(turn: InspectedTurn, character: str, length: int) -> bool:
    if turn.asks_about(_ASKS_A_RUN) or turn.caller_wrote(character * 16):
        return True
    numbers = _NUMBER.findall(turn.prompt.last_user_text[-SLICE:])
    return any(abs(int(number) - length) <= length / 5 for number in numbers)


def _loop(turn: InspectedTurn, text: str) -> str:
    if not _may_loop(text[-SLICE:]):
        return ""
    prose, cut = prose_of(text), turn.reply.finish in ("length", "repetition")
    count, different = _last_loop(prose[-SLICE:], cut=cut)
    if not count or turn.asks_about(_ASKS_A_LOOP) or mentions(prose.lower(), _SONGS):
        return ""
    asked = turn.prompt.last_user_text[-SLICE:]
    # One of a few verdicts for each of many items, or a text that came with its repeats.
    has_items = mentions(asked.lower(), _ASKS_FOR_ITEMS) or asked.count("\n") >= count - 1
    if (has_items and not cut) or _last_loop(asked, cut=True)[0]:
        return ""
    return f"The reply's last {count} sentences are the same {different} over and over"


def _may_loop(tail: str) -> bool:
    if len(tail) < 100:
        return False
    for mark in "!?" if tail.isascii() else "!?。！？":
        tail = tail.replace(mark, ".")
    pieces = tail.replace("\n", " ").split(".")
    return len(pieces) - len(set(pieces)) >= 7


def _last_loop(tail: str, *, cut: bool) -> tuple[int, int]:
    """How many sentences the loop at the end has, and how many differ; zeros if there is none."""
    seen: set[str] = set()
    count = lines = 0
    loop = 0, 0
    for words, stop, gap in reversed(_SENTENCE.findall(tail)):
        # The token limit leaves half a sentence at the end.
        if not stop and not count:
            continue
        is_sentence = stop and words[:1].isalpha() and (words.count(" ") >= 2 or (len(words) > 4 and stop > "~"))
        # Anything else, such as a list's number or a table's row, is new each time, and so breaks a loop.
        seen.add(words if is_sentence else str(count))
        if len(seen) > _MAX_DIFFERENT:
            break
        count, lines = count + 1, lines + ("\n" in gap)
        fewest, turns = _LINE_LOOP if 2 * lines > count and not cut else _PROSE_LOOP
        if count >= max(fewest, turns * len(seen)):
            loop = count, len(seen)
    return loop
