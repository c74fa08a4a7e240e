"""How far a verdict reaches."""

from dataclasses import astuple, dataclass


@dataclass(frozen=True, slots=True)
class Covered:
    """The most that was compared."""

    context: int = 0
    """Tokens of a prompt."""
    output: int = 0
    """Tokens of a reply, less its reasoning."""
    turns: int = 0
    """Messages in a request."""
    calls: int = 0
    """Tool calls in one reply."""
    load: int = 0
    """Requests in flight at once: Sentinel's own, and in `run` the live ones that it relays."""

    def __or__(self, other: "Covered") -> "Covered":
        return Covered(
            max(self.context, other.context),
            max(self.output, other.output),
            max(self.turns, other.turns),
            max(self.calls, other.calls),
            max(self.load, other.load),
        )

    def __and__(self, other: "Covered") -> "Covered":
        return Covered(*map(min, astuple(self), astuple(other)))

    @property
    def words(self) -> str:
        calls = f"{self.calls or 'no'} tool call{'s' * (self.calls != 1)} in a reply"
        messages = f"{self.turns} message{'s' * (self.turns != 1)}"
        load = "one request at a time" if self.load <= 1 else f"{self.load} requests at once"
        return f"up to {self.context:,} tokens in and {self.output:,} out, {messages}, {calls}, {load}"
