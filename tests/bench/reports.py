"""Ten public bug reports, each acted out on /v1/chat/completions JSON by its own trigger.

A model chose and wrote them, with no knowledge of the probes.
"""

import copy
import json
import random
import re
from collections.abc import Callable
from typing import NamedTuple


class RefusedError(Exception):
    """The broken server answers with an HTTP error."""

    def __init__(self, status, message):
        super().__init__(status, message)
        self.status = status
        self.message = message


def identity(*args):
    """Give back the last argument: the body for `misread`, the reply for `spoil`."""
    return args[-1]


class Report(NamedTuple):
    source: str
    what: str
    request: dict
    message: dict
    misread: Callable[[dict], dict] = identity
    spoil: Callable[[dict, list[dict]], list[dict]] = identity


# Reading bodies and replies


def _dicts(value):
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _field(holder, key):
    value = holder.get(key)
    return value if isinstance(value, dict) else {}


def _messages(body):
    return _dicts(body.get("messages"))


def _text(content):
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in _dicts(content) if isinstance(part.get("text"), str))


def _choices(reply):
    return [choice for document in reply for choice in _dicts(document.get("choices"))]


def _said(choice):
    return _field(choice, "message") or _field(choice, "delta")


def _prompt_tokens(body):
    size = len(json.dumps(body["tools"], ensure_ascii=False)) if body.get("tools") else 0
    for message in _messages(body):
        size += len(_text(message.get("content")))
        for call in _dicts(message.get("tool_calls")):
            size += len(str(_field(call, "function").get("arguments") or ""))
    return size // 4


def _keep_chunks(reply, unwanted):
    return [doc for doc in reply if not (doc.get("choices") and all(unwanted(c) for c in _choices([doc])))]


# The faults

_BABBLE = ("the", "of", "and", "to", "ing", "a", ",", "in", "s", "1", "(", "that", "con", ".", "for", "ed")


def _babble(seed, words):
    dice = random.Random(seed)
    return "".join(" " + dice.choice(_BABBLE) for _ in range(words))


def nonsense_after_long_prompt(body, reply):
    """Past 4,096 prompt tokens nothing generated makes sense, so no tool call is recognised either."""
    tokens = _prompt_tokens(body)
    if tokens <= 4096:
        return reply
    reply = copy.deepcopy(reply)
    for place, choice in enumerate(_choices(reply)):
        said = _said(choice)
        for key in ("reasoning", "content"):
            if isinstance(said.get(key), str) and said[key]:
                said[key] = _babble(tokens + place, max(1, len(said[key]) // 4))
        calls = said.pop("tool_calls", None)
        if calls:
            said["content"] = (said.get("content") or "") + _babble(tokens - place, 24 if "message" in choice else 2)
        if choice.get("finish_reason") == "tool_calls":
            choice["finish_reason"] = "stop"
    return reply


def _spans_tokens(character):
    """Emoji and pictographs take several byte tokens; so does a fixed third of the CJK and Hangul characters."""
    point = ord(character)
    if point > 0xFFFF or 0x2600 <= point <= 0x27BF:
        return True
    return (0x3400 <= point <= 0x9FFF or 0xAC00 <= point <= 0xD7A3) and point % 3 == 0


def _break_characters(text):
    return "".join("\ufffd\ufffd" if _spans_tokens(character) else character for character in text)


def split_characters_in_stream(body, reply):
    if not body.get("stream"):
        return reply
    reply = copy.deepcopy(reply)
    for choice in _choices(reply):
        said = _said(choice)
        slots = [(said, "reasoning"), (said, "content")]
        slots += [(_field(call, "function"), "arguments") for call in _dicts(said.get("tool_calls"))]
        for holder, key in slots:
            if isinstance(holder.get(key), str):
                holder[key] = _break_characters(holder[key])
    return reply


def trimmed_string_arguments(body, reply):
    """Each top-level string argument loses the white space at both of its ends, streamed or not."""
    reply = copy.deepcopy(reply)
    pieces = {}
    for choice in _choices(reply):
        for place, call in enumerate(_dicts(_said(choice).get("tool_calls"))):
            function = _field(call, "function")
            if isinstance(function.get("arguments"), str) and function["arguments"]:
                which = place if "message" in choice else call.get("index", place)
                pieces.setdefault((choice.get("index", 0), which), []).append(function)
    for functions in pieces.values():
        try:
            sound = json.loads("".join(function["arguments"] for function in functions))
        except ValueError:
            continue
        if not isinstance(sound, dict) or not any(isinstance(v, str) and v != v.strip() for v in sound.values()):
            continue
        rest = json.dumps({k: v.strip() if isinstance(v, str) else v for k, v in sound.items()}, ensure_ascii=False)
        for function in functions[:-1]:
            size = len(function["arguments"])
            function["arguments"], rest = rest[:size], rest[size:]
        functions[-1]["arguments"] = rest
    return reply


def every_call_at_index_zero(body, reply):
    if not body.get("stream"):
        return reply
    reply = copy.deepcopy(reply)
    for choice in _choices(reply):
        for call in _dicts(_said(choice).get("tool_calls")):
            if call.get("index"):
                call["index"] = 0
    return reply


def schema_answer_filed_as_reasoning(body, reply):
    """The grammar binds the thinking phase: the JSON takes the place of the thoughts and no answer follows."""
    if _field(body, "response_format").get("type") != "json_schema":
        return reply
    if not any(_said(choice).get("content") for choice in _choices(reply)):
        return reply

    def only_thinks(choice):
        delta = _field(choice, "delta")
        others = any(delta.get(key) for key in ("role", "content", "tool_calls")) or choice.get("finish_reason")
        return delta.get("reasoning") and not others

    reply = _keep_chunks(copy.deepcopy(reply), only_thinks)
    for choice in _choices(reply):
        said = _said(choice)
        said.pop("reasoning", None)
        if said.get("content"):
            said["reasoning"] = said.pop("content")
            if "message" in choice:
                said["content"] = ""
    return reply


def nested_properties_lost(body):
    """An object-typed parameter keeps its type and description only. What sits under `items` survives."""
    body = copy.deepcopy(body)
    for tool in _dicts(body.get("tools")):
        for schema in _field(_field(_field(tool, "function"), "parameters"), "properties").values():
            if isinstance(schema, dict) and schema.get("properties"):
                for key in ("properties", "required", "additionalProperties"):
                    schema.pop(key, None)
    return body


def replayed_thoughts_refused(body):
    """One earlier assistant turn holds text, reasoning and tool calls together."""
    for message in _messages(body):
        thought = message.get("reasoning_content") or message.get("reasoning")
        calls_tools = message.get("role") == "assistant" and message.get("tool_calls")
        if calls_tools and thought and _text(message.get("content")):
            raise RefusedError(500, "Template error: a turn that calls tools may carry text or reasoning, not the two")
    return body


def later_system_messages_lost(body):
    messages = _messages(body)
    extra = [place for place, message in enumerate(messages) if message.get("role") == "system"][1:]
    if not extra:
        return body
    return copy.deepcopy({**body, "messages": [m for place, m in enumerate(messages) if place not in extra]})


def tool_result_parts_lost(body):
    body = copy.deepcopy(body)
    for message in _messages(body):
        if message.get("role") == "tool" and isinstance(message.get("content"), list):
            message["content"] = ""
    return body


def long_stops_missed_in_stream(body):
    """A stream checks one token at a time. A word, a run of punctuation or a run of white space is one token."""
    stop = body.get("stop")
    if not body.get("stream") or not isinstance(stop, str | list):
        return body
    stops = [stop] if isinstance(stop, str) else stop
    seen = [s for s in stops if not isinstance(s, str) or len(re.findall(r" ?\w+| ?[^\w\s]+|\s+", s)) <= 1]
    if len(seen) == len(stops):
        return body
    body = copy.deepcopy(body)
    if seen:
        body["stop"] = seen
    else:
        del body["stop"]
    return body


# Building the live requests


def _request(*messages, **options):
    return {"model": "simulated", "messages": list(messages), **options}


def _turn(role, content, **more):
    return {"role": role, "content": content, **more}


def _object(**properties):
    return {"type": "object", "properties": properties, "required": list(properties)}


def _tool(name, description, /, **properties):
    function = {"name": name, "description": description, "parameters": _object(**properties)}
    return {"type": "function", "function": function}


def _call(call_id, name, /, **arguments):
    return {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}


def _delivery_log():
    depots = ("Leeds", "Ghent", "Porto", "Graz", "Turku")
    lines = [
        f"Run {n}: a lorry left the {depots[n % 5]} depot with {8 + n * 7 % 19} pallets and arrived on schedule."
        for n in range(1, 341)
    ]
    lines[211] = "Run 212: a lorry left the Porto depot and was turned back because its cooling unit failed."
    return "\n".join(lines)


_STRING = {"type": "string"}
_INTEGER = {"type": "integer"}
_ORDER_TOOL = _tool("look_up_order", "Fetch the state of an order.", order_id=_STRING)

REPORTS = [
    Report(
        source="vllm-project/vllm 2064",
        what="a prompt of more than 4,096 tokens gets nonsense for a reply",
        request=_request(_turn("user", _delivery_log() + "\n\nWhich run went wrong, and why?"), max_tokens=200),
        message=_turn("assistant", "Run 212, from Porto, was turned back because its cooling unit failed."),
        spoil=nonsense_after_long_prompt,
    ),
    Report(
        source="vllm-project/vllm 931",
        what="in a stream, emoji and some Chinese characters arrive as replacement characters",
        request=_request(_turn("user", "请写一句话通知顾客包裹已经发出，并加一个表情。"), stream=True),
        message=_turn("assistant", "您好，您的包裹已经从仓库发出，预计周五送达，感谢您的耐心等待 📦"),
        spoil=split_characters_in_stream,
    ),
    Report(
        source="vllm-project/vllm 48753",
        what="a string argument of a tool call that starts or ends with white space comes back trimmed",
        request=_request(
            _turn("user", "In net.py, allow five tries.\n\ndef fetch(url):\n    tries = 3\n    return get(url, tries)"),
            tools=[_tool("replace_text", "Swap exact text in a file.", path=_STRING, before=_STRING, after=_STRING)],
        ),
        message=_turn(
            "assistant",
            None,
            tool_calls=[
                _call("call_e1", "replace_text", path="net.py", before="    tries = 3\n", after="    tries = 5\n"),
            ],
        ),
        spoil=trimmed_string_arguments,
    ),
    Report(
        source="ollama/ollama 15457",
        what="two or more tool calls in one streamed reply all carry index 0, so clients merge them",
        request=_request(_turn("user", "Where are my orders A-1041 and A-1187?"), tools=[_ORDER_TOOL], stream=True),
        message=_turn(
            "assistant",
            None,
            tool_calls=[
                _call("call_a1", "look_up_order", order_id="A-1041"),
                _call("call_a2", "look_up_order", order_id="A-1187"),
            ],
        ),
        spoil=every_call_at_index_zero,
    ),
    Report(
        source="lmstudio-ai/lmstudio-bug-tracker 1773",
        what="with a json_schema response format the JSON lands in the reasoning and the content is empty",
        request=_request(
            _turn("user", "Extract the booking: Ines Duarte would like a table for six tonight."),
            response_format={
                "type": "json_schema",
                "json_schema": {
                    "name": "booking",
                    "strict": True,
                    "schema": {**_object(guest=_STRING, seats=_INTEGER), "additionalProperties": False},
                },
            },
        ),
        message=_turn("assistant", '{"guest": "Ines Duarte", "seats": 6}', reasoning="One guest, a party of six."),
        spoil=schema_answer_filed_as_reasoning,
    ),
    Report(
        source="ollama/ollama 13472",
        what="the fields of an object-typed tool parameter never reach the model, which then guesses them",
        request=_request(
            _turn("user", "Send parcel P-77 to 14 Mill Lane, York, YO1 7HH."),
            tools=[
                _tool(
                    "book_courier",
                    "Book a courier for a parcel.",
                    parcel=_STRING,
                    destination=_object(line_one=_STRING, town=_STRING, postal_ref=_STRING),
                ),
            ],
        ),
        message=_turn(
            "assistant",
            None,
            tool_calls=[
                _call(
                    "call_c1",
                    "book_courier",
                    parcel="P-77",
                    destination={"line_one": "14 Mill Lane", "town": "York", "postal_ref": "YO1 7HH"},
                ),
            ],
        ),
        misread=nested_properties_lost,
    ),
    Report(
        source="ggml-org/llama.cpp 19703",
        what="HTTP 500 when an earlier assistant turn has text, reasoning and tool calls all at once",
        request=_request(
            _turn("user", "Has order A-2210 shipped?"),
            _turn(
                "assistant",
                "One moment while I check.",
                reasoning_content="The order system will know, so I should ask it.",
                tool_calls=[_call("call_r1", "look_up_order", order_id="A-2210")],
            ),
            _turn("tool", '{"state": "shipped", "due": "Thursday"}', tool_call_id="call_r1"),
            tools=[_ORDER_TOOL],
        ),
        message=_turn("assistant", "Yes, order A-2210 has shipped and is due on Thursday."),
        misread=replayed_thoughts_refused,
    ),
    Report(
        source="Arthur-Ficial/apfel 390",
        what="with several system messages, only the first reaches the model",
        request=_request(
            _turn("system", "You answer questions for the customers of a bicycle shop."),
            _turn("system", "Shop policy: unused goods may be returned within 45 days."),
            _turn("user", "How long do I have to return a helmet?"),
        ),
        message=_turn("assistant", "You have 45 days, as long as the helmet is unused."),
        misread=later_system_messages_lost,
    ),
    Report(
        source="sgl-project/sglang 22922",
        what="a tool result sent as a list of text parts reaches the model empty",
        request=_request(
            _turn("user", "What is happening with order A-3305?"),
            _turn("assistant", None, tool_calls=[_call("call_p1", "look_up_order", order_id="A-3305")]),
            _turn("tool", [{"type": "text", "text": "Held at customs in Dover since Monday."}], tool_call_id="call_p1"),
            tools=[_ORDER_TOOL],
        ),
        message=_turn("assistant", "Order A-3305 has been held at customs in Dover since Monday."),
        misread=tool_result_parts_lost,
    ),
    Report(
        source="mzau/mlx-knife 68",
        what="in a stream, a stop sequence that spans several tokens is missed and the reply runs on",
        request=_request(
            _turn("user", "Continue this support call.\nCustomer: My router keeps restarting.\nAgent:"),
            stop=["\nCustomer:"],
            stream=True,
            max_tokens=300,
        ),
        message=_turn("assistant", "I am sorry to hear that. Which lights are on just before it restarts?"),
        misread=long_stops_missed_in_stream,
    ),
]
