"""A reply while it is being read, whole or event by event."""

from dataclasses import dataclass, field

from sentinel.core.chat import Finish, Reply, Token, ToolCall, Usage


@dataclass(slots=True)
class CallDraft:
    name: str = ""
    id: str = ""
    pieces: list[str] = field(default_factory=list)
    default: str = ""
    """The arguments if no piece of them arrives."""


class PartialReply:
    """Text is kept in pieces and joined once, so that a long stream costs linear time."""

    __slots__ = (
        "build",
        "cached",
        "calls",
        "cap",
        "declined",
        "ended",
        "error",
        "finish",
        "id",
        "joins_by_index",
        "model",
        "reasoning",
        "streamed",
        "text",
        "tokens",
        "usage",
    )

    def __init__(self, cap: int | None, joins_by_index: bool = False) -> None:
        self.cap, self.joins_by_index = cap, joins_by_index
        self.text: list[str] = []
        self.reasoning: list[str] = []
        self.calls: dict[int | str, CallDraft] = {}
        self.tokens: list[Token] = []
        self.finish: Finish | None = None
        self.usage: Usage | None = None
        self.cached: int | None = None
        self.error: str | None = None
        self.model = self.id = self.build = ""
        self.streamed = self.ended = False
        self.declined = False

    def write(self, text: str, reasoning: str = "") -> None:
        if text:
            self.text.append(text)
        if reasoning:
            self.reasoning.append(reasoning)

    def call(self, key: int | str) -> CallDraft:
        if key not in self.calls:
            self.calls[key] = CallDraft()
        return self.calls[key]

    def to_reply(self) -> Reply:
        finish: Finish = self.finish if self.finish and self.ended else "unknown"
        calls: tuple[ToolCall, ...] = ()
        if self.calls:
            calls = tuple(ToolCall(c.name, "".join(c.pieces) or c.default, c.id) for c in self.calls.values())
        if finish == "stop" and (calls or self.declined):
            finish = "tool_calls" if calls else "filtered"
        text, reasoning, tokens = "".join(self.text), "".join(self.reasoning), tuple(self.tokens)
        envelope = self.model, self.id, self.error, self.build
        unfinished = self.streamed and self.finish is None
        return Reply(text, reasoning, calls, finish, self.usage, tokens, *envelope, unfinished, self.cached)
