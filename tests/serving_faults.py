"""Faults of inference servers, each with the path on which it is to page."""

import json
from dataclasses import replace

from sentinel.core.chat import Reply
from sentinel.demo.completion import account, complete

PATH_OF = {
    "end_token": "path_plain",
    "stream_spaces": "path_stream",
    "stream_cut": "path_stream",
    "sampler": "path_sampled_0.7",
    "stop": "path_stop",
    "guided_json": "path_json",
    "later_turn": "path_later_turn",
    "tool_parser": "path_tools",
    "stream_tool_parser": "path_tools_stream",
    "tool_choice": "path_tools_forced",
    "tool_result": "path_tool_result",
    "long_output": "path_long_output",
    "long_system": "path_long_system",
    "prefix_cache": "path_cached_prefix",
}
"""For the simulated server's own faults."""


def _spoiling(applies, spoil):
    def respond(prompt, mind):
        reply = complete(prompt, mind)
        return account(prompt, spoil(reply, prompt, mind)) if applies(prompt) else reply

    return respond


def _scrambled(reply, prompt, mind):
    words = reply.text.split(" ")
    at = mind.rng.randrange(len(words))
    words[at : at + 2] = words[at : at + 2][::-1] if mind.rng.random() < 0.5 else words[at + 1 : at + 2]
    return replace(reply, text=" ".join(words))


def _last_chunk_holds_all(reply, prompt, mind):
    return replace(reply, text=reply.text * 2)


def _calls(rewrite):
    return lambda reply, prompt, mind: replace(reply, tool_calls=tuple(map(rewrite, reply.tool_calls)))


def _outer_brace_lost(call):
    return call._replace(arguments=call.arguments[:-1]) if call.arguments.endswith("}}") else call


def _numbers_quoted(call):
    return call._replace(arguments=json.dumps(json.loads(call.arguments, parse_int=str)))


def _garbled_on_a_repeat(prompt, mind):
    is_repeat, mind.prefixes[hash(prompt.messages)] = hash(prompt.messages) in mind.prefixes, None
    return account(prompt, Reply("the of 0 0 ing")) if is_repeat else complete(prompt, mind)


def _result_clipped(prompt, mind):
    *earlier, last = prompt.messages
    last = last._replace(text=last.text[:-4] + '"}') if last.role == "tool" else last
    return complete(replace(prompt, messages=(*earlier, last)), mind)


def _tag_left(reply, prompt, mind):
    return replace(reply, text=f"/think>\n\n{reply.text}")


def _stop_begun(reply, prompt, mind):
    return replace(reply, text=reply.text + prompt.stop[0].rpartition(" ")[0])


def _misfiled(reply, prompt, mind):
    return replace(reply, text="", reasoning=reply.text)


def _format_ignored(reply, prompt, mind):
    return complete(replace(prompt, wants_json=False), mind)


def _one_letter(reply, prompt, mind):
    return Reply("G" * 31) if mind.rng.random() < 0.5 else reply


REPORTED = {
    "vllm-project/vllm 28635: streamed tokens go missing or change places": (
        _spoiling(lambda it: it.stream, _scrambled),
        "path_stream",
    ),
    "NVIDIA/TensorRT-LLM 3280: a chunk holds the whole reply again": (
        _spoiling(lambda it: it.stream, _last_chunk_holds_all),
        "path_stream",
    ),
    "sgl-project/sglang 32721: streamed arguments that end in an object lose their last brace": (
        _spoiling(lambda it: it.stream, _calls(_outer_brace_lost)),
        "path_tools_stream",
    ),
    "vllm-project/vllm 3574: a stream gives away the start of a stop sequence": (
        _spoiling(lambda it: it.stream and it.stop, _stop_begun),
        "path_stop_stream",
    ),
    "ggml-org/llama.cpp 27134: the reply is filed as reasoning": (_spoiling(lambda it: True, _misfiled), "path_plain"),
    "lmstudio-ai/lmstudio-bug-tracker 1698: so is a reply to a schema": (
        _spoiling(lambda it: it.json_schema, _misfiled),
        "path_json",
    ),
    "ggml-org/llama.cpp 24096: `json_object` gives prose": (
        _spoiling(lambda it: it.wants_json and not it.json_schema, _format_ignored),
        "path_json_object",
    ),
    "ollama/ollama 12142: one letter over and over, here in half of the replies": (
        _spoiling(lambda it: True, _one_letter),
        "path_plain",
    ),
    "vllm-project/vllm-ascend 5269: a request that comes again is garbled": (
        _garbled_on_a_repeat,
        "path_cached_prefix",
    ),
    "vllm-project/vllm 47906: numbers in a call's arguments become strings": (
        _spoiling(lambda it: it.tools, _calls(_numbers_quoted)),
        "path_tools",
    ),
    "ggml-org/llama.cpp 12279: a call has no id": (
        _spoiling(lambda it: it.tools, _calls(lambda call: call._replace(id=""))),
        "path_tools",
    ),
    "ROCm/FastFlowLM 722: the end of a tool's result is cut off": (_result_clipped, "path_tool_result"),
    "vllm-project/vllm 14170: with a stop sequence, half a think tag is left in the text": (
        _spoiling(lambda it: it.stop, _tag_left),
        "path_stop",
    ),
}
"""Public reports, acted out. By repository and number: how the server then responds, and the path."""
