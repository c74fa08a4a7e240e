"""Separate what a model says from what it thinks."""

import re

from sentinel.core.chat import Reply
from sentinel.core.tokens import estimate_tokens

_TAG = re.compile(r"<(/?)(?:think|thinking|reasoning|thought)>|\[(/?)THINK\]", re.IGNORECASE)
_MARKUP_TOKENS = 64


def split_thinking(text: str) -> tuple[str, bool]:
    """The text outside think blocks, and whether the last block was left open."""
    kept: list[str] = []
    start, thinking = 0, False
    for tag in _TAG.finditer(text):
        closes = bool(tag[1] or tag[2])
        if closes and not thinking:
            # Some chat templates open the block themselves, so all before a lone closing tag is reasoning.
            kept.clear()
        elif not thinking:
            kept.append(text[start : tag.start()])
        start, thinking = tag.end(), not closes
    if not thinking:
        kept.append(text[start:])
    return "\n".join(kept).strip(), thinking


def visible_text(reply: Reply) -> str:
    """The reply's content, less its think blocks."""
    return split_thinking(reply.text)[0]


def was_cut(reply: Reply, still_thinking: bool) -> bool:
    """Whether it ran out of tokens. More of them would not have got the model out of a loop."""
    return reply.finish == "length" or (still_thinking and reply.finish != "repetition")


def thinking_tokens(reply: Reply) -> int:
    """About how many it spent on thinking. Where that is hidden or summed up, the server's count of tokens shows it."""
    if shown := estimate_tokens(reply.reasoning.strip()):
        # A model whose thinking the server has ended may go on in its text, which would hide that the budget is cut.
        said = reply.text
    else:
        said = visible_text(reply)
        shown = max(estimate_tokens(_TAG.sub("", reply.text).strip()) - estimate_tokens(said), 0)
    said += "".join(call.name + call.arguments for call in reply.tool_calls)
    written = reply.usage.output if reply.usage else 0
    # No tokenizer takes more than a token for a byte.
    is_hidden = written > len(said.encode(errors="replace")) + _MARKUP_TOKENS or (reply.finish == "length" and not said)
    return max(shown, written - 2 * estimate_tokens(said)) if shown or is_hidden else 0
