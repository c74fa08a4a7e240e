"""How long a live request waits for a long probe, on llama.cpp with one slot: python -m tests.bench.giving_way

SmolLM2-360M on conda-forge's llama.cpp with one slot, on both cores. A live request for one token arrives 2, 9 or 20 s
into a probe of 5,000 tokens, once each. The target is about one batch more than on an idle server. "One batch" is a
prompt's first, and later ones take longer.
"""

import json
import tempfile
import time
from pathlib import Path
from random import Random
from statistics import median

from tests.processes import fetch, real_model, sentinel_run, until

BATCHES = (2048, 256)
"""Tokens: llama.cpp's default, and a small one."""
ARRIVALS = (2, 9, 20)
"""Seconds after the probe was sent."""


def seconds(url, text):
    began = time.monotonic()
    body = {"model": "smollm2", "messages": [{"role": "user", "content": text}], "max_tokens": 1}
    reply = json.loads(fetch(f"{url}/v1/chat/completions", body, 600))
    return time.monotonic() - began, reply["usage"]["prompt_tokens"]


def digits(tokens):
    """Each is one token, and no prefix is in the server's cache."""
    return "".join(Random().choices("0123456789", k=tokens - 30))


def wait_behind_a_probe(model, arrival, slots):
    probes = {"enabled": ["context"], "levels": {"context": ["5k"]}, "interval": "1s", "slots": slots}
    with tempfile.TemporaryDirectory() as folder:
        (config := Path(folder) / "config.json").write_text(
            json.dumps({"probes": probes, "baseline": {"learn": False}})
        )
        with sentinel_run(model, "--config", config) as sentinel:
            until(lambda: sentinel.total("sentinel_probe_budget_spent_tokens") > 5000, 120)
            time.sleep(arrival)
            return seconds(sentinel.url, "Hello")[0]


def main():
    print("| Batch | Idle | One batch | A live request during a probe | Without giving way |\n|---|---|---|---|---|")
    for batch in BATCHES:
        with real_model("--batch-size", batch) as model:
            idle = median(seconds(model, digits(32))[0] for _ in range(3))
            one = seconds(model, digits(batch))[0]
            waits = ", ".join(f"{wait_behind_a_probe(model, arrival, None):.1f}" for arrival in ARRIVALS)
            # Told of a second slot, Sentinel sees no need to give way.
            unyielding = wait_behind_a_probe(model, ARRIVALS[0], 2)
        print(f"| {batch:,} | {idle:.1f} s | {one:.1f} s | {waits} s | {unyielding:.1f} s |", flush=True)


if __name__ == "__main__":
    main()
