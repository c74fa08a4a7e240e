"""A request's routing and privacy fields, which go wherever its text goes.

Servers and gateways keep adding such fields, so one that is not listed here keeps the text from being lent at all.
The lists serve every dialect, since gateways take one API's fields on another's route.
"""

from collections.abc import Mapping
from typing import Any

from sentinel.wire.dialect import JsonObject

CARRIED = frozenset(
    {"provider", "inference_geo", "no-log", "turn_off_message_logging", "guardrails", "metadata"}
    | {"user", "safety_identifier"}
    | {"cache_salt", "cache", "cache_prompt", "prompt_cache_key", "prompt_cache_retention", "prompt_cache_options"}
)
"""Copied as they are. So is `store`, unless it is true."""

_OPT_OUTS = "no-log", "turn_off_message_logging", "mask_input", "inference_geo", "guardrails"

_Fields = Mapping[str, "_Fields | None"]
"""The fields of an object, or of each object in a list. None stands for a value that is the caller's own data."""


def _fields(*names: str, **inner: _Fields) -> _Fields:
    return {**dict.fromkeys(" ".join(names).split()), **inner}


_SAMPLING = (
    "temperature seed n best_of top_p top_k min_p typical_p top_a top_n_sigma tfs_z logit_bias stop stop_sequences "
    "stop_token_ids frequency_penalty presence_penalty repetition_penalty repeat_penalty repeat_last_n length_penalty "
    "penalize_newline mirostat mirostat_tau mirostat_eta dynatemp_range dynatemp_exponent xtc_probability "
    "xtc_threshold dry_multiplier dry_base dry_allowed_length dry_penalty_last_n dry_sequence_breakers samplers "
    "min_keep use_beam_search allowed_token_ids bad_words ignore_eos repetition_detection"
)
_LENGTHS = (
    "max_tokens max_completion_tokens max_output_tokens min_tokens n_predict n_keep max_tool_calls truncation "
    "truncate truncate_prompt_tokens truncation_side shift context_management"
)
_OUTPUT = (
    "stream logprobs top_logprobs prompt_logprobs n_probs include echo modalities audio verbosity prediction format "
    "grammar json_schema regex ebnf structured_outputs guided_json guided_regex guided_choice guided_grammar "
    "include_stop_str_in_output skip_special_tokens spaces_between_special_tokens return_token_ids "
    "return_tokens_as_token_ids timings_per_token return_progress"
)
_CONTEXT = (
    "model prompt instructions suffix images context documents raw template chat_template chat_template_kwargs "
    "add_generation_prompt continue_final_message add_special_tokens mm_processor_kwargs previous_response_id "
    "conversation tool_choice function_call parallel_tool_calls web_search_options"
)
_THINKING = (
    "think reasoning_effort reasoning_format enable_thinking include_reasoning separate_reasoning thinking_budget "
    "thinking_token_budget thinking_budget_tokens reasoning_budget_tokens reasoning_budget_message"
)
_SCHEDULING = "service_tier priority request_id background keep_alive cache_control store"
_RUNNER = (
    "num_predict num_keep num_ctx num_batch num_gpu main_gpu num_thread numa low_vram f16_kv logits_all vocab_only "
    "use_mmap use_mlock embedding_only"
)
_PART = (
    "type text refusal annotations logprobs citations cache_control prompt_cache_breakpoint image_url detail "
    "input_audio audio_url video_url file file_id file_url file_data filename source title context thinking "
    "signature data id name input caller tool_use_id tool_name is_error"
)
_PARTS = _fields(_PART, content=_fields(_PART))
_MESSAGE = _fields(
    "role name type id status phase refusal annotations audio images cache_control function_call tool_call_id",
    "tool_name call_id namespace arguments thinking thinking_blocks reasoning reasoning_content reasoning_details",
    "summary encrypted_content",
    content=_PARTS,
    output=_PARTS,
    tool_calls=_fields("id type index", function=_fields("name arguments index")),
)
_FUNCTION = "name description parameters strict defer_loading"
_TOOL = (
    f"{_FUNCTION} type input_schema input_examples output_schema cache_control allowed_callers eager_input_streaming "
    "custom format max_uses search_context_size"
)
_FORMAT = _fields("type name description schema strict", json_schema=_fields("name description schema strict"))
_KNOWN = _fields(
    *(*CARRIED, _SAMPLING, _LENGTHS, _OUTPUT, _CONTEXT, _THINKING, _SCHEDULING),
    messages=_MESSAGE,
    input=_MESSAGE,
    system=_PARTS,
    tools=_fields(_TOOL, function=_fields(_FUNCTION), tools=_fields(_TOOL)),
    functions=_fields(_FUNCTION),
    options=_fields(_SAMPLING, _RUNNER),
    stream_options=_fields("include_usage continuous_usage_stats include_obfuscation"),
    reasoning=_fields("effort max_tokens enabled exclude summary mode context"),
    thinking=_fields("type budget_tokens display"),
    response_format=_FORMAT,
    output_format=_FORMAT,
    output_config=_fields("effort", format=_FORMAT),
    text=_fields("verbosity", format=_FORMAT),
)


def read_handling(body: JsonObject) -> JsonObject | None:
    """The fields that a probe must carry to hold this request's text, or None if no probe may."""
    if not _all_known(body, _KNOWN):
        return None
    carried = {name: value for name, value in body.items() if name in CARRIED and value is not None}
    if (store := body.get("store")) is True:
        # A probe must not join the user's stored completions, and OpenAI takes `metadata` only on those.
        return None if "metadata" in carried else carried
    return carried if store is None else carried | {"store": store}


def opt_out(handling: Mapping[str, Any]) -> str:
    """A field that keeps the text out of logs or in one place. Only the server that it was sent to would heed it."""
    inner = (handling.get(name) for name in ("provider", "cache", "metadata"))
    provider, cache, metadata = (it if isinstance(it, dict) else {} for it in inner)
    found = {name: handling.get(name) or metadata.get(name) for name in _OPT_OUTS}
    found |= {"provider": provider.get("zdr") or provider.get("only") or provider.get("data_collection") == "deny"}
    return next((name for name, is_set in (found | {"cache": cache.get("no-store")}).items() if is_set), "")


def _all_known(value: object, fields: _Fields) -> bool:
    for entry in value if type(value) is list else (value,):
        if type(entry) is list:
            return False
        for name, inner in entry.items() if type(entry) is dict else ():
            # Client libraries write a null for each field that wasn't set.
            if inner is not None and (name not in fields or ((known := fields[name]) and not _all_known(inner, known))):
                return False
    return True
