"""A prompt and a reply, in terms that every API dialect shares."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple

Role = Literal["system", "user", "assistant", "tool"]
Finish = Literal["stop", "length", "tool_calls", "filtered", "repetition", "unknown"]
Effort = Literal["low", "high"]
ToolChoice = Literal["auto", "required", "none"]
Form = Literal["parts", "developer", "strict", "thought", "serial"]

DATE_TOKENS = 2
"""Many chat templates hold today's date, which can move a prompt's count of tokens this much from day to day."""


class ToolCall(NamedTuple):
    name: str
    arguments: str
    """JSON text as the model wrote it, so possibly not valid."""
    id: str = ""


class Tool(NamedTuple):
    name: str
    description: str
    parameters: Mapping[str, Any]
    """A JSON Schema. Untrusted when it comes from live traffic."""


class Message(NamedTuple):
    role: Role
    text: str
    tool_calls: tuple[ToolCall, ...] = ()
    tool_call_id: str = ""
    name: str = ""
    """The speaker's, where a task gives one."""


@dataclass(frozen=True, slots=True)
class Prompt:
    messages: tuple[Message, ...]
    model: str = ""
    tools: tuple[Tool, ...] = ()
    wants_json: bool = False
    json_schema: Mapping[str, Any] | None = None
    max_tokens: int | None = None
    temperature: float | None = None
    logprobs: int = 0
    """How many alternatives to ask for at each token; 0 asks for no log-probabilities."""
    stream: bool = False
    reasoning: Mapping[str, Any] = field(default_factory=dict)
    """The request's reasoning settings, in its dialect's own fields. They hold no free text."""
    effort: Effort | None = None
    """Overrides the effort in `reasoning`, where that has one."""
    handling: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """The routing and privacy fields of the request whose text this holds. They are read only for a sample, are
    always sent, and are never shown or stored."""
    replayable: bool = True
    """False when sending it again has a server-side effect, or this record lacks part of it, such as an image."""
    asks_nothing: bool = False
    """It only loads or unloads the model."""
    unloads: bool = False
    """The model leaves memory as soon as it has answered."""
    stop: tuple[str, ...] = ()
    """Untrusted when they come from live traffic."""
    tool_choice: ToolChoice = "auto"
    forced_tool: str = ""
    """With a `tool_choice` of `required`, the only tool that will do."""
    sampler: Mapping[str, float] = field(default_factory=dict)
    """Settings beside the temperature, such as `top_p`."""
    as_written: Mapping[str, Any] | None = None
    """The fields that a task sets, in the chat API's form. None of them may be left out, even if it is refused."""
    images: tuple[str, ...] = field(default=(), repr=False)
    """Each as a URL, or empty if it has none. A probe's are data URLs of PNG files, sent in its last user message."""
    forms: frozenset[Form] = frozenset()
    """How it is written: text as a list of `parts`, a `developer` message for the system's, `strict` tools or schema,
    a `thought` in an earlier assistant message, and `serial` for parallel calls turned off."""

    @property
    def last_user_text(self) -> str:
        return next((message.text for message in reversed(self.messages) if message.role == "user"), "")

    def handled_like(self, lender: "Prompt | None") -> "Prompt":
        return replace(self, handling=lender.handling) if lender else self


class Usage(NamedTuple):
    input: int
    output: int
    """Reasoning tokens included."""


class Token(NamedTuple):
    text: str
    logprob: float
    alternatives: tuple[tuple[str, float], ...] = ()


@dataclass(frozen=True, slots=True)
class Reply:
    text: str = ""
    """The content as sent, so any think tags are still in it."""
    reasoning: str = ""
    tool_calls: tuple[ToolCall, ...] = ()
    finish: Finish = "stop"
    usage: Usage | None = None
    tokens: tuple[Token, ...] = ()
    model: str = ""
    id: str = ""
    error: str | None = None
    """An error that the body reports, even under a 200. It may quote the prompt."""
    build: str = field(default="", compare=False)
    """The server's own name for its configuration."""
    unfinished: bool = field(default=False, compare=False)
    """It is a stream that gave no finish reason, known or not."""
    cached: int | None = field(default=None, compare=False)
    """The prompt's tokens that came from the prefix cache, if the server says."""
