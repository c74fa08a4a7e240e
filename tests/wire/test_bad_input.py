import gzip
import zlib
from contextlib import suppress
from random import Random

import orjson
import pytest

from sentinel.core.chat import Message, Prompt, Tool
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_reply, parse_request
from sentinel.wire.dialect import UnreadableError
from sentinel.wire.limits import MAX_INFLATED_BYTES, MAX_VALUE_NESTING
from tests.wire.bodies import ASKS, CALLS, EVENTS, WHOLE, delta, lines, reply, request, sse, stream

every_dialect = pytest.mark.parametrize("name", DIALECTS)
CHAT = DIALECTS["chat"]
MAX_NESTING = 1024
"""Of a whole body. This is orjson's own limit."""
ASK = orjson.dumps(ASKS["chat"])
ODD = [None, True, -1, 2**63, 1e300, "", "x", [], [None], ["x"], [[]], [{}], {}, {"type": []}, {"x": {}}]


def why(parse, *args, **fields):
    with pytest.raises(UnreadableError) as caught:
        parse(*args, **fields)
    return caught.value.reason


def mutations(value):
    """The value with each of its parts in turn removed, or replaced by each odd value."""
    yield from ODD
    if isinstance(value, dict):
        for key, inner in value.items():
            yield {name: kept for name, kept in value.items() if name != key}
            yield from ({**value, key: changed} for changed in mutations(inner))
    elif isinstance(value, list):
        for at, inner in enumerate(value):
            yield from ([*value[:at], changed, *value[at + 1 :]] for changed in mutations(inner))


def assert_well_typed(read):
    texts = [read.text, read.reasoning, read.model, read.id, *(part for call in read.tool_calls for part in call)]
    assert all(type(text) is str for text in texts)
    assert all(type(tokens) is int and tokens >= 0 for tokens in read.usage or ())


@every_dialect
@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (b"", "not_json"),
        (b"<html>", "not_json"),
        (b"[]", "shape"),
        (b'{"model": ["m"], "messages": [], "prompt": "", "input": ""}', "shape"),
        (b'{"messages": "x", "prompt": 1, "input": 1}', "shape"),
        (b'{"prompt": "\xff"}', "not_json"),
        (b'{"prompt": "\\ud800"}', "not_json"),
        pytest.param(b'{"a":' + b"9" * 100_000 + b"}", "not_json", id="long number"),
        pytest.param(b'{"a":' * 100_000 + b"1" + b"}" * 100_000, "too_deep", id="deep"),
    ],
)
def test_a_bad_body_is_unreadable_with_a_reason(name, body, reason):
    assert why(parse_request, DIALECTS[name], body) == why(parse_reply, DIALECTS[name], [body]) == reason


def test_the_error_holds_nothing_of_the_body():
    with pytest.raises(UnreadableError) as caught:
        parse_request(CHAT, b'{"secret')
    assert (caught.value.args, caught.value.__context__) == (("not_json",), None)


def test_a_damaged_event_makes_the_stream_unreadable_rather_than_wrong():
    assert why(reply, "chat", sse(delta(content="1")) + b"data: {oops\n\n" + sse(delta("stop"))) == "not_json"


def test_the_nesting_limits_are_as_stated():
    def body(depth):
        return ASK[:-1] + b',"metadata":' + b"[" * (depth - 1) + b"1" + b"]" * (depth - 1) + b"}"

    def tools(depth):
        return [{"function": {"name": "f", "parameters": orjson.loads('{"a":' * depth + "1" + "}" * depth)}}]

    assert parse_request(CHAT, body(MAX_NESTING)).model == "m"
    assert why(parse_request, CHAT, body(MAX_NESTING + 1)) == "too_deep"
    assert request("chat", tools=tools(MAX_VALUE_NESTING)).tools[0].name == "f"
    assert why(request, "chat", tools=tools(MAX_VALUE_NESTING + 1)) == "too_deep"


@every_dialect
def test_any_part_of_a_request_may_have_any_type(name):
    turns = [Message("system", "s"), Message("user", "u"), Message("assistant", "a", CALLS), Message("tool", "t")]
    prompt = Prompt(tuple(turns), "m", (Tool("f", "d", {"a": 1}),), True, {"a": 1}, 9, 0.5, 2, handling={"user": "u"})
    settings = {"thinking": {"type": "enabled", "budget_tokens": 5}, "reasoning": {"effort": "low"}, "keep_alive": "5m"}
    for body in mutations(build_request(DIALECTS[name], prompt) | settings):
        try:
            parsed = parse_request(DIALECTS[name], orjson.dumps(body))
        except UnreadableError:
            continue
        assert all(type(text) is str for text in (parsed.model, *(message.text for message in parsed.messages)))
        for dialect in DIALECTS.values():
            assert orjson.dumps(build_request(dialect, parsed))


@every_dialect
def test_any_part_of_a_reply_may_have_any_type(name):
    bodies = [orjson.dumps(body) for body in mutations(WHOLE[name])]
    frame = lines if DIALECTS[name].streams_lines else lambda *e: b"data: " + lines(*e).replace(b"\n", b"\n\ndata: ")
    bodies += [frame(*events) for events in mutations(EVENTS[name]) if isinstance(events, list)]
    for body in bodies:
        with suppress(UnreadableError):
            assert_well_typed(reply(name, body))


@every_dialect
def test_a_damaged_stream_gives_one_outcome_however_it_is_split(name):
    def outcome(chunks):
        try:
            return parse_reply(DIALECTS[name], chunks, kind, encoding)[0]
        except UnreadableError as error:
            return error.reason

    rng, (body, kind) = Random(name), stream(name)
    for _ in range(400):
        encoding = rng.choice(["", "", "deflate"])
        sent = zlib.compress(body) if encoding else body
        at, cut = rng.randrange(len(sent)), rng.randrange(len(sent))
        sent = sent[:at] + rng.choice([b"", b"\r", b"\n\n", b"\xff", b'"', b"{"]) + sent[at + rng.randrange(9) :]
        assert outcome([sent]) == outcome([sent[:cut], b"", sent[cut:]])


@pytest.mark.parametrize(
    ("encoding", "body"),
    [
        ("identity", ASK),
        (" GZIP", gzip.compress(ASK, mtime=0)),
        ("gzip", gzip.compress(ASK[:9], mtime=0) + gzip.compress(ASK[9:], mtime=0)),
        ("deflate", zlib.compress(ASK)),
        ("deflate", zlib.compress(ASK, wbits=-15)),
    ],
)
def test_a_compressed_request_is_read(encoding, body):
    assert parse_request(CHAT, body, encoding) == request("chat")


@pytest.mark.parametrize("encoding", ["gzip", "br", "gzip, gzip"])
def test_a_false_or_unknown_encoding_is_unreadable(encoding):
    assert why(parse_request, CHAT, ASK, encoding) == "encoding"


def test_inflation_stops_at_its_limit():
    full = gzip.compress(ASK.ljust(MAX_INFLATED_BYTES), 1)
    assert parse_request(CHAT, full, "gzip").model == "m"
    assert why(parse_request, CHAT, full + gzip.compress(b" "), "gzip") == "too_large"
