import json

import pytest

from tests.traffic.exchanges import chat, observed, value, with_reasoning

SIGNAL = "reply_markup"
TOOLS = [{"type": "function", "function": {"name": "f", "parameters": {}}}]
CALL = '{"name": "f", "arguments": {}}'
NOON = "The bus leaves at noon."


def turns(*texts):
    return [{"role": ("user", "assistant")[at % 2], "content": text} for at, text in enumerate(texts)]


@pytest.mark.parametrize(
    "answer",
    [
        NOON + "<|im_end|>",
        NOON + " <|eot_id|>",
        NOON + "\n<|im_start|>user\nThanks",
        "42<|endoftext|>",
        "**42**<|im_end|>",
        'He said "noon".<|im_end|>',
        "```python\nx = 1\n```<|eot_id|>",
        "<|start_header_id|>assistant<|end_header_id|>\n\n" + NOON,
        NOON + "</s>",
        NOON + " [INST] Thanks [/INST]",
        NOON + "<end_of_turn>\n",
        NOON + "<turn|>",
        NOON + "<|end|>",
        "公交车中午出发。<｜end▁of▁sentence｜>",
        "<|channel|>analysis<|message|>Easy.<|end|><|start|>assistant<|channel|>final<|message|>" + NOON,
        "analysisThe user asks about a bus.assistantfinal" + NOON,
        NOON + "<|END_OF_TURN_TOKEN|>",
        NOON + "[e~[",
        f"[TOOL_CALLS] [{CALL}]",
        '[TOOL_CALLS]f[ARGS]{"a": 1}',
        f"<tool_call>{CALL}</tool_call>",
        f"I will look it up: <tool_call>\n{CALL}\n</tool_call>",
        "<function=f>\n<parameter=a>1</parameter>\n</function>",
        "<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>f<｜tool▁sep｜>{}",
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.f:0",
        '<minimax:tool_call>\n<invoke name="f">',
        "</think>" + NOON,
        "It asks about a bus.</think>" + NOON,
        f"<think>Hm.</think>{NOON}</think>",
        "<think>\nThe user asks about a bus. " + NOON,
    ],
)
def test_leaked_markup_is_caught_with_tools_and_without(answer):
    assert value(SIGNAL, chat(answer=answer)) == value(SIGNAL, chat(answer=answer, tools=TOOLS)) == 1


@pytest.mark.parametrize(
    "exchange",
    [
        chat(answer='{"name": "f", "parameters": {"a": 1}}', tools=TOOLS),
        chat(answer="[f(a=1)]", tools=TOOLS),
        chat("Use a tool", f"<tool_call>{CALL}</tool_call>", tools=TOOLS),
        with_reasoning(chat(answer="<think>\n\n</think>\n\n" + NOON), "It asks about a bus."),
        chat(answer=NOON + "<|im_end|>", messages=turns("Hi", "Hello.<|im_end|>", "When?")),
    ],
)
def test_what_the_request_or_the_other_fields_show_to_be_a_leak_is_caught(exchange):
    assert value(SIGNAL, exchange) == 1


@pytest.mark.parametrize(
    "answer",
    [
        "Llama 3 ends each turn with <|eot_id|>.",
        "Llama 3 ends each turn with <|eot_id|>",
        "[TOOL_CALLS] is what Mistral puts before a call.",
        "Use `<|im_end|>` there.",
        'It printed "Done.<|im_end|>" and stopped.',
        "It is **<|eot_id|>**",
        "Like so:\n```\n<|im_start|>user\nHi<|im_end|>\n```",
        "Like so:\n\n    <|im_start|>user\n    Hi<|im_end|>",
        "> Done.<|im_end|>\n\nThat is a leak.",
        "| Model | End |\n|---|---|\n| Qwen | <|im_end|> |",
        "- <|im_start|>: opens a turn\n- <|im_end|>: closes it",
        "These tokens wrap a turn.\n<|im_start|>user\nHi<|im_end|>",
        f"For example, Qwen writes <tool_call>{CALL}</tool_call> for a call.",
        "<|im_end|>是结束符。",
        "It was <s>ten.</s>Now it is five.",
        "In F#, f <| x |> g pipes both ways, and a[i] < b[j].",
        "<|box_start|>(1,2),(3,4)<|box_end|>",
        "R1 reasons between <think> and </think> before it answers.",
        "<think>\nHm.\n</think>\n\n" + NOON,
        "<think>it asks about a bus so </think>" + NOON,
        "<think>Should I write <tool_call>{}? No.</think>" + NOON,
        "[THINK]Hm.[/THINK]" + NOON,
        "It asks about a bus.\n</think>\n\n" + NOON,
        '{"name": "Ada", "parameters": 3}',
    ],
)
def test_markup_that_is_explained_quoted_or_meant_is_sound(answer):
    assert value(SIGNAL, chat(answer=answer, tools=TOOLS)) == 0


@pytest.mark.parametrize(
    "exchange",
    [
        chat("Call functions inside <tool_call></tool_call>.", f"<tool_call>{CALL}</tool_call>"),
        chat("You have one tool, f.", f"<tool_call>{CALL}</tool_call>"),
        chat("Write this in ChatML: Hi", "<|im_start|>user\nHi<|im_end|>"),
        chat("End with <|eot_id|>", NOON + "<|eot_id|>"),
        chat(answer="<think>\nThe user asks", finish="length"),
        chat(answer="Hm.</think>" + NOON, messages=turns("When?", "<think>")),
        with_reasoning(chat(answer="<think>Hm.</think>" + NOON), "Hm."),
    ],
)
def test_markup_that_the_request_accounts_for_is_sound(exchange):
    assert value(SIGNAL, exchange) == 0


@pytest.mark.parametrize(
    ("target", "fields", "expected"),
    [("/v1/completions", {}, None), ("/api/generate", {"raw": True}, None), ("/api/generate", {}, 1)],
)
def test_a_completion_is_judged_only_if_the_server_applies_the_template(target, fields, expected):
    text = NOON + "<|im_end|>"
    reply = {"choices": [{"text": text, "finish_reason": "stop"}], "response": text, "done": True}
    request = json.dumps({"model": "m", "prompt": "When?", **fields}).encode()
    assert (
        value(SIGNAL, chat()._replace(target=target, request=request, reply=[json.dumps(reply).encode()])) == expected
    )


def test_the_note_names_only_the_token():
    note = observed(SIGNAL, chat(answer="Secret.<|im_end|>")).example.note
    assert note == "The reply's text holds chat-template markup: <|im_end|> (reply chatcmpl-1)"
