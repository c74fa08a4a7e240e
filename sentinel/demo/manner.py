"""How the simulated model pads a reply: with thinking, and with working in words."""

import json
from dataclasses import replace
from itertools import product

from sentinel.core.chat import Prompt, Reply
from sentinel.demo.mind import Mind

_SENTENCES = tuple(
    f"{opening} I {verb} {what} {how}. "
    for how, what, verb, opening in product(
        ("with care", "once more", "in order", "slowly"),
        ("the wording", "each part", "the givens", "my working", "the rest"),
        ("read", "weigh", "go over", "look at", "sort out"),
        ("Here", "Then", "Next", "Now"),
    )
)
_PROSE = "".join(_SENTENCES[at * 37 % len(_SENTENCES)] for at in range(len(_SENTENCES)))
_CHARACTERS = 4
"""In a token."""
_EFFORTS = {"none": 0.0, "minimal": 0.25, "low": 0.5, "high": 2.0}
_SPREAD = 0.1


def _prose(tokens: float) -> str:
    length = round(_CHARACTERS * tokens)
    text = (_PROSE * (length // len(_PROSE) + 1))[:length]
    return text[: text.rfind(".") + 1]


def effort_asked(prompt: Prompt) -> str:
    """Text that holds its name, in whichever field the request has it."""
    return prompt.effort if prompt.reasoning and prompt.effort else json.dumps(dict(prompt.reasoning))


def with_working(reply: Reply, prompt: Prompt, mind: Mind) -> Reply:
    if not mind.wordiness or reply.tool_calls or reply.tokens or prompt.wants_json:
        return reply
    return replace(reply, text=f"{_prose(mind.wordiness)}\n\n{reply.text}")


def with_thinking(reply: Reply, prompt: Prompt, mind: Mind) -> Reply:
    """Its length depends on the effort, and a little on the question."""
    if not mind.thinking:
        return reply
    asked = effort_asked(prompt)
    effort = next((share for name, share in _EFFORTS.items() if name in asked), 1.0)
    spread = mind.luck(f"thinking {prompt.last_user_text[-200:]}").uniform(1 - _SPREAD, 1 + _SPREAD)
    return replace(reply, reasoning=_prose(mind.thinking * effort * spread))
