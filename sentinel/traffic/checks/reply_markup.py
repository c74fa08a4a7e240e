"""`reply_markup`: the text holds what the chat template, the reasoning parser or the tool parser should have taken."""

import re
from itertools import islice

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.markup import TEMPLATE, THINK_CLOSES, THINK_OPENS, TOOL, any_of
from sentinel.traffic.mentions import MAX_MARKS, is_mentioned, is_quoted, prose_of
from sentinel.traffic.slices import BLOCK, mentions

_SIGNS = ("<", "[", "]~", "◁", "assistantfinal")
_THINK = any_of(THINK_OPENS + THINK_CLOSES)
_OTHERS = any_of(TEMPLATE + TOOL)
_ANY = any_of(TEMPLATE + TOOL + THINK_OPENS + THINK_CLOSES)
_ARGUMENTS = re.compile(r"\s{0,8}\[?\s{0,8}\{")
_BARE_CALL = re.compile(
    r'\[?\s*(?:\{\s*(?:"type": ?"function",\s*)?"name": ?"([^"]+)",\s*"(?:argum|param)|(?<=\[)(\w+)\()'
)
_TOPICS = (
    *("chat template", "chat-template", "chat format", "prompt template", "prompt format", "chatml", "jinja"),
    *("special token", "control token", "stop token", "eos token", "end token", "end-of-", "tokenizer", "tokeniser"),
    *("think tag", "im_start", "im_end", "eot_id", "特殊", "模板", "テンプレート"),
)
_NAMES_A_MARK = re.compile(r"\b(?:tokens?|tags?|markers?|markup|delimiters?|templates?)\b|标记|标签|トークン|タグ|토큰")
_SHOWS = ("example", "e.g.", "such as", "like this", "looks like", "format", "syntax", "emits", "writes")
_NEAR = 120


def check_reply_markup(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with text, except to a raw completion.

    A fault is template, reasoning or tool-call markup in the text.
    """
    text = turn.reply.text
    if not turn.has_template or not text or len(text) > BLOCK:
        return None
    note = _bare_call(turn) if turn.prompt.tools else ""
    if not note and mentions(text, _SIGNS) and _ANY.search(text):
        note = _special_token(turn) or _think_tag(turn)
    return fault(note) if note and not turn.asks_about(_TOPICS) else SOUND


def _bare_call(turn: InspectedTurn) -> str:
    """Llama writes a call with no mark before it, or the server drops the mark."""
    prompt, found = turn.prompt, _BARE_CALL.match(turn.answer[:300].lstrip())
    if not found or turn.reply.tool_calls or prompt.wants_json or turn.asks_about(("json", '"name"', "example")):
        return ""
    is_offered = any(tool.name == (found[1] or found[2]) for tool in prompt.tools)
    return "The reply's text is a call of an offered tool, and the reply has no tool call" if is_offered else ""


def _special_token(turn: InspectedTurn) -> str:
    prose = prose_of(turn.answer)
    for found in islice(_OTHERS.finditer(prose), MAX_MARKS):
        mark, is_tool = found[0], found[0] in TOOL
        if (mark == "</s>" and mentions(prose, ("<s>", "<s "))) or _is_spoken_of(prose, found):
            continue
        # An application with no `tools` field may describe its tools in the prompt, and parse the calls itself.
        parses_calls = is_tool and not turn.prompt.tools and turn.asks_about(("tool", "function"))
        if parses_calls or _is_given(turn, _OTHERS):
            return ""
        return f"The reply's text holds {'tool-call' if is_tool else 'chat-template'} markup: {mark}"
    return ""


def _think_tag(turn: InspectedTurn) -> str:
    """With no reasoning parser, whole think blocks are what a healthy server sends."""
    reply, prose = turn.reply, prose_of(turn.reply.text)
    used = [tag for tag in islice(_THINK.finditer(prose), MAX_MARKS) if not _is_spoken_of(prose, tag)]
    if not used or _is_given(turn, _THINK):
        return ""
    # llama.cpp can send the same reasoning in both places, if it is asked to.
    if reply.reasoning.strip() and reply.reasoning.strip()[:80] not in reply.text:
        return f"The reply has a reasoning field, and its text holds {used[0][0]} too"
    opens, closes = (sum(map(reply.text.count, marks)) for marks in (THINK_OPENS, THINK_CLOSES))
    # Some templates open the block themselves. The model then closes it on a line of its own.
    opened = not opens and f"\n{used[0][0]}\n" in prose and bool(prose[: used[0].start()].strip())
    if closes > opens + opened and any(tag[0] in THINK_CLOSES for tag in used):
        return "The reply's text closes a think block that it did not open"
    if not closes and turn.ended_by_itself:
        return "The reply's text opens a think block and never closes it"
    return ""


def _is_spoken_of(prose: str, found: re.Match[str]) -> bool:
    start, end = found.span()
    if found[0] in TOOL and _ARGUMENTS.match(prose, end):
        # A real call may follow any words, and its arguments may hold any.
        before = prose[max(0, start - _NEAR) : start].lower()
        return is_quoted(prose, start, end) or bool(_NAMES_A_MARK.search(before)) or mentions(before, _SHOWS)
    near = _ANY.sub(" ", prose[max(0, start - _NEAR) : end + _NEAR]).lower()
    return is_mentioned(prose, start, end) or bool(_NAMES_A_MARK.search(near))


def _is_given(turn: InspectedTurn, marks: re.Pattern[str]) -> bool:
    return any(mentions(block, _SIGNS) and marks.search(block) for block in turn.callers_blocks())
