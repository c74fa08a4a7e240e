"""A row's conversation, as OpenAI, ShareGPT, Alpaca and BFCL write one."""

from typing import Any

from sentinel.core.chat import Message
from sentinel.tasks.calls import read_call
from sentinel.tasks.record import TaskRow
from sentinel.tasks.rows import LeftOutError, RowCell, data_of, inside, is_blank, text_of, unfolded
from sentinel.wire import parts
from sentinel.wire.dialect import UnreadableError

_CALLING_ROLES = ("function_call", "tool_call")
"""Such a turn is the assistant's, and its content is the call."""
_ROLES = {
    "human": "user",
    **dict.fromkeys(("gpt", "ai", "model", *_CALLING_ROLES), "assistant"),
    **dict.fromkeys(("observation", "function_response", "tool_response"), "tool"),
}
_MAX_CALLS = 100
_READ_IN_A_TURN = {"role", "from", "content", "value", "tool_calls", "tool_call_id", "function_call", "weight", "name"}


def holds_turns(value: Any) -> bool:
    """Whether it is a list of turns, or of rounds of them."""
    first = _first(value)
    first = _first(first) if isinstance(first, list) else first
    return isinstance(first, dict) and bool(first.keys() & {"role", "from"})


def read_turns(record: TaskRow, cell: RowCell) -> list[Message]:
    """Raises ValueError or LeftOutError."""
    turns, unanswered = list[Message](), list[str]()
    for place, written in enumerate(_listed(unfolded(cell))):
        fields = {name: value for name, value in written.items() if not is_blank(value)}
        turn = _turn(fields)
        if turn.role == "tool":
            # A server needs each result tied to its call, which a file need not do.
            turn = turn._replace(tool_call_id=turn.tool_call_id or (unanswered.pop(0) if unanswered else ""))
        elif turn.tool_calls:
            calls = [it._replace(id=it.id or f"call{at:05}") for at, it in enumerate(turn.tool_calls, 100 * place)]
            # A calling turn goes on from the assistant's words, or from the call that is made at the same time.
            if _role(fields) in _CALLING_ROLES and turns and turns[-1].role == "assistant":
                turn = turns.pop()
                calls = [*turn.tool_calls, *calls]
            if len(calls) > _MAX_CALLS:
                raise ValueError(f"a turn can make at most {_MAX_CALLS} calls")
            turn, unanswered = turn._replace(tool_calls=tuple(calls)), [call.id for call in calls]
        for name in fields.keys() - _READ_IN_A_TURN:
            record.pass_over(name, "in a turn")
        turns.append(turn)
    if turns and turns[-1].role == "assistant" and text_of(fields.get("weight")) == "0":
        raise LeftOutError("its last turn has the weight 0, so it is no answer to learn")
    return turns


def _first(value: Any) -> Any:
    return inside(value[0]) if isinstance(value, list) and value else None


def _listed(value: Any) -> list[dict[str, RowCell]]:
    items: list[Any] = [inside(it) for it in value] if isinstance(value, list) else [None]
    if holds_turns(value) and isinstance(items[0], list):
        if len(items) > 1:
            raise LeftOutError(f"it has {len(items)} rounds, and Sentinel asks one; write the replies in as turns")
        items = [inside(it) for it in items[0]]
    elif all(isinstance(it, list) and [type(inside(said)) for said in it] == [str, str] for it in items):
        roles = "user", "assistant"
        items = [{"role": role, "content": said} for pair in items for role, said in zip(roles, pair, strict=True)]
    if not all(isinstance(it, dict) for it in items):
        raise ValueError('expected a list of turns, each with a "role" and "content"')
    return items


def _role(fields: dict[str, RowCell]) -> str:
    return text_of(fields.get("role") or fields.get("from")).strip().lower()


def _turn(fields: dict[str, RowCell]) -> Message:
    role, content = _role(fields), fields.get("content", fields.get("value"))
    calls = data_of(fields["tool_calls"]) if "tool_calls" in fields else []
    calls = [data_of(fields["function_call"])] if "function_call" in fields else calls
    if role in _CALLING_ROLES:
        calls, content = data_of(content), None
    try:
        speaker = parts.read_role(_ROLES.get(role, role))
    except UnreadableError:
        cause = f"a turn's role must be system, user, assistant or tool; rename {role[:40]!r} to one of those"
        raise ValueError(cause) from None
    said = text_of(content)
    if isinstance(inside(content), list) and speaker != "tool":
        try:
            said, is_all_text = parts.read_content(data_of(content))
        except UnreadableError:
            raise ValueError("a turn's content must be text, or a list of parts") from None
        if not is_all_text:
            raise LeftOutError("a turn holds an image or another part that is not text, which Sentinel can't send")
    name = "" if speaker == "tool" else text_of(fields.get("name"))
    made = (read_call(call) for call in (calls if isinstance(calls, list) else [calls]))
    made = (call._replace(arguments=call.arguments or "{}") for call in made)
    return Message(speaker, said, tuple(made), text_of(fields.get("tool_call_id")), name)
