"""Reads past the ways in which a question gets reworded, and notices that it was."""

import re

from sentinel.core.chat import Prompt

_LONGEST = 4000
_LEAD_IN = re.compile(
    r"(?:(?:Unrelated note:|By the way,|Hello|Hi there)[^\n]*|[^\n]* what follows\.|\W+(?:Task|TASK)\W*?"
    r"|Please answer the following question\.|Unrelated message[^\n]*(?:\n> [^\n]*)+)\n\n"
)
_VOCABULARY = (
    "what which does many this that there about please answer question following should would lives live works work "
    "born studies study town most fewest more fewer than have together total marbles stamps coins pencils tickets "
    "candles buttons"
)
_REPAIRS = {word[0] + word[2] + word[1] + word[3:]: word for word in _VOCABULARY.split()}


def plain_text(prompt: Prompt) -> tuple[str, bool]:
    """The last message less any lead-in and typos, and whether it or the system prompt had some.

    A solver decides a greedy slip by this text, or a healthy model would change its answer whenever it was reworded.
    """
    system = next((message.text for message in prompt.messages if message.role == "system"), "")[:_LONGEST]
    text = prompt.last_user_text
    if len(text) > _LONGEST:
        return "", False
    plain = _tidy(text)
    return plain, plain != text or _tidy(system) != system


def _tidy(text: str) -> str:
    text = re.sub(r"[A-Za-z]+", _repair, text)
    lead_in = _LEAD_IN.match(text)
    return text[lead_in.end() :] if lead_in else text


def _repair(word: re.Match[str]) -> str:
    return word[0][0] + _REPAIRS[word[0].lower()][1:] if word[0].lower() in _REPAIRS else word[0]
