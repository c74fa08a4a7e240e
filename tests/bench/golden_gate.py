"""A golden set of tool calls and JSON objects gates real granite: `python -m tests.bench.golden_gate FOLDER`.

It records Granite 4.0 350M (Q8_0, llama.cpp) on 100 generated tasks, and runs `compare` once against each candidate.
Half of the tasks expect a tool call, and half part of a JSON object under a schema. The restarted server should be no
worse, and the one without a tool parser and the one at Q2_K worse.
"""

import json
import os
import subprocess
import sys
from itertools import product
from pathlib import Path

from tests.processes import SENTINEL, real_model

THREADS = os.environ.get("THREADS", os.cpu_count())
CITIES = ("Oslo", "Lima", "Cairo", "Tokyo", "Rome", "Madrid", "Lisbon", "Berlin", "Nairobi", "Ottawa")
PEOPLE = ("Ana", "Boris", "Chen", "Dara", "Emil")
CANDIDATES = {
    "The same, restarted": ("Q8_0", []),
    "No tool parser": ("Q8_0", ["--skip-chat-parsing"]),
    "Q2_K": ("Q2_K", []),
}


def _object(**types):
    return {"type": "object", "properties": {it: {"type": types[it]} for it in types}, "required": list(types)}


TOOLS = [
    {"name": "get_weather", "description": "Today's weather in a city.", "parameters": _object(city="string")},
    {"name": "cancel_order", "description": "Cancel an order.", "parameters": _object(number="integer")},
]
BOOKING = _object(name="string", city="string", nights="integer")


def rows():
    """The calls as a fine-tuning file has them, and the objects as questions."""
    for at, (city, person) in enumerate(product(CITIES, PEOPLE)):
        asked, name, arguments = (
            (f"{person} here. What is the weather in {city}?", "get_weather", {"city": city})
            if at % 2
            else (f"Please cancel order {4100 + 37 * at}.", "cancel_order", {"number": 4100 + 37 * at})
        )
        call = {"type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
        turns = [{"role": "user", "content": asked}, {"role": "assistant", "tool_calls": [call]}]
        yield {"messages": turns, "tools": TOOLS, "category": "calls"}
        yield {
            "context": f"{person} wants a room in {city} for {2 + at % 7} nights.",
            "question": "Give the booking as JSON, with name, city and nights.",
            "response_format": BOOKING,
            "json_part": {"city": city, "nights": 2 + at % 7},
            "category": "objects",
        }


def main(folder):
    folder.mkdir(parents=True, exist_ok=True)
    golden, baseline = folder / "golden.jsonl", folder / "baseline.json"
    golden.write_text("".join(json.dumps(row) + "\n" for row in rows()))
    flags = "--probes", "tasks", "--tasks", golden, "--seed", "1"
    if not baseline.exists():
        with real_model("--threads", THREADS, size="granite") as url:
            saving = "--save-baseline", baseline, "--json", folder / "check.json"
            subprocess.run([*SENTINEL, "check", "--upstream", url, *flags, *saving], check=True)
    for name, (quant, server_flags) in CANDIDATES.items():
        with real_model(*server_flags, "--threads", THREADS, size="granite", quant=quant) as url:
            print(f"\n== {name}", flush=True)
            done = subprocess.run([*SENTINEL, "compare", baseline, url, *flags, "--json", folder / f"{name}.json"])
        print(f"== Exit status {done.returncode}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
