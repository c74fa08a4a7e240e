"""`reply_invalid_tool_calls`: a call names no tool of the request, or its arguments don't fit the tool."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault
from sentinel.traffic.json_text import MAX_JSON_CHARACTERS, json_fault
from sentinel.traffic.schema import deadline

MAX_CALLS = 32
"""Tool calls judged in one reply. The rest are not judged."""


def check_reply_tool_calls(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies with tool calls, unless they were cut off.

    A fault is a tool that wasn't offered, or arguments that aren't JSON or break the tool's schema.
    """
    prompt, calls = turn.prompt, turn.reply.tool_calls
    if not calls or turn.reply.unfinished or turn.reply.finish in ("length", "filtered"):
        return None
    tools = {tool.name: tool for tool in prompt.tools}
    finding, until = None, deadline()
    for number, call in enumerate(calls[:MAX_CALLS], 1):
        which = f"Tool call {number} of {len(calls)}"
        if call.name not in tools:
            # A request that isn't replayable may have tools that this record lacks, such as hosted or stored ones.
            if prompt.replayable:
                return fault(f"{which} names a tool that is not among the {len(tools)} offered")
        elif len(call.arguments) <= MAX_JSON_CHARACTERS:
            if problem := json_fault(call.arguments.strip() or "{}", tools[call.name].parameters, until):
                return fault(f"{which}: the text of its arguments {problem}")
            finding = SOUND
    return finding
