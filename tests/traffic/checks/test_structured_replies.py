import json
import socket

import pytest

from tests.traffic.exchanges import chat, observed, value

CITY = {
    "$schema": "http://json-schema.org/draft-07/schema#",
    "type": "object",
    "properties": {"city": {"$ref": "#/definitions/name"}, "code": {"pattern": "^[A-Z]{3}$"}},
    "required": ["city"],
    "additionalProperties": False,
    "definitions": {"name": {"type": "string"}},
}
TOOLS = [{"type": "function", "function": {"name": "weather", "parameters": CITY}}]


def in_format(answer, schema, **settings):
    wanted = {"type": "json_schema", "json_schema": {"name": "s", "schema": schema}}
    return chat(answer=answer, response_format=wanted, **settings)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{"city": "Oslo"', "is not JSON, at character 16 of 15"),
        ('```json\n{"city": "Oslo"}\n```', "code fence"),
        ('{"city": NaN}', "NaN"),
        ("{}", "`required`"),
        ('{"city": 5}', "`type`"),
        ('{"city": "Oslo", "day": 1}', "`additionalProperties`"),
        ('{"city": "Oslo", "code": "osl"}', "`pattern`"),
    ],
)
def test_a_fault_is_named_in_a_reply_and_in_a_tool_call(text, cause):
    assert cause in observed("reply_invalid_json", in_format(text, CITY)).example.note
    assert cause in observed("reply_invalid_tool_calls", chat(calls=[("weather", text)], tools=TOOLS)).example.note


@pytest.mark.parametrize("text", ['{"city": "Oslo"}', '<think>hm</think> {"city": "Oslo"}', '{"city": "</think>"}'])
def test_json_that_fits_is_sound(text):
    assert value("reply_invalid_json", in_format(text, CITY)) == 0


def test_json_is_judged_only_when_asked_for_and_whole():
    assert value("reply_invalid_json", chat(answer="{")) is None
    assert value("reply_invalid_json", in_format("{", CITY, finish="length")) is None
    assert value("reply_invalid_json", in_format("Calling.", CITY, calls=[("weather", "{}")])) is None


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({"calls": [("weather", '{"city": "Oslo"}')]}, 0),
        ({"calls": [("weather", '{"city": "Oslo"}'), ("wether", "{}")]}, 1),
        ({"calls": [("wether", "{}")], "tool_choice": "auto"}, 1),
        ({"calls": [("clock", "")], "tools": [{"type": "function", "function": {"name": "clock"}}]}, 0),
        ({"calls": [("search", "{}")], "tools": [{"type": "web_search"}]}, None),
        ({"calls": [("weather", '{"ci')], "finish": "length"}, None),
        ({}, None),
    ],
)
def test_tool_calls_are_judged_against_the_requests_own_tools(settings, expected):
    assert value("reply_invalid_tool_calls", chat(**{"tools": TOOLS, **settings})) == expected


DOUBLING = {f"d{n}": {"anyOf": [{"$ref": f"#/$defs/d{n + 1}"}] * 2} for n in range(60)} | {"d60": False}
EVIL, BAIT = "^(a+)+$", "a" * 60 + "!"


@pytest.mark.timeout(20)
@pytest.mark.parametrize(
    ("schema", "document"),
    [
        ({"pattern": EVIL}, BAIT),
        ({"pattern": "^" + "a*" * 30 + "$"}, BAIT),
        ({"not": {"pattern": EVIL}}, BAIT),
        ({"patternProperties": {EVIL: {}}, "additionalProperties": False, "unevaluatedProperties": False}, {BAIT: 1}),
        ({"propertyNames": {"pattern": EVIL}}, {BAIT: 1}),
        ({"allOf": [{"$schema": "http://json-schema.org/draft-07/schema#", "pattern": EVIL}]}, BAIT),
        ({"$schema": CITY["$schema"], "items": {"$ref": "#"}, "pattern": EVIL}, [BAIT]),
        ({"$ref": "#"}, 1),
        ({"$ref": "#/nowhere"}, 1),
        ({"$ref": "#/$defs/d0", "$defs": DOUBLING}, 1),
        ({"uniqueItems": True}, [{"n": n} for n in range(8000)]),
        ({"type": "OBJECT"}, {}),
        ({"required": "city"}, {"city": 1}),
        ({"type": "string", "nullable": True}, None),
        ({"minimum": 0, "exclusiveMinimum": True}, 0.5),
        ({"multipleOf": 0.1}, 0.3),
    ],
    ids=range(16),
)
def test_a_costly_or_malformed_schema_neither_hangs_nor_accuses(schema, document):
    assert value("reply_invalid_json", in_format(json.dumps(document), schema)) == 0


def test_a_remote_reference_is_never_fetched_and_the_rest_is_still_checked():
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.setblocking(False)
        schema = {"$ref": f"http://127.0.0.1:{server.getsockname()[1]}/schema", "required": ["city"]}
        assert value("reply_invalid_json", in_format("{}", schema)) == 1
        with pytest.raises(BlockingIOError):
            server.accept()
