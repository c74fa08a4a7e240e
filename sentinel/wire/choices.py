"""The envelope that chat and completions replies share, whole or streamed."""

from sentinel.wire.dialect import JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.parts import FINISHES, read_cached, read_usage
from sentinel.wire.values import error_text, text


def first_choice(draft: PartialReply, document: JsonObject) -> JsonObject | None:
    """Note the envelope, and return choice 0 if it is there. With n > 1 an event may hold only another."""
    if not draft.id:
        draft.id = text(document.get("id"))
        draft.model = text(document.get("model")) or draft.model
        draft.build = text(document.get("system_fingerprint"))
    if counted := document.get("usage"):
        draft.usage = read_usage(counted, "prompt_tokens", "completion_tokens") or draft.usage
        if (cached := read_cached(counted, "prompt_tokens_details")) is not None:
            draft.cached = cached
    choices = document.get("choices")
    if choices is None:
        return None
    if type(choices) is not list:
        raise UnreadableError("shape")
    for choice in choices:
        if type(choice) is not dict:
            raise UnreadableError("shape")
        if not choice.get("index"):
            if reason := choice.get("finish_reason"):
                draft.finish = FINISHES.get(text(reason), "unknown")
                if reason in ("error", "abort") and draft.error is None:
                    draft.error = error_text(choice.get("error"))
            return choice
    return None


def only_choice(draft: PartialReply, document: JsonObject) -> JsonObject:
    if (choice := first_choice(draft, document)) is None:
        raise UnreadableError("shape")
    return choice
