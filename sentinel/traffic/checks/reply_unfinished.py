"""`reply_unfinished`: the endpoint closed a stream without saying why the reply ended."""

from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, fault


def check_reply_unfinished(turn: InspectedTurn) -> CheckResult | None:
    """Judges streams. A broken connection is a failed request, and is not judged.

    A fault is a clean close with no finish reason. One that Sentinel doesn't know is a finish.
    """
    reply = turn.reply
    # A stream of which nothing was understood may have finished in a way that wasn't either.
    if not turn.prompt.stream or not (reply.text or reply.reasoning or reply.tool_calls or reply.id or reply.model):
        return None
    if not reply.unfinished:
        return SOUND
    return fault(f"The stream closed with no finish reason, after {len(reply.text) + len(reply.reasoning)} characters")
