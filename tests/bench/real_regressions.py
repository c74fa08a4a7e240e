"""The tokens that `sentinel run` needs to page for real faults in SmolLM2-360M on llama.cpp."""

import json
import os
import re
import subprocess
import time

from tests.processes import SENTINEL, real_model, sentinel_run
from tests.taped import SERVERS

PROBES = {"enabled": ["arithmetic", "perturbation"], "seed": 1}
SERVER_FLAGS = os.environ.get("LLAMA_FLAGS", "").split()
CASES = "template", "penalty", "q2", "rope", "restart"
MAX_TOKENS = 25_000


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


def watch(url, folder, baseline):
    flags = "--config", write_config(folder), "--baseline", baseline
    with sentinel_run(url, *flags) as sentinel:
        while True:
            paged = sentinel.total("sentinel_alert_firing", severity="critical")
            tokens = sentinel.total("sentinel_probe_tokens_total")
            if paged or tokens >= MAX_TOKENS:
                break
            time.sleep(0.3)
        status = sentinel.status()
    (folder / f"status-{int(time.time())}.json").write_text(json.dumps(status, indent=1))
    firing = [f"{rule['rule']} ({rule['slice']})" for rule in status["rules"] if rule["state"] == "firing"]
    return f"{'yes' if paged else 'no'} | {tokens:,.0f} | {', '.join(firing) or 'none'}"


def real_faults(folder):
    """The baseline is kept in `folder` and used again, beside each run's last status."""
    folder.mkdir(parents=True, exist_ok=True)
    baseline = save_baseline(folder)
    print("| Server | Critical alert | Tokens | Firing |\n|---|---|---|---|", flush=True)
    for name in CASES:
        if not re.search(os.environ.get("CASES", ""), name):
            continue
        server = SERVERS[name]
        with real_model(*server.flags, *SERVER_FLAGS, quant=server.quant) as url:
            print(f"| {server.title} | {watch(url, folder, baseline)} |", flush=True)
