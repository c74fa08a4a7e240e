import json

import pytest

from sentinel.wire.identity import PAGES, read_identity

OLLAMA = {"name": "smol:latest", "digest": "0123456789abcdef", "details": {"quantization_level": "Q4_0"}}
LLAMA = {"model_path": "/models/a.gguf", "default_generation_settings": {"params": {"repeat_penalty": 1.29999995}}}


@pytest.mark.parametrize(
    ("path", "page", "facts"),
    [
        ("/props", LLAMA, {"weights": "a.gguf", "repeat_penalty": "1.3"}),
        ("/version", {"version": "0.11.0"}, {"version": "0.11.0"}),
        ("/server_info", {"model_path": "org/m/", "dtype": "auto", "api_key": "k"}, {"weights": "m", "dtype": "auto"}),
        ("/api/tags", {"models": [{"name": "other"}, OLLAMA]}, {"digest": "0123456789ab", "quantization": "Q4_0"}),
    ],
)
def test_each_server_is_read_for_what_it_runs_and_nothing_else(path, page, facts):
    assert read_identity(path, json.dumps(page).encode(), "smol") == facts


@pytest.mark.parametrize("body", [b"<html>", b"[]", b'{"version": [], "models": 3, "default_generation_settings": 1}'])
def test_a_page_of_another_shape_says_nothing(body):
    assert [read_identity(path, body, "smol") for path in PAGES] == [{}] * len(PAGES)
