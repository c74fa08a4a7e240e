"""Tapes real servers, or adds what their tapes lack: python -m tests.bench.taping MODEL [SERVER ...]

`reference` and `long` are the trusted server, with short and with long questions; tape them first. Each server takes
five to twenty minutes on one core.
"""

import asyncio
import contextlib
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from random import Random

from sentinel.app.probing import enabled_families
from sentinel.app.session import Session
from sentinel.experiments.listed import Step, in_turn
from sentinel.store.baselines import load_baselines
from tests import taped
from tests.processes import ROOT, free_port, real_model, started
from tests.tapes import Player


@contextlib.contextmanager
def serving(model, name):
    server = taped.SERVERS.get(name, taped.REFERENCE)
    flags = "--threads", 1, "--parallel", server.clients, *server.flags
    with real_model(*flags, size=taped.MODELS[model][0], quant=server.quant) as url, contextlib.ExitStack() as stack:
        if name == "cut":
            port = free_port()
            command = [sys.executable, "-m", "tests.bench.cutting_shim", port, url, taped.KEPT_CHARACTERS]
            url = f"http://127.0.0.1:{port}"
            stack.enter_context(started(command, f"{url}/health", cwd=ROOT))
        yield url


async def answer_all(path, chosen, tape, *, live=False):
    """Ask every fingerprint and question of the baseline, and return whether each question was right before and now."""
    async with contextlib.aclosing(Player(chosen, tape, live=live)) as player:
        session = Session(chosen, enabled_families(chosen), player, time.time)
        session.registry.pin(load_baselines(path))
        (model,) = await session.find_models()
        fingerprinter, items = session.client.fingerprinter(model), model.reference.items(Random(0))
        await fingerprinter._identity(None)
        await fingerprinter.check_long(0)
        prompts = (it.prompt for it in model.reference.fingerprints.short)
        await session.work_through(model, in_turn(Step("", partial(fingerprinter.ask, it)) for it in prompts))
        right = {}

        async def ask(item):
            result = await session.client.trials.ask(model, item.family, item.level, item.question(), item.allowance)
            right[item.seed] = result.calls[-1].right
            return result

        await session.work_through(model, in_turn(Step("", partial(ask, it)) for it in items))
        assert not any(result.error for result in session.results)
    return [(item.was_right, right[item.seed]) for item in items]


async def tape_one(model, name, url, path):
    if name in ("reference", "long"):
        kind = "cut" if name == "long" else ""
        tape = taped.tapes(model, kind, reference=True)
        await taped.record(path, taped.config(kind, url), tape, live=True)
    else:
        await taped.record(path, taped.config(name), taped.tapes(model, name, reference=True))
        tape = taped.tapes(model, name, reference=False)
        await answer_all(path, taped.config(name, url, concurrency=taped.SERVERS[name].clients), tape, live=True)
    tape.save()


if __name__ == "__main__":
    chosen_model, *names = sys.argv[1:]
    servers = taped.MODELS[chosen_model][1]
    for each in names or ["reference", *["long"] * ("cut" in servers), *servers]:
        began = time.monotonic()
        with serving(chosen_model, each) as served, tempfile.TemporaryDirectory() as folder:
            asyncio.run(tape_one(chosen_model, each, served, Path(folder) / "baseline.json"))
        print(f"{each} took {time.monotonic() - began:.0f} s", flush=True)
