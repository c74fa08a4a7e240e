"""The table of dialects."""

from sentinel.wire.dialect import Dialect
from sentinel.wire.dialects import chat, completions, messages, ollama_chat, ollama_generate, responses

DIALECTS: dict[str, Dialect] = {
    dialect.name: dialect
    for dialect in (
        chat.DIALECT,
        completions.DIALECT,
        responses.DIALECT,
        messages.DIALECT,
        ollama_chat.DIALECT,
        ollama_generate.DIALECT,
    )
}

# The path of a chat request also ends in /completions.
_LONGEST_FIRST = sorted(DIALECTS.values(), key=lambda dialect: -len(dialect.ending))


def recognise(target: str) -> Dialect | None:
    """Go by the path's ending, since gateways put their own base path before it."""
    path = target.partition("?")[0].rstrip("/")
    for dialect in _LONGEST_FIRST:
        if path.endswith(dialect.ending):
            return dialect
    return None
