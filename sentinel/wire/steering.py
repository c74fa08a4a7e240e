"""What a request says of how its reply is to be made: stop sequences, the choice of a tool, and the sampler."""

from typing import TypedDict

from sentinel.core.chat import Prompt, ToolChoice
from sentinel.wire.dialect import JsonObject

MAX_STOPS, LONGEST_STOP = 16, 200
"""Any others are left out."""
_SAMPLER = frozenset(
    {"top_p", "top_k", "min_p", "typical_p", "frequency_penalty", "presence_penalty", "repetition_penalty"}
    | {"repeat_penalty"}
)
_FIELDS = _SAMPLER | {"stop", "stop_sequences", "tool_choice"}
_CHOICES: dict[str, ToolChoice] = {
    "none": "none",
    **dict.fromkeys(("required", "any", "function", "tool"), "required"),
}


class Steering(TypedDict, total=False):
    stop: tuple[str, ...]
    tool_choice: ToolChoice
    forced_tool: str
    sampler: dict[str, float]


def read_steering(fields: JsonObject) -> Steering:
    """As any dialect writes them. A value of the wrong type is the server's to refuse, and is passed over."""
    if _FIELDS.isdisjoint(fields):
        return {}
    choice, name = _read_choice(fields.get("tool_choice"))
    if choice == "required" and not name and _has_hosted_tool(fields.get("tools")):
        choice = "auto"
    numbers = ((key, fields[key]) for key in sorted(_SAMPLER.intersection(fields)))
    sampler = {key: value for key, value in numbers if type(value) in (int, float) and abs(value) < 1e6}
    return {"stop": _read_stops(fields), "tool_choice": choice, "forced_tool": name, "sampler": sampler}


def _has_hosted_tool(tools: object) -> bool:
    """The server runs it itself, which meets a `required` and leaves no call in the reply."""
    listed = tools if type(tools) is list else []
    return any(type(tool) is dict and tool.get("type") not in (None, "function", "custom") for tool in listed)


def _read_stops(fields: JsonObject) -> tuple[str, ...]:
    # With this, vLLM is asked to keep the stop sequence in the reply.
    if fields.get("include_stop_str_in_output") or fields.get("no_stop_trim") or fields.get("echo"):
        return ()
    # Until then, it passes over any stop sequence.
    if fields.get("min_tokens"):
        return ()
    given = fields.get("stop") or fields.get("stop_sequences")
    listed = given[:MAX_STOPS] if type(given) is list else [given]
    return tuple(stop for stop in listed if type(stop) is str and 0 < len(stop) <= LONGEST_STOP)


def _read_choice(value: object) -> tuple[ToolChoice, str]:
    kind, name = value, None
    if type(value) is dict:
        function = value.get("function")
        kind, name = value.get("type"), (function if type(function) is dict else value).get("name")
    choice = _CHOICES.get(kind, "auto") if type(kind) is str else "auto"
    return choice, name if type(name) is str and choice == "required" else ""


def write_steering(prompt: Prompt, stop_field: str = "stop") -> JsonObject:
    """The sampler and the stop sequences. A probe's `tool_choice` is each dialect's to write."""
    return {**prompt.sampler, stop_field: list(prompt.stop) or None}


def write_choice(prompt: Prompt, named: JsonObject) -> JsonObject | str | None:
    """`named` is how the API forces the one tool. With no tools, `none` goes without saying, and may be refused."""
    if prompt.tool_choice == "required":
        return named if prompt.forced_tool else "required"
    return "none" if prompt.tool_choice == "none" and prompt.tools else None


def write_stream(prompt: Prompt) -> JsonObject:
    """For OpenAI's chat and completions, whose streams count no tokens unless they are asked to."""
    return {"stream": True, "stream_options": {"include_usage": True}} if prompt.stream else {}
