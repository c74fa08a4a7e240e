"""Ollama's native generate API."""

from sentinel.core.chat import Message, Prompt
from sentinel.wire import forms, ollama, parts
from sentinel.wire.dialect import Dialect, JsonObject, UnreadableError
from sentinel.wire.draft import PartialReply
from sentinel.wire.transcript import write_transcript
from sentinel.wire.values import text

_KNOWN = ollama.KNOWN | {"prompt", "system"}


def _read_request(body: JsonObject) -> Prompt:
    system, asked = text(body.get("system")), text(body.get("prompt"))
    messages = (Message("system", system), Message("user", asked)) if system else (Message("user", asked),)
    seen = forms.Seen()
    if "images" in body:
        seen.note_base64(body["images"])
    return ollama.read_prompt(body, _KNOWN, seen, messages if asked else ())


def _write_request(prompt: Prompt, settings: JsonObject) -> JsonObject:
    system, turns = parts.split_system(prompt.messages)
    # Ollama applies the model's chat template, so a single turn needs no cue.
    asked = turns[0].text if len(turns) == 1 else write_transcript(turns)
    images = forms.write_base64(prompt.images)
    return {"system": system, "prompt": asked, "images": images, **ollama.write_settings(prompt, settings)}


def _read_reply(draft: PartialReply, document: JsonObject) -> None:
    if "response" not in document:
        raise UnreadableError("shape")
    _read_event(draft, document)


def _read_event(draft: PartialReply, event: JsonObject) -> None:
    draft.write(text(event.get("response")), text(event.get("thinking")))
    ollama.read_envelope(draft, event)


DIALECT = Dialect(
    name="ollama_generate",
    route="/api/generate",
    ending="/api/generate",
    has_tools=False,
    templates_prompts=True,
    read_request=_read_request,
    write_request=_write_request,
    read_reply=_read_reply,
    read_event=_read_event,
    reasoning=ollama.REASONING,
    models_ending=ollama.MODELS_ENDING,
    streams_lines=True,
)
