"""What the runner needs of an endpoint."""

from dataclasses import dataclass
from typing import Literal, Protocol

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Target
from sentinel.wire.models import ModelInfo

Failure = Literal["parameter", "overflow", "tools", "auth", "busy", "other", "unreachable", "broken"]


@dataclass(eq=False)
class CallError(Exception):
    kind: Failure
    cause: str
    """In our own words, so safe to log."""
    said: str = ""
    """The endpoint's words, which may quote the prompt."""
    status: int = 0
    parameter: str = ""
    window: int | None = None
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    target: Target
    prompt: Prompt
    probe: str
    refused: frozenset[str] = frozenset()
    """Body fields that this model has refused."""


class Caller(Protocol):
    """Its calls raise only `CallError`."""

    async def ask(self, request: Request) -> Reply: ...

    async def models(self, target: Target) -> list[ModelInfo]: ...

    def curl(self, request: Request) -> str: ...
