"""The tokens that `sentinel run` needs to page for real faults in SmolLM2-360M on llama.cpp."""

import contextlib
import json
import os
import re
import subprocess
import sys
import time

from tests.processes import ROOT, SENTINEL, free_port, real_model, sentinel_run, started

PROBES = {
    "enabled": ["arithmetic", "perturbation", "context"],
    # On a CPU the model reads about 100 tokens a second.
    "max_context_tokens": 2500,
    "seed": 1,
}
KEPT_CHARACTERS = 4000
SERVER_FLAGS = os.environ.get("LLAMA_FLAGS", "").split()


@contextlib.contextmanager
def cutting():
    port = free_port()
    with real_model(*SERVER_FLAGS) as url:
        command = [sys.executable, "-m", "tests.bench.cutting_shim", port, url, KEPT_CHARACTERS]
        with started(command, f"http://127.0.0.1:{port}/health", cwd=ROOT):
            yield f"http://127.0.0.1:{port}"


# Each with the tokens after which the run is given up.
CASES = {
    "`--chat-template llama2 --no-jinja`": (
        lambda: real_model("--chat-template", "llama2", "--no-jinja", *SERVER_FLAGS),
        60_000,
    ),
    "Q2_K weights": (lambda: real_model(*SERVER_FLAGS, quant="Q2_K"), 100_000),
    "`--rope-freq-base 10000`": (lambda: real_model("--rope-freq-base", "10000", *SERVER_FLAGS), 100_000),
    f"Prompts cut to their last {KEPT_CHARACTERS:,} characters": (cutting, 170_000),
    "Unchanged": (lambda: real_model(*SERVER_FLAGS), 40_000),
}


def write_config(folder):
    path = folder / "config.json"
    path.write_text(json.dumps({"probes": PROBES, "baseline": {"trials": 50}}))
    return path


def save_baseline(folder):
    path = folder / "baseline.json"
    if not path.exists():
        with real_model(*SERVER_FLAGS) as url:
            flags = ["--config", write_config(folder), "--trials", "0", "--save-baseline", path]
            subprocess.run([*SENTINEL, "check", "--upstream", url, *flags], check=True)
    return path


def watch(url, folder, baseline, most_tokens):
    flags = "--config", write_config(folder), "--baseline", baseline
    with sentinel_run(url, *flags) as sentinel:
        while True:
            paged = sentinel.total("sentinel_alert_firing", severity="critical")
            tokens = sentinel.total("sentinel_probe_tokens_total")
            if paged or tokens >= most_tokens:
                break
            time.sleep(1)
        status = sentinel.status()
    (folder / f"status-{int(time.time())}.json").write_text(json.dumps(status, indent=1))
    firing = [f"{rule['rule']} ({rule['slice']})" for rule in status["rules"] if rule["state"] == "firing"]
    return f"{'yes' if paged else 'no'} | {tokens:,.0f} | {', '.join(firing) or 'none'}"


def real_faults(folder):
    """The baseline is kept in `folder` and used again, beside each run's last status."""
    folder.mkdir(parents=True, exist_ok=True)
    baseline = save_baseline(folder)
    print("| Server | Critical alert | Tokens | Firing |\n|---|---|---|---|", flush=True)
    for name, (server, most_tokens) in CASES.items():
        if not re.search(os.environ.get("CASES", ""), name):
            continue
        with server() as url:
            print(f"| {name} | {watch(url, folder, baseline, most_tokens)} |", flush=True)
