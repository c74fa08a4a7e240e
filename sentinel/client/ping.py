"""The smallest request that shows whether a model is there."""

from dataclasses import replace

from sentinel.client.capabilities import likeness
from sentinel.client.endpoint import Request
from sentinel.client.model import Model
from sentinel.core.chat import Message, Prompt
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import thinking_allowance

PING = "ping"
_PING_TOKENS = 6


def ping_for(model: Model) -> Request:
    """Any reply will do, a refusal too."""
    target = model.target
    dialect = DIALECTS[target.dialect]
    if thinking_allowance(dialect, target.reasoning):
        target = replace(target, reasoning={})
    prompt = Prompt(
        (Message("user", "Hi"),), target.model, max_tokens=dialect.least_max_tokens, reasoning=target.reasoning
    )
    refused = frozenset(model.capabilities.refused_fields.in_force(likeness(target, prompt)))
    return Request(target, prompt, PING, _PING_TOKENS, refused)
