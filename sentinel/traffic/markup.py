"""What the common model families write for their server to read, and never for a user."""

import re
from collections.abc import Iterable
from itertools import groupby


def _barred(names: str, bar: str = "|") -> tuple[str, ...]:
    return tuple(f"<{bar}{name}{bar}>" for name in names.split())


def _paired(names: str) -> tuple[str, ...]:
    return tuple(tag for name in names.split() for tag in (f"<{name}>", f"</{name}>"))


TEMPLATE = (
    *_barred("im_start im_end im_sep endoftext"),  # ChatML: Qwen, SmolLM, Phi-4
    *("[INST]", "[/INST]", "<<SYS>>", "<</SYS>>", "</s>", "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]"),  # Llama 2, Mistral
    *_barred("begin_of_text end_of_text start_header_id end_header_id eot_id eom_id"),  # Llama 3
    *_barred("header_start header_end eot eom"),  # Llama 4
    *("<start_of_turn>", "<end_of_turn>", "<bos>", "<eos>", "<pad>", "<|turn>", "<turn|>"),  # Gemma
    *("<|channel>", "<channel|>"),
    *_barred("system user assistant end observation"),  # Phi-3, GLM
    *("[gMASK]", "<sop>"),
    *_barred("begin▁of▁sentence end▁of▁sentence User Assistant", "｜"),  # DeepSeek
    *_barred("start channel message constrain return call"),  # gpt-oss
    "assistantfinal",  # What is left of its last header when the server drops special tokens.
    *_barred("im_system im_user im_assistant im_middle"),  # Kimi
    *_barred("start_of_role end_of_role"),  # Granite
    *_barred("START_OF_TURN_TOKEN END_OF_TURN_TOKEN CHATBOT_TOKEN USER_TOKEN START_RESPONSE END_RESPONSE"),  # Command
    *_barred("START_THINKING END_THINKING"),
    *("[e~[", "]~b]", "<beginning_of_sentence>", "<end_of_sentence>"),  # MiniMax
)
TOOL = (
    *_paired("tool_call tool_calls tool_response function_call function_calls"),  # Qwen, Hermes, Granite and others
    *("<function=", "<|python_tag|>", "<|python_start|>", "<|python_end|>"),  # Qwen Coder, Llama
    *("[TOOL_CALLS]", "[AVAILABLE_TOOLS]", "[TOOL_RESULTS]"),  # Mistral
    *("<|tool_call>", "<tool_call|>", "<start_function_call>", "<end_function_call>"),  # Gemma
    *("<|tool_call|>", "<|/tool_call|>", "functools[{"),  # Granite, Phi
    *_barred("tool▁calls▁begin tool▁calls▁end tool▁call▁begin tool▁call▁end tool▁sep", "｜"),  # DeepSeek
    "<｜DSML｜",
    *_paired("arg_key arg_value"),  # GLM
    *_barred("tool_calls_section_begin tool_calls_section_end tool_call_begin tool_call_end"),  # Kimi
    *_barred("START_ACTION END_ACTION tool_call_start tool_call_end"),  # Command, LFM
    *_paired("minimax:tool_call seed:tool_call"),
)
THINK_OPENS = ("<think>", "[THINK]", "<seed:think>", "◁think▷")
THINK_CLOSES = ("</think>", "[/THINK]", "</seed:think>", "◁/think▷")


def any_of(marks: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile(_branches(marks, 2))


def _branches(marks: Iterable[str], depth: int) -> str:
    """Grouped by their first characters, so that each `<` of a page of HTML isn't tried against them all."""
    if not depth:
        return "|".join(map(re.escape, marks))
    groups = groupby(sorted(marks), key=lambda mark: mark[0])
    return "|".join(f"{re.escape(head)}(?:{_branches([it[1:] for it in group], depth - 1)})" for head, group in groups)


def after_thinking(text: str) -> str:
    """What follows the last think block, exactly as it was sent; nothing while a block is open."""
    for closes in THINK_CLOSES:
        text = text.rpartition(closes)[2]
    return "" if text.lstrip().startswith(THINK_OPENS) else text
