"""`reply_degenerate`: the reply is empty, ends in a loop, or holds broken or stray characters."""

import re
from itertools import islice

from sentinel.traffic.checks.finding import ASKS_REPETITION, SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.code_spans import without_code
from sentinel.traffic.slices import slices

_LOOP_WINDOW = 16_384
_ANCHOR = 32
_LOOSE_END = 16
"""A loop may end in the middle of a turn, or with a full stop."""
_CUT_LOOP = (200, 4)
_ENDED_LOOP = (300, 8)
"""The fewest characters and turns of a loop. A model that stopped by itself gets more benefit of the doubt."""
_ITEM = re.compile(r'[\n"|<\[{]|^[^ ]*, ?[^ ]*$')
_MAX_ITEMS = 200
_SLICES_READ = 16
"""Pieces of a reply that are read for odd characters. The rest is not read."""

_ABOUT_WRITING = re.compile(
    r"translat|tradu[cz]|übersetz|unicode|utf-?8|encod|mojibake|homoglyph|alphabet|chinese|mandarin|japanese|kanji"
    r"|korean|russian|ukrainian|cyrillic|arabic|hebrew|thai|hindi"
)
_SCRIPTS = {
    "Chinese or Japanese": "\u3041-\u30ff\u4e00-\u9fff",
    "Korean": "\uac00-\ud7a3",
    "Cyrillic": "\u0400-\u04ff",
    "Arabic": "\u0620-\u064a",
    "Hebrew": "\u05d0-\u05ea",
    "Thai": "\u0e01-\u0e3a",
    "Devanagari": "\u0904-\u094d",
}
_ANY_SCRIPT = re.compile(f"[{''.join(_SCRIPTS.values())}]")
_LETTERS = {name: re.compile(f"[{letters}]") for name, letters in _SCRIPTS.items()}
# A quoted foreign word stands apart. A token sampled by mistake is stuck to its neighbour.
_STUCK = {name: re.compile(f"[{s}](?:(?<=[a-z]{{2}}.)|(?=[a-z]{{2}}))") for name, s in _SCRIPTS.items()}
_STRAY_SHARE = 0.2
_OPENING = 200


def check_reply_degenerate(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with text or vLLM's finish reason `repetition`, and empty replies to a user's chat message.

    A fault is a reply that is empty, ends in a loop, has that finish reason, holds U+FFFD, or has another script stuck
    to Latin words.
    """
    if turn.reply.finish == "repetition":
        return fault("The endpoint ended the reply because it was looping")
    answer = turn.answer
    if not answer or answer.isspace():
        return _loop(turn, turn.reply.reasoning or turn.reply.text) or _empty(turn)
    return _loop(turn, answer) or (None if answer.isascii() else _odd_characters(turn)) or SOUND


def _empty(turn: InspectedTurn) -> CheckResult | None:
    prompt, reply = turn.prompt, turn.reply
    last = prompt.messages[-1] if prompt.messages else None
    # Nothing is a fair reply to a prefill, a tool's result or a gap in code; and the reply may be sound or a picture.
    owed = turn.is_chat and prompt.replayable and last is not None and last.role == "user" and last.text != ""
    if not owed or reply.tool_calls or reply.finish != "stop":
        return None
    return fault("The reply is empty" + (", though the model reasoned" if reply.reasoning else ""))


def _loop(turn: InspectedTurn, text: str) -> CheckResult | None:
    cut = turn.reply.finish == "length"
    least, turns = _CUT_LOOP if cut else _ENDED_LOOP
    if len(text) < least:
        return None
    tail = text[-_LOOP_WINDOW:-_LOOSE_END]
    period = _period(tail, least - _LOOSE_END, turns)
    if not period:
        return None
    unit = tail[-period:]
    # Rows of zeros and ruled lines are data, unless the model never got out of them.
    if not cut and not any(map(str.isalpha, unit)):
        return None
    # So are equal items of a list, a table or JSON, such as one label for each of twenty reviews.
    if not cut and _ITEM.search(unit) and not tail.endswith(unit * _MAX_ITEMS):
        return None
    if turn.asks_about(ASKS_REPETITION) or turn.prompt_holds(unit * 3):
        return None
    return fault(f"The reply ends in a loop of {period} characters, repeated at least {turns} times")


def _period(tail: str, least: int, turns: int) -> int:
    """The length of what `tail` ends by repeating, or 0. The anchor may also recur within one turn."""
    anchor, end = tail[-_ANCHOR:], len(tail) - 1
    for _ in range(8):
        found = tail.rfind(anchor, 0, end)
        period = len(tail) - _ANCHOR - found
        span = max(least, period * turns)
        if found < 0 or span > len(tail):
            break
        if tail[-span:-period] == tail[period - span :]:
            return period
        end = found + _ANCHOR - 1
    return 0


def _odd_characters(turn: InspectedTurn) -> CheckResult | None:
    # The token limit may fall inside a character.
    answer = turn.answer.removesuffix("\ufffd") if turn.reply.finish == "length" else turn.answer
    prose = list(without_code(islice(slices(answer), _SLICES_READ)))
    note = _broken(turn, prose) or _stray(turn, prose)
    if not note or any(_ABOUT_WRITING.search(piece.lower()) for piece in (*turn.instructions(), *prose)):
        return None
    return fault(note)


def _broken(turn: InspectedTurn, prose: list[str]) -> str:
    count = sum(piece.count("\ufffd") for piece in prose)
    if not count or turn.prompt_holds("\ufffd"):
        return ""
    return f"The reply holds replacement characters ({count}), and the prompt none"


def _is_mostly_foreign(text: str) -> bool:
    return 2 * len(_ANY_SCRIPT.findall(text)) > len(text)


def _stray(turn: InspectedTurn, prose: list[str]) -> str:
    # Its opening tells a reply that is written in another script, and the rest need not be read.
    if not any(_ANY_SCRIPT.search(piece) for piece in prose) or _is_mostly_foreign(prose[0][:_OPENING]):
        return ""
    for name, letters in _LETTERS.items():
        if not any(_STUCK[name].search(piece) for piece in prose):
            continue
        count = sum(len(letters.findall(piece)) for piece in prose)
        asked = (letters.search(block) for block in turn.prompt_blocks() if not block.isascii())
        if count <= _STRAY_SHARE * sum(map(len, prose)) and not any(asked):
            return f"The reply holds stray {name} characters ({count}) inside Latin words, and the prompt none"
    return ""
