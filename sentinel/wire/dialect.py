"""What a dialect is, and the one error that reading raises."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from sentinel.core.chat import Prompt
from sentinel.wire.draft import PartialReply

JsonObject = dict[str, Any]
Reason = Literal["not_json", "shape", "too_deep", "too_large", "encoding"]


class UnreadableError(Exception):
    """A body that can't be understood. It says why with a label, and never quotes the body."""

    def __init__(self, reason: Reason) -> None:
        super().__init__(reason)
        self.reason = reason


@dataclass(frozen=True, slots=True, eq=False)
class Dialect:
    name: str
    route: str
    """Its usual path, which is also its metric label."""
    ending: str
    """How every path that speaks it ends."""
    has_tools: bool
    read_request: Callable[[JsonObject], Prompt]
    write_request: Callable[[Prompt, JsonObject], JsonObject]
    """Takes the prompt and its checked reasoning settings. Fields that are None are left out afterwards."""
    read_reply: Callable[[PartialReply, JsonObject], None]
    read_event: Callable[[PartialReply, JsonObject], None]
    reasoning: Mapping[str, Any]
    """The reasoning settings that it carries, as a tree of checks."""
    models_ending: str = "/models"
    """What takes the place of `ending` in the path that lists the models."""
    has_images: bool = True
    has_stop: bool = True
    has_tool_choice: bool = True
    has_json_mode: bool = True
    """It can ask for JSON with no schema."""
    templates_prompts: bool = False
    """Though it is no chat API, it puts a prompt in the chat template, unless a field such as `raw` says otherwise."""
    streams_lines: bool = False
    """It streams NDJSON, not server-sent events."""
    least_max_tokens: int = 1
    key_headers: tuple[str, ...] = ("authorization",)
    """Where a probe's key goes until live traffic shows where this server wants it."""
    headers: Mapping[str, str] = field(default_factory=dict)
