"""Granite on llama.cpp and on Ollama: the paths that it records, and the tokens that real faults need to page."""

import contextlib
import json
import os
import re
import subprocess
import time
from functools import partial
from pathlib import Path

from tests.processes import ROOT, SENTINEL, fetch, real_model, real_ollama, sentinel_run

TRIALS, MAX_TOKENS, HEALTHY_TOKENS = 20, 50_000, 50_000
THREADS = os.environ.get("THREADS", os.cpu_count())
CACHE = Path(os.environ.get("REAL_MODEL_CACHE", Path.home() / ".cache/real-model"))
END, WRONG_END = "<|end_of_text|>", "<|im_end|>"
WIDE_OPEN = {"temperature": 2, "top_k": 0, "top_p": 1, "min_p": 0}
CASES = {"healthy": "path_", "end token": "path_", "no tool parser": "path_tools", "sampler": "path_sampled"}
"""With how the name of the path that is to page begins."""


@contextlib.contextmanager
def llama_cpp(folder, case):
    flags = []
    if case == "end token":
        with real_model(size="granite") as url:
            template = json.loads(fetch(f"{url}/props"))["chat_template"]
        (folder / "template.jinja").write_text(template.replace(END, WRONG_END))
        flags = ["--chat-template-file", folder / "template.jinja"]
    elif case == "no tool parser":
        flags = ["--skip-chat-parsing"]
    elif case == "sampler":
        flags = [word for name, value in WIDE_OPEN.items() for word in (f"--{name.replace('_', '-')}", value)]
    with real_model(*flags, "--threads", THREADS, size="granite") as url:
        yield url


@contextlib.contextmanager
def ollama(folder, case):
    """Ollama takes its tool parser from the part of the template that writes calls."""
    subprocess.run(
        [ROOT / "tests/real_model/serve", "granite", "Q8_0", "0", "--version"], check=True, capture_output=True
    )
    template = (ROOT / "tests/real_model/granite.gotmpl").read_text().rstrip()
    if case == "end token":
        template = template.replace(END, WRONG_END)
    elif case == "no tool parser":
        template = re.sub(r"\{\{- if \.ToolCalls.*?\{\{- end \}\}\{\{ end \}\}", "", template, flags=re.DOTALL)
    lines = [f"FROM {CACHE}/granite-Q8_0.gguf", f'TEMPLATE """{template}"""', f"PARAMETER num_thread {THREADS}"]
    lines += [f"PARAMETER {name} {value}" for name, value in WIDE_OPEN.items() if case == "sampler"]
    (folder / "Modelfile").write_text("\n".join(lines))
    with real_ollama() as (url, command):
        command("create", "granite", "-f", folder / "Modelfile")
        try:
            yield url
        finally:
            command("rm", "granite")


SERVERS = {"llama.cpp": (llama_cpp, "/v1/chat/completions"), "Ollama": (ollama, "/api/chat")}


def _watch(url, flags, most, path):
    """Until the path pages. Another page may come first, and is listed."""
    with sentinel_run(url, *flags) as sentinel:
        while True:
            status, tokens = sentinel.status(), sentinel.total("sentinel_probe_tokens_total")
            firing = [rule for rule in status["rules"] if rule["state"] == "firing"]
            if tokens >= most or any(it["severity"] == "critical" and it["slice"].startswith(path) for it in firing):
                return status, firing, tokens
            time.sleep(0.5)


def real_faults(folder):
    """The baselines are kept in `folder` and used again, beside each run's last status."""
    folder.mkdir(parents=True, exist_ok=True)
    print("| Server | Case | Tokens | Firing |\n|---|---|---|---|", flush=True)
    for name, (serve, route) in SERVERS.items():
        serving, baseline, config = partial(serve, folder), folder / f"{name}.json", folder / f"{name}-config.json"
        probes = {"enabled": ["arithmetic", "paths"], "models": ["granite"], "seed": 1}
        config.write_text(
            json.dumps({"upstream": {"probe_path": route}, "probes": probes, "baseline": {"trials": TRIALS}})
        )
        for case in (case for case in CASES if re.match(os.environ.get("CASES", ""), f"{name} {case}")):
            if not baseline.exists():
                with serving("healthy") as url:
                    flags = "--config", config, "--trials", "0", "--save-baseline", baseline
                    subprocess.run([*SENTINEL, "check", "--upstream", url, *flags], check=True)
            with serving(case) as url:
                most = HEALTHY_TOKENS if case == "healthy" else MAX_TOKENS
                status, firing, tokens = _watch(url, ("--config", config, "--baseline", baseline), most, CASES[case])
            (folder / f"{name} {case}.json").write_text(json.dumps(status, indent=1))
            said = ", ".join(f"{rule['rule']} ({rule['slice']})" for rule in firing) or "none"
            print(f"| {name} | {case} | {tokens:,.0f} | {said} |", flush=True)
