import orjson
import pytest

from sentinel.wire.catalogue import DIALECTS, recognise
from sentinel.wire.models import ModelInfo, models_path, read_models


@pytest.mark.parametrize(
    ("target", "name", "models"),
    [
        ("/v1/chat/completions", "chat", "/v1/models"),
        ("/api/v1/chat/completions/", "chat", "/api/v1/models"),
        ("/openai/deployments/d/chat/completions?api-version=1", "chat", "/openai/models?api-version=1"),
        ("/v1/completions", "completions", "/v1/models"),
        ("/openai/v1/responses", "responses", "/openai/v1/models"),
        ("/anthropic/v1/messages", "messages", "/anthropic/v1/models"),
        ("/api/chat", "ollama_chat", "/api/tags"),
        ("/ollama/api/generate", "ollama_generate", "/ollama/api/tags"),
    ],
)
def test_a_route_is_recognised_by_its_ending_and_leads_to_its_models(target, name, models):
    assert recognise(target) is DIALECTS[name]
    assert models_path(DIALECTS[name], target) == models


@pytest.mark.parametrize(
    "target",
    [
        *("", "/", "/v1/embeddings", "/v1/autocompletions", "/health?next=/v1/chat/completions"),
        *("/v1/threads/x/messages", "/v1/messages/count_tokens", "/v1/messages/batches"),
        *("/v1/responses/r1", "/v1/responses/r1/cancel", "/v1/chat/completions/c1", "/v1/chat/completions/c1/messages"),
    ],
)
def test_a_look_alike_route_is_not_recognised(target):
    assert recognise(target) is None


@pytest.mark.parametrize(
    ("listing", "model"),
    [
        ({"data": [{"id": "m", "max_model_len": 9, "parent": None}]}, ModelInfo("m", 9)),
        ({"data": [{"id": "lora", "max_model_len": None, "parent": "m"}]}, ModelInfo("lora", None, True, parent="m")),
        (
            {"models": [{"name": "m"}], "data": [{"id": "m", "meta": {"n_ctx": 9, "n_ctx_train": 99}}]},
            ModelInfo("m", 9),
        ),
        ({"data": [{"id": "m", "max_input_tokens": 9}]}, ModelInfo("m", 9)),
        ({"models": [{"name": "m:1b", "context_length": 9}]}, ModelInfo("m:1b", 9)),
        ({"data": [None, {"id": 1}, {"id": "m", "max_model_len": -1, "meta": []}]}, ModelInfo("m")),
    ],
)
def test_each_servers_listing_gives_names_windows_and_adapters(listing, model):
    assert read_models(orjson.dumps(listing)) == [model]


@pytest.mark.parametrize("body", [b"", b"\xff", b"[]", b'{"data": "x"}', b'{"data": null}'])
def test_a_bad_listing_has_no_models(body):
    assert read_models(body) == []
