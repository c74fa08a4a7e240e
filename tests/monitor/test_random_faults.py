"""Random statuses, bodies, delays and broken connections, in front of a healthy model with a pinned baseline."""

import asyncio
import os
from random import Random

import orjson
import pytest
from aiohttp import web

from sentinel.demo.completion import complete
from sentinel.demo.mind import Mind
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import parse_request
from tests.endpoint import scripted
from tests.monitor.conftest import FAMILIES
from tests.simulation import over_http
from tests.virtual_time import clock, in_virtual_time

HOUR = 3600
STATUSES = [200, 204, 302, 400, 400, 400, 401, 402, 403, 404, 408, 413, 413, 422, 429, 500, 502, 503, 504, 529]
WORDS = [
    "Your balance has run out",
    "tools are not supported",
    "This model's maximum context length is 512 tokens",
    "This model's maximum context length is 900000 tokens",
    "Unsupported parameter: 'temperature'",
    "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.",
    "max_tokens is too large: 64. This model supports at most 1 completion tokens",
    "Could not finish the message because max_tokens or model output limit was reached",
    "Rate limit reached",
    "Something else",
]
BODIES = [b"", b"{}", b"[]", b"<html>Bad gateway</html>", b'{"choices": []}', b'{"choices": [{}]}', b"\xff" * 40_000]


class Faults:
    """Each spell has its own few faults, at its own rate. It meters every request that a model may have run."""

    def __init__(self, seed):
        self.rng, self.billed = Random(seed), []
        self.rate, self.faults = 0.0, []

    def change(self, rate):
        self.rate, self.faults = rate, [self._draw() for _ in range(self.rng.choice([1, 1, 2, 8]))]

    def _draw(self):
        rng = self.rng
        if rng.random() < 0.3:  # The refusals that would count against the model, if they were believed.
            return "reply", 400, orjson.dumps({"error": {"message": rng.choice(WORDS[1:3])}}), 0
        words = orjson.dumps({"error": {"message": rng.choice(WORDS)}})
        ending = rng.choice(["reply"] * 6 + ["reset", "half", "hang"])
        return ending, rng.choice(STATUSES), rng.choice([words] * 3 + [rng.choice(BODIES)]), rng.choice([0, 0, 3, 70])

    async def __call__(self, request):
        ending, status, body, delay = self.rng.choice(self.faults)
        is_spared = self.rng.random() >= self.rate
        if is_spared or ending != "reply" or status in (200, 204, 408) or status >= 500:
            prompt = parse_request(DIALECTS["chat"], orjson.dumps(request.body))
            self.billed.append((clock(), sum(complete(prompt, Mind()).usage)))
        await asyncio.sleep(self.rng.random() if is_spared else 10 * HOUR if ending == "hang" else delay)
        if is_spared:
            return None
        if ending == "half":
            await (half := web.StreamResponse(headers={"Content-Length": "900"})).prepare(request.raw)
            await half.write(b'{"choices": [{"message": {"content": "1')
        if ending != "reply":
            request.raw.transport.abort()
        headers = {"Retry-After": self.rng.choice(["", "5", "600"])}
        return web.Response(status=status, body=None if status == 204 else body, headers=headers)

    def worst_hour(self):
        return max(sum(tokens for at, tokens in self.billed if start <= at < start + HOUR) for start, _ in self.billed)


@pytest.mark.parametrize("seed", range(int(os.environ.get("FAULT_SEEDS", 9))))
@in_virtual_time
async def test_no_fault_pages_or_overspends_and_no_silence_is_shown_as_fine(seed, pinned):
    faults = Faults(seed)
    budget, families = [(20_000, FAMILIES), (100_000, ["tools"]), (60_000, ["tools", "context"])][seed % 3]
    probes = {"enabled": families, "tokens_per_hour": budget, "seed": seed, "concurrency": faults.rng.choice([1, 3])}
    rates = faults.rng.sample([0.1, 0.3, 0.5, 0.7, 0.9, 1.0], 6)
    faults.change(0.0)
    async with scripted(faults) as endpoint, over_http(endpoint, pinned, probes=probes) as running:
        await running.wait(120)
        assert running.headline().tone == "ok"
        for rate in rates:
            faults.change(rate)
            await running.wait(150)
            for _ in range(15):
                assert rate < 1 or running.headline().tone != "ok", faults.faults
                await running.wait(60)
    assert running.paged() == []
    assert faults.worst_hour() <= budget + max(tokens for _, tokens in faults.billed)
