"""The real servers that are on tape, and Sentinel's own commands run against those tapes."""

import asyncio
import contextlib
import math
import time
from typing import NamedTuple

from sentinel.app.check import Check
from sentinel.app.compare import Compare
from sentinel.store.baselines import load_baselines, save_baseline
from tests.simulation import Simulation, settings
from tests.tapes import Player, Tape

KEPT_CHARACTERS = 4000
LLAMA2 = "--chat-template", "llama2", "--no-jinja"


class Server(NamedTuple):
    title: str
    cause: str | None
    flags: tuple = ()
    quant: str = "Q8_0"
    clients: int = 8
    """How many requests were open while it was taped. A batch is several times quicker on a CPU."""


REFERENCE = Server("Q8_0", None, clients=1)
SERVERS = {
    "template": Server("Wrong chat template", "template", LLAMA2),
    "penalty": Server("`--repeat-penalty 1.3`", "sampler", ("--repeat-penalty", "1.3")),
    "q2": Server("Q2_K", "numerics", quant="Q2_K"),
    "q4": Server("Q4_0", "numerics", quant="Q4_0"),
    "rope": Server("RoPE base 10,000", "numerics", ("--rope-freq-base", "10000")),
    "cut": Server(f"Prompts cut to {KEPT_CHARACTERS:,} characters", "context_cut", clients=1),
    "q5": Server("Q5_K_M", "numerics", quant="Q5_K_M"),
    "q3": Server("Q3_K_M", "numerics", quant="Q3_K_M"),
    "restart": Server("A restart", None, clients=1),
    "kernels": Server("Other kernels (`-ub 4 -fa off`)", None, ("-ub", "4", "-fa", "off")),
    "clients": Server("Four concurrent clients", None, clients=4),
}
MODELS = {"smollm2": ("360M", list(SERVERS)), "granite": ("granite", ["template", "q2", "restart"])}
"""Each with its name for `tests/real_model/serve`, and the servers that it was taped on."""


def tapes(model, server, *, reference):
    """Only the cut has long questions. Its short ones pass whole, so they are those of the restarted server."""
    if reference:
        return Tape(f"{model}-q8", *[f"{model}-long"] * (server == "cut"))
    return Tape(*[f"{model}-restart"] * (server == "cut"), f"{model}-{server}")


def config(server, url="http://127.0.0.1:1", **probes):
    enabled = ["arithmetic", "perturbation", *["context"] * (server == "cut")]
    probes = {"enabled": enabled, "max_context_tokens": 2500} | probes
    return settings(upstream={"url": url}, probes=probes, baseline={"trials": 50})


async def record(path, chosen, tape, **playing):
    async with contextlib.aclosing(Player(chosen, tape, **playing)) as player:
        check = Check(chosen, player, time.time, trials=0)
        await check.run(learn=True)
    return save_baseline(path, check.new_baseline().models[0])


class Run(NamedTuple):
    tokens: float
    """Until it paged; infinite if it didn't."""
    comparison: str
    fired: list
    firing: set


class _OnAir(Player):
    """As slow as a CPU."""

    async def ask(self, request):
        await asyncio.sleep(0.5 + request.counted / 200)
        return await super().ask(request)


async def run(path, chosen, tape):
    """`sentinel run` in virtual time, until it pages or has finished with the bank."""
    async with contextlib.aclosing(_OnAir(chosen, tape)) as player:
        running, at_page = Simulation(chosen, player), []
        running.monitor.pin(load_baselines(path))
        running.monitor.on_transitions.append(lambda _: running.paged() and at_page.append(running.tokens()))
        async with running:
            await running.until(lambda: at_page or running.comparison() not in (None, "running"), 6 * 3600)
            await running.wait(0 if at_page else 300)
        return Run(min(at_page, default=math.inf), running.comparison(), running.fired, running.firing())


async def compare(path, chosen, tape, **playing):
    """The comparison, and the tokens that it had spent when it knew whether the server had changed."""
    async with contextlib.aclosing(Player(chosen, tape, **playing)) as player:
        running, spent = Compare(chosen, player, path, time.time), []

        def note(doing, done, total):
            if doing.startswith("comparing") and not spent:
                spent.append(running.report().tokens)

        running.progress = note
        await running.run()
    return running.report(), spent[0]
