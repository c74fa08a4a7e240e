import json
import tracemalloc
from contextlib import closing
from pathlib import Path
from random import Random

import pytest

from sentinel.core.errors import InputError
from sentinel.tasks import request_file
from sentinel.tasks.request_file import RequestFile
from sentinel.traffic.requests import ANY
from sentinel.wire.acting import HOSTED, STATE
from tests import shop

SAID = [{"role": "user", "content": "Où est ma commande à 5 €?"}]
BODY = {"model": "m", "messages": SAID, "temperature": 0.2, "tools": shop.TOOLS}
FORMAT = {"type": "json_object"}


def read(path, model="m", draw=ANY):
    with closing(RequestFile(path, None)) as file:
        list(file.scan([model]))
        file.choose(model)
        return file, list(iter(lambda: file.draw(draw), None))


@pytest.fixture
def written(tmp_path):
    return lambda *records: shop.write(tmp_path / "requests.jsonl", records)


@pytest.mark.parametrize(
    ("body", "api"),
    [
        (BODY | {"a_servers_own_field": 1}, "chat"),
        ({"prompt": "Once upon"}, "completions"),
        ({"input": "Hello", "store": False}, "responses"),
        ({"messages": SAID, "system": "Be brief.", "max_tokens": 9}, "messages"),
        ({"messages": SAID, "tools": [{"name": "a", "input_schema": {}}, {"type": "bash_20250124"}]}, "messages"),
        ({"messages": SAID, "options": {"temperature": 0}}, "ollama_chat"),
        ({"prompt": "Hello", "format": "json"}, "ollama_generate"),
    ],
)
def test_a_bare_body_is_kept_whole_and_its_api_is_told(written, body, api):
    (found,) = read(written(body))[1]
    assert (found.dialect.name, found.body, found.name) == (api, body, "line 1")


_SETTINGS = {"temperature": 0.2, "tools": shop.TOOLS}
_GENERATION = {"type": "GENERATION", "traceId": "t", "model": "m", "modelParameters": {"temperature": 0.2}}
_LOGGED = BODY | {"litellm_call_id": "c", "metadata": {"user_api_key": "sk-1"}, "api_key": "sk-2"}


@pytest.mark.parametrize(
    "record",
    [
        {"custom_id": "a", "method": "POST", "url": "/v1/chat/completions", "body": BODY},
        {
            "call_type": "acompletion",
            "model": "openai/x",
            "model_group": "m",
            "messages": SAID,
            "model_parameters": _SETTINGS,
        },
        {"call_type": "acompletion", "messages": "{}", "proxy_server_request": json.dumps(_LOGGED)},
        {"call_type": "acompletion", "metadata": {"proxy_server_request": {"headers": {"a": "b"}, "body": _LOGGED}}},
        _GENERATION | {"input": {"messages": SAID, "tools": shop.TOOLS}},
        _GENERATION | {"input": [*SAID, *({"role": "tool", "content": it} for it in shop.TOOLS)]},
        {
            "type": "GENERATION",
            "trace_id": "t",
            "provided_model_name": "m",
            "input": json.dumps({"messages": SAID, "tools": shop.TOOLS}),
            "model_parameters": json.dumps({"temperature": "0.2", "max_tokens": "Infinity", "stop": "None"}),
        },
    ],
    ids=["batch", "litellm payload", "spend log", "older spend log", "langfuse", "langchain", "langfuse blob"],
)
def test_every_export_gives_the_request_as_it_was_sent(written, record):
    (found,) = read(written(record))[1]
    assert (found.dialect.name, found.body) == ("chat", BODY)


@pytest.mark.parametrize(
    "where", [{"metadata": {"response_format": FORMAT}}, {"modelParameters": {"response_format": repr(FORMAT)}}]
)
def test_langfuse_keeps_a_format_in_two_places_and_spans_beside_generations(written, where):
    file, (found,) = read(written(_GENERATION | {"input": SAID} | where, _GENERATION | {"type": "SPAN"}))
    assert (found.body["response_format"], file.total, file.unreadable) == (FORMAT, 1, 0)


@pytest.mark.parametrize(
    ("record", "why"),
    [
        ({"input": "a", "tools": [{"type": "web_search"}]}, HOSTED),
        (BODY | {"tools": [*shop.TOOLS, {"type": "a_new_kind"}]}, HOSTED),
        (BODY | {"web_search_options": {}}, HOSTED),
        (BODY | {"model": "m:online"}, HOSTED),
        ({"messages": SAID, "system": "s", "mcp_servers": [{"url": "u"}]}, HOSTED),
        (BODY | {"store": True}, STATE),
        ({"input": "a", "previous_response_id": "r"}, STATE),
        ({"input": "a", "background": True}, STATE),
        ({"prompt": {"id": "p"}}, STATE),
        ({"input": [{"type": "item_reference", "id": "i"}]}, STATE),
        ({"messages": [{"role": "user", "content": [{"type": "file", "file": {"file_id": "f"}}]}]}, STATE),
        ({"messages": SAID, "keep_alive": 0}, "unloads"),
        ({"url": "/v1/embeddings", "body": {"input": "a"}}, "no text"),
        ({"model": "text-embedding-3", "input": "a"}, "no text"),
        ({"call_type": "aembedding", "messages": SAID}, "no text"),
        ({"call_type": "acompletion", "messages": "{}", "proxy_server_request": "{}"}, "without its text"),
        ({"call_type": "completion", "messages": [{"role": "user", "content": "redacted-by-litellm"}]}, "without"),
        (BODY | {"model": "other"}, "another model"),
    ],
)
def test_a_request_that_must_not_or_can_not_be_sent_is_counted(written, record, why):
    file, found = read(written(record, BODY))
    ((reason, count),) = file.skipped.items()
    assert (why in reason, count, file.total, [it.body for it in found]) == (True, 1, 2, [BODY])


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r", "\n\n \n"])
def test_encodings_line_endings_and_empty_lines_change_nothing(written, encoding, ending):
    path = written(*(BODY | {"seed": n} for n in range(20)))
    clean = [it.body for it in read(path)[1]]
    path.write_bytes(path.read_text().rstrip().replace("\n", ending).encode(encoding))
    file, found = read(path)
    assert ([it.body for it in found], file.unreadable) == (clean, 0)


def test_a_bad_line_is_counted_and_named_and_the_rest_are_read(tmp_path, monkeypatch):
    monkeypatch.setattr(request_file, "MAX_LINE", 4096)
    good, deep = json.dumps(BODY).encode(), b'{"messages": [], "a": ' + b"[" * 99 + b"]" * 99 + b"}"
    bad = [
        good[:50],
        b"x" * 9000,
        b'{"a": 1}',
        b'{"messages": 3}',
        "\u043f\u0440\u0438\u0432\u0435\u0442".encode("koi8-r"),
        b"[1]",
        deep,
    ]
    (tmp_path / "f").write_bytes(b"\n".join([good, *bad, *[b"?"] * 30, good]))
    file, found = read(tmp_path / "f")
    assert (sorted(it.name for it in found), file.unreadable, len(file.faults)) == (["line 1", "line 39"], 37, 20)
    causes = "not valid JSON", "longer than", "no messages", "not a request", "UTF-8", "JSON array", "nested"
    assert [(it.line, cause in it.cause) for it, cause in zip(file.faults, causes, strict=False)] == [
        (n, True) for n in range(2, 9)
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "it has none"),
        (json.dumps([BODY], indent=1), "f:1: .*JSON array"),
        (json.dumps(BODY | {"store": True}), STATE),
    ],
)
def test_a_file_with_nothing_to_send_is_refused(tmp_path, text, cause):
    (tmp_path / "f").write_text(text)
    with pytest.raises(InputError, match=cause):
        read(tmp_path / "f")


def test_memory_stops_growing_and_a_rare_kind_at_the_end_is_still_drawn(written, monkeypatch):
    monkeypatch.setattr(request_file, "MAX_FAIR", 50)
    monkeypatch.setattr(request_file, "MAX_OF_A_KIND", 20)
    peaks = []
    for count in (200, 4000):
        path = written(*shop.requests(count, "prose"), shop.request(Random(0), tokens=9000))
        tracemalloc.start()
        file, found = read(path, draw="over 8,000 tokens")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert (file.total, [it.name for it in found]) == (count + 1, [f"line {count + 1}"])
    assert peaks[1] < 1.2 * peaks[0]


def test_a_captured_line_is_drawn_by_its_weight(written):
    lines = [
        {"url": "/v1/chat/completions", "weight": (1, 9)[n % 2], "body": BODY | {"seed": n % 2}} for n in range(2000)
    ]
    assert 80 <= sum(it.body["seed"] for it in read(written(*lines))[1][:100]) <= 97


def test_a_full_disk_is_a_clear_error(written, monkeypatch):
    monkeypatch.setattr(request_file.tempfile, "TemporaryFile", lambda: Path("/dev/full").open("w+b"))  # noqa: SIM115
    with pytest.raises(InputError, match="TMPDIR: can't keep a sample of the requests there: No space"):
        read(written(BODY))
