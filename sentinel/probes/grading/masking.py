"""Stand one private character in for each possible answer in a reply.

The rules for markers, negation and hedging then work alike for every kind of answer, and are not misled by the
full stop in `2.5` or the "not" in an option's text.
"""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

_FIRST_SLOT = 0xF0000
SLOT = r"[\U000f0000-\U0010ffff]"
"""A pattern for any masked answer."""
ANY_SLOT = re.compile(SLOT)

UNKNOWN = "unknown"
_UNKNOWN_PHRASE = re.compile(
    r"(?<!the )(?<!an )\bunknown\b|\b(?:unknowable|undetermined|indeterminate|undeterminable|unanswerable)\b"
    r"|\b(?:can ?not|can't|could not|couldn't|unable to|impossible to|not possible to|no way (?:to|of))"
    r"(?: be)?(?: \w{1,12}ly)? (?:determin|answer|know|tell|say|infer|establish|deduc|identif|ascertain)\w{0,5}"
    r"|(?:\bnot|n't)(?: have| provide| give| contain)? (?:enough|sufficient|any) (?:\w{1,12} )?"
    r"(?:info\w{0,8}|data|evidence|context)"
    r"|\b(?:insufficient|no) (?:info\w{0,8}|data|evidence|mention)\b|\b(?:information|evidence) is insufficient"
    r"|(?:\bnot|n't|\bnever) (?:\w{1,12}ly )?(?:says?|tells? (?:us|you|me)|state[ds]?"
    r"|specif(?:y|ied)|mention(?:ed)?|provided|given|known)\b"
    r"|\b(?:I|we) (?:do not|don't) know\b"
    r"|无法(?:确定|判断|得知|回答)|不能确定|信息不足|不知道|未知(?!数)|不明|[わ分]かりません|"
    r"(?:判断|特定)できません|情報が不足"
    r"|\bno se puede (?:determinar|saber)|\bdesconocid[oa]|\bno hay (?:suficiente información|información suficiente)"
    r"|\bunbekannt\b|\bnicht (?:bestimm|ermittel)\w{1,4}|\bnicht (?:genug|genügend) Information\w{0,2}",
    re.IGNORECASE,
)


class Mention(NamedTuple):
    start: int
    end: int
    value: str


@dataclass(frozen=True, slots=True)
class Masked:
    text: str
    values: dict[str, str]
    """By the character that stands for each. Equal values share a character."""
    unknown: str
    """The character for "it can't be known"."""


def slot_pattern(pattern: str) -> re.Pattern[str]:
    """A pattern for masked text, where `§` is any answer and `¤` is a space or punctuation, but not an operator."""
    punctuation = r"[^\w+×÷=\U000f0000-\U0010ffff]"
    return re.compile(pattern.replace("§", SLOT).replace("¤", punctuation), re.IGNORECASE)


def says_unknown(text: str) -> bool:
    return _UNKNOWN_PHRASE.search(text) is not None


def mask(text: str, mentions: Iterable[Mention]) -> Masked:
    """Where mentions overlap, the earlier and then the longer one wins."""
    unknowns = [Mention(*phrase.span(), UNKNOWN) for phrase in _UNKNOWN_PHRASE.finditer(text)]
    slots = {UNKNOWN: chr(_FIRST_SLOT)}
    pieces: list[str] = []
    position = 0
    for start, end, value in sorted([*mentions, *unknowns], key=lambda mention: (mention.start, -mention.end)):
        if start >= position:
            pieces += text[position:start], slots.setdefault(value, chr(_FIRST_SLOT + len(slots)))
            position = end
    pieces.append(text[position:])
    return Masked("".join(pieces), {slot: value for value, slot in slots.items()}, slots[UNKNOWN])
