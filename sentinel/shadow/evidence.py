"""Turns a failed call into proof that is safe to log, store and show."""

from sentinel.core.chat import Reply
from sentinel.core.observation import Example
from sentinel.shadow.calls import Caller
from sentinel.shadow.results import Call

_EXCERPT = 1500
_LONGEST_CURL = 100_000
WITHHELD = "The question and reply are withheld, since the probe was built from a user's text."


def excerpt(text: str) -> str:
    if len(text) <= _EXCERPT:
        return text
    half = _EXCERPT // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} characters …]\n{text[-half:]}"


def reply_text(reply: Reply | None) -> str:
    if reply is None:
        return ""
    return "\n".join(filter(None, [reply.text, *(f"{call.name}({call.arguments})" for call in reply.tool_calls)]))


def example_of(call: Call, note: str, caller: Caller, *, show_private: bool) -> Example:
    probe, messages = call.request.probe, call.request.prompt.messages
    if call.question.private and not show_private:
        return Example(call.ended, probe, call.level, note=WITHHELD)
    turns = [message.text if len(messages) == 1 else f"{message.role}: {message.text}" for message in messages]
    curl = caller.curl(call.request)
    return Example(
        time=call.ended,
        probe=probe,
        level=call.level,
        question=excerpt("\n".join(turns)),
        expected=excerpt(call.question.expected.value),
        reply=excerpt(reply_text(call.reply)),
        note=note,
        curl=curl if len(curl) <= _LONGEST_CURL else "",
    )
