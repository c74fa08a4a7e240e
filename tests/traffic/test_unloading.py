import json

import pytest

from sentinel.core.chat import Message, Prompt
from sentinel.core.live import Exchange
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request
from tests.traffic.exchanges import inspector
from tests.wire.bodies import ASKS, WHOLE

pytestmark = pytest.mark.parametrize("name", ["ollama_chat", "ollama_generate"])
ZEROS = [0, 0.0, "0", "-0", "+0", "0s", "0m", "0h0m0s", "0.0s", ".0s", "-0s", "0µs", "1ms", 0.5]


def inspect(name, request, reply):
    body, chunks = json.dumps(request).encode(), [json.dumps(reply).encode()]
    return inspector().inspect(Exchange("POST", DIALECTS[name].route, 200, "complete", 100.0, 2.0, body, chunks))


@pytest.mark.parametrize(
    ("fields", "reason"),
    [({"keep_alive": 0}, "unload"), ({}, "load"), ({"prompt": "", "messages": [], "system": "Be brief."}, "load")],
)
def test_a_request_that_only_loads_or_unloads_is_counted_and_no_more(name, fields, reason):
    reply = {"model": "m", "response": "", "message": {"role": "assistant"}, "done": True, "done_reason": reason}
    seen = inspect(name, {"model": "m", **fields}, reply)
    assert (seen.model, seen.error, seen.unobserved, seen.sample_skipped) == ("m", "", "", "load_or_unload")
    assert (seen.observations, seen.target, seen.sample) == ((), None, None)


@pytest.mark.parametrize("keep_alive", ZEROS)
def test_a_prompt_with_a_zero_keep_alive_is_checked_but_leads_to_no_probe(name, keep_alive):
    seen = inspect(name, ASKS[name] | {"keep_alive": keep_alive}, WHOLE[name])
    assert "reply_degenerate" in {observation.signal for observation in seen.observations}
    assert (seen.target, seen.sample, seen.sample_skipped) == (None, None, "load_or_unload")


@pytest.mark.parametrize("keep_alive", [-1, "-1m", 30, "0h5m", "0.5h", "1500ms"])
def test_any_other_keep_alive_is_carried(name, keep_alive):
    seen = inspect(name, ASKS[name] | {"keep_alive": keep_alive}, WHOLE[name])
    assert seen.sample.target.reasoning == {"keep_alive": keep_alive}


@pytest.mark.parametrize("keep_alive", ZEROS)
def test_no_probe_takes_a_zero_keep_alive_from_stored_settings(name, keep_alive):
    prompt = Prompt((Message("user", "Hi"),), "m", reasoning={"keep_alive": keep_alive, "think": True})
    body = build_request(DIALECTS[name], prompt)
    assert ("keep_alive" in body, body["think"]) == (False, True)
