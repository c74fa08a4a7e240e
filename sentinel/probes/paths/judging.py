"""Judges a whole reply. Each function says in words what is wrong with it, or nothing.

A sound reply has the answer whole and once, with its spaces, and at most about 160 characters beside it. It has no
markup, tokeniser marks or broken characters, ends by itself, and if streamed has a finish. After a stop sequence it has
nothing. A call is single, has exactly the arguments given, and is not repeated in the text.

At the level `strict`, a think block in the text, a call with no id and a stop sequence that cuts the reasoning short
are faults too. A baseline takes `strict` if the server meets it, and otherwise `lenient`. So a reasoning parser that is
lost pages, and one that was never there doesn't.
"""

import json
import re
from collections.abc import Callable

from sentinel.core.chat import Prompt, Reply
from sentinel.core.observation import Outcome
from sentinel.core.task import Expected
from sentinel.probes.grading.structured import called, canonical
from sentinel.probes.grading.visible import split_thinking
from sentinel.probes.paths.codes import codes_in
from sentinel.probes.trial import Grade

Content = Callable[[str, str, Reply], str]
"""Takes the expected value, the reply's visible text and the reply."""

# No question's answer holds any of these, so no list of each model family's tokens is needed.
_MARKUP = re.compile(
    r"<[^<>\n]{0,40}>|[<|｜]\S{0,20}|/?\w{1,20}>|\[/?[A-Z_]{3,30}\]|^(?:assistant|analysis|user|system)\b", re.M
)
_DEBRIS = re.compile("[ĠĊ▁\ufffd\x00-\x08]")
_ASIDE = 160
"""The characters that a reply may add, such as a word of introduction."""
_COMMON = 4
"""A word of so few letters may well be in an introduction too."""
_SHOWN = 40


def judge(prompt: Prompt, content: Content, expected: Expected, reply: Reply, *, is_strict: bool) -> Grade:
    """What some sound servers do, such as leaving think blocks in the text, is a fault only if it `is_strict`."""
    text, is_thinking = (reply.text.strip(), False) if is_strict else split_thinking(reply.text)
    if reply.finish == "length" and (is_thinking or (not reply.tool_calls and expected.value.startswith(text))):
        return Grade(Outcome.TRUNCATED)
    if prompt.stop and not text and _stopped_reasoning(prompt.stop[0], reply):
        fault = unfinished(reply) or ("was stopped inside its reasoning" if is_strict else "")
    else:
        fault = stray(text) or unfinished(reply) or content(expected.value, text, reply)
    if is_strict and not all(call.id for call in reply.tool_calls):
        fault = fault or "has a tool call with no id"
    return Grade(Outcome.WRONG, fault=f"The reply {fault}.") if fault else Grade(Outcome.CORRECT, expected.value)


def _stopped_reasoning(stop: str, reply: Reply) -> bool:
    """Whether the reasoning breaks off in mid-sentence, with none of the stop sequence, as when it quotes the question.

    A server that looks for stop sequences in all that the model writes then has no answer to give.
    """
    thought = (reply.reasoning + reply.text).rstrip()
    return bool(thought) and stop not in thought and not thought.endswith((stop.split()[0], ".", "!", "?", ">"))


def stray(text: str) -> str:
    if found := _MARKUP.search(text):
        return f"has the markup {found[0]!r} in its text"
    return f"has the stray character {found[0]!r} in its text" if (found := _DEBRIS.search(text)) else ""


def unfinished(reply: Reply) -> str:
    if reply.unfinished:
        return "is a stream that closed with no finish"
    return f"was cut off ({reply.finish})" if reply.finish in ("length", "repetition", "filtered") else ""


def passage(value: str, text: str, reply: Reply) -> str:
    said, words = _tidied(text), value.split()
    before, found, after = said.partition(value)
    if found:
        telling = {word.rstrip(".") for word in words if len(word) > _COMMON}
        is_doubled = before.rstrip().endswith(words[0]) or any(word in before + after for word in telling)
        return "has part of the passage twice" if is_doubled else _aside(len(before + after))
    if value.replace(" ", "") in said.replace(" ", ""):
        return "has lost or gained spaces"
    kept = next(count for count in reversed(range(len(words))) if " ".join(words[:count]) in said)
    return f"lacks the passage from {' '.join(words[kept : kept + 4])!r} on"


def code(value: str, text: str, reply: Reply) -> str:
    if codes_in(text)[:1] != [value] or value not in re.findall(r"[A-Z0-9]+", text):
        return "lacks the code"
    return "has another code too" if set(codes_in(text)) != {value} else _aside(len(text) - len(value))


def stopped(value: str, text: str, reply: Reply) -> str:
    if fault := passage(value, text, reply):
        return fault
    after = _tidied(text).partition(value)[2]
    return f"runs on past the stop sequence, with {after[:_SHOWN]!r}" if after else ""


def count(value: str, text: str, reply: Reply) -> str:
    """The numbers that the question gave may be said again, and any sign may part them."""
    wanted, said = value.split(", "), re.findall(r"[0-9]+", text)
    rest = said[said.index(wanted[0]) :] if wanted[0] in said else []
    for number, given in zip(wanted, [*rest, *[""] * len(wanted)], strict=False):
        if number != given:
            return f"has {given[:_SHOWN] or 'nothing'} where the count has {number}"
    return _aside(len(text) - len(value))


def word(value: str, text: str, reply: Reply) -> str:
    if reply.tool_calls:
        return "calls a tool, and doesn't answer"
    return _aside(len(text) - _ASIDE) if re.search(rf"\b{value}\b", text) else f"lacks {value!r}"


def filled(value: str, text: str, reply: Reply) -> str:
    given = canonical(text)
    return "" if given == canonical(value) else "is not the object that was asked for" if given else "is not JSON"


def any_object(value: str, text: str, reply: Reply) -> str:
    if not (canonical(text) or "").startswith("{"):
        return "is not a JSON object"
    return "" if value in text else f"lacks {value!r}"


def call(value: str, text: str, reply: Reply) -> str:
    if not reply.tool_calls:
        return "has no tool call"
    if len(reply.tool_calls) > 1:
        return f"has {len(reply.tool_calls)} tool calls, and not one"
    if called(reply.tool_calls) != canonical(value):
        return "has a call with the wrong name or arguments"
    return "repeats the call in its text" if f'"{json.loads(value)["name"]}"' in text else ""


def _tidied(text: str) -> str:
    """A model may add a comma, which no server does."""
    return " ".join(text.replace(",", "").split())


def _aside(characters: int) -> str:
    return "runs on after its answer" if characters > _ASIDE else ""
