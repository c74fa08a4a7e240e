"""Images, forms and the choice of a tool, written and read back."""

from collections.abc import Iterator
from dataclasses import replace
from typing import get_args

import orjson
import pytest
from anthropic.types.message_create_params import MessageCreateParamsNonStreaming
from openai.types.chat.completion_create_params import CompletionCreateParamsNonStreaming
from openai.types.responses.response_create_params import ResponseCreateParamsNonStreaming
from pydantic import TypeAdapter

from sentinel.core.chat import Form, Message, Prompt, Tool
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_request, untranslated
from tests.wire.bodies import CALLS, request

DATA = "iVBORw0KGgo="
PNG, URL = f"data:image/png;base64,{DATA}", "https://example.com/a.png"
SCHEMA = {"type": "object", "properties": {"a": {"type": "integer"}}}
TALK = (
    Message("system", "Be brief"),
    Message("user", "Add"),
    Message("assistant", "Adding", CALLS),
    *(Message("tool", "2", (), call.id) for call in CALLS),
    Message("assistant", "2"),
    Message("user", "And this?"),
)
ASK = Prompt(TALK, "m", (Tool("add", "Adds", SCHEMA), Tool("now", "Tells", SCHEMA)), True, SCHEMA, max_tokens=50)
FORMS = frozenset(get_args(Form))
WRITTEN = {
    "chat": FORMS,
    "responses": FORMS - {"thought"},
    "messages": {"parts", "strict", "serial"},
    "ollama_chat": {"thought"},
}
OFFICIAL = {
    "chat": CompletionCreateParamsNonStreaming,
    "responses": ResponseCreateParamsNonStreaming,
    "messages": MessageCreateParamsNonStreaming,
}
CHOICES = [("auto", ""), ("none", ""), ("required", ""), ("required", "now")]
with_a_choice = pytest.mark.parametrize("name", ["chat", "responses", "messages"])


def sent_and_read(name, prompt):
    return parse_request(DIALECTS[name], orjson.dumps(build_request(DIALECTS[name], prompt)))


def drain(value):
    """Pydantic checks an iterable only as it is read."""
    if isinstance(value, dict | list | Iterator):
        for inner in value.values() if isinstance(value, dict) else value:
            drain(inner)


@pytest.mark.parametrize("name", DIALECTS)
@pytest.mark.parametrize("form", sorted(FORMS))
def test_a_form_is_written_where_the_api_has_a_place_for_it_and_changes_nothing_else(name, form):
    read = sent_and_read(name, replace(ASK, forms=frozenset({form})))
    assert read.forms == {form}.intersection(WRITTEN.get(name, ()))
    assert replace(read, forms=frozenset(), replayable=True) == replace(sent_and_read(name, ASK), replayable=True)


@pytest.mark.parametrize("name", DIALECTS)
def test_images_are_read_back(name):
    read = sent_and_read(name, replace(ASK, images=(PNG, PNG)))
    assert read.images == (PNG, PNG) * DIALECTS[name].has_images
    assert (read.messages, read.replayable) == (sent_and_read(name, ASK).messages, False)


@pytest.mark.parametrize("name", WRITTEN)
def test_images_go_in_the_last_user_message(name):
    body = build_request(DIALECTS[name], replace(ASK, messages=(*TALK, Message("assistant", "It")), images=(PNG,)))
    holders = [turn for turn in body.get("messages") or body["input"] if DATA in str(turn)]
    assert [(turn["role"], "And this?" in str(turn)) for turn in holders] == [("user", True)]


@pytest.mark.parametrize("name", OFFICIAL)
def test_the_official_types_take_all_of_it(name):
    adapter = TypeAdapter(OFFICIAL[name])
    for choice, tool in CHOICES:
        prompt = replace(ASK, images=(PNG,), forms=FORMS, tool_choice=choice, forced_tool=tool)
        drain(adapter.validate_python(build_request(DIALECTS[name], prompt)))


def user(*content, **fields):
    return [{"role": "user", "content": list(content) or "Hi", **fields}]


def image(**source):
    return {"type": "image", "source": source}


@pytest.mark.parametrize(
    ("name", "fields", "images"),
    [
        ("chat", {"messages": user({"type": "image_url", "image_url": {"url": URL}}) + user()}, (URL,)),
        ("chat", {"messages": user(*({"type": "image_url", "image_url": it} for it in (7, {"url": []})))}, ("", "")),
        ("chat", {"messages": user({"type": ["image_url"]})}, ()),
        ("responses", {"input": user({"type": "input_image", "file_id": "f"})}, ("",)),
        *(
            ("responses", {"input": [{"type": kind, "output": [{"type": "input_image", "image_url": URL}]}]}, (URL,))
            for kind in ("function_call_output", "custom_tool_call_output")
        ),
        ("responses", {"input": [{"type": "other", "output": [7, None]}]}, ()),
        ("messages", {"messages": user(image(type="file", file_id="f"), image(data=7))}, ("", "")),
        ("messages", {"messages": user({"type": "tool_result", "content": [image(type="url", url=URL)]})}, (URL,)),
        ("ollama_chat", {"messages": user(images=["/9j/AA==", 7])}, ("data:image/jpeg;base64,/9j/AA==", "")),
        ("ollama_generate", {"images": 7}, ()),
    ],
)
def test_each_image_counts_wherever_it_is_and_however_malformed(name, fields, images):
    assert request(name, **fields).images == images


@pytest.mark.parametrize(
    ("name", "fields", "forms"),
    [
        ("chat", {"messages": [{"role": "assistant", "content": "a", "reasoning": "Hm"}]}, {"thought"}),
        ("chat", {"messages": [{"role": "assistant", "content": "a", "reasoning_content": None}]}, set()),
        ("chat", {"response_format": {"type": "json_schema", "json_schema": {"strict": True}}}, {"strict"}),
        ("chat", {"tools": [{"function": {"name": "f", "strict": False}}], "parallel_tool_calls": True}, set()),
        ("responses", {"input": [{"type": "reasoning", "summary": []}]}, {"thought"}),
        ("responses", {"text": {"format": {"type": "json_schema", "strict": True}}}, {"strict"}),
        ("messages", {"messages": [{"role": "assistant", "content": [{"type": "thinking"}]}]}, {"thought"}),
        ("messages", {"system": [{"type": "text", "text": "a"}]}, {"parts"}),
    ],
)
def test_forms_are_read_as_callers_write_them(name, fields, forms):
    assert request(name, **fields).forms == forms


@with_a_choice
@pytest.mark.parametrize(("choice", "tool"), CHOICES)
@pytest.mark.parametrize("forms", [frozenset(), frozenset({"serial"})])
def test_the_choice_of_a_tool_is_read_back(name, choice, tool, forms):
    read = sent_and_read(name, replace(ASK, tool_choice=choice, forced_tool=tool, forms=forms))
    assert (read.tool_choice, read.forced_tool) == (choice, tool)


@with_a_choice
def test_nothing_is_said_of_calls_without_tools(name):
    plain = replace(ASK, tools=())
    steered = replace(plain, tool_choice="none", forms=frozenset({"serial"}))
    assert build_request(DIALECTS[name], steered) == build_request(DIALECTS[name], plain)


@pytest.mark.parametrize("name", DIALECTS)
def test_a_task_gains_nothing_from_the_forms_of_its_own_fields(name):
    written = {"response_format": {"type": "json_schema", "json_schema": {"schema": SCHEMA, "strict": True}}}
    task = replace(ASK, as_written=written)
    assert build_request(DIALECTS[name], replace(task, forms=FORMS)) == build_request(DIALECTS[name], task)


def test_a_tasks_choice_of_a_tool_is_translated_where_the_api_has_one():
    task = replace(ASK, tool_choice="none", as_written={"tool_choice": "none"})
    assert {name for name in DIALECTS if not untranslated(DIALECTS[name], task)} == {"chat", "responses", "messages"}
