"""`reply_invalid_json`: the request asked for JSON, and the reply isn't JSON or doesn't fit the schema."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.json_text import MAX_JSON_CHARACTERS, json_fault
from sentinel.traffic.schema import deadline


def check_reply_json(turn: InspectedTurn) -> CheckResult | None:
    """Judges whole replies to a request with a JSON response format.

    A fault is a reply that isn't JSON (a code fence counts), or that breaks the schema.
    """
    prompt, reply = turn.prompt, turn.reply
    if not prompt.wants_json or reply.tool_calls or reply.finish != "stop":
        return None
    prefilled = bool(prompt.messages) and prompt.messages[-1].role == "assistant"
    if prefilled or not turn.answer or len(reply.text) > MAX_JSON_CHARACTERS:
        return None
    # Think tags inside a JSON string are data.
    text = reply.text if reply.text[:64].lstrip().startswith(("{", "[")) else turn.answer
    problem = json_fault(text, prompt.json_schema, deadline())
    return fault(f"The reply {problem}") if problem else SOUND
