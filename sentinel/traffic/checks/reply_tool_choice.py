"""`reply_tool_choice_ignored`: the reply calls no tool though one was required, the wrong one, or one though barred."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault


def check_reply_tool_choice(turn: InspectedTurn) -> CheckResult | None:
    """Judges replies to a request with tools and a `tool_choice` other than `auto`.

    A fault is no call though one was required, another tool than the one named, or a call under `none`. It is not
    judged if the reply was cut or filtered, or a tool that the server runs would do.
    """
    prompt, calls = turn.prompt, turn.reply.tool_calls
    if prompt.tool_choice == "auto" or not prompt.tools:
        return None
    if prompt.tool_choice == "none":
        return fault("The request allowed no tool call, and the reply has one") if calls else SOUND
    forced = prompt.forced_tool
    # A tool that the server runs itself leaves no call to see.
    if forced and all(tool.name != forced for tool in prompt.tools):
        return None
    if not calls:
        return fault("The request required a tool call, and the reply has none") if turn.ended_by_itself else None
    if not forced or any(call.name == forced for call in calls):
        return SOUND
    is_whole = turn.reply.finish == "tool_calls"
    return fault("The request named the tool to call, and the reply calls another") if is_whole else None
