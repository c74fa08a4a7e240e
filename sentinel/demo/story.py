"""The demo: a healthy simulated model, then a broken one, and the alert that tells them apart."""

import asyncio
import time
from collections.abc import Callable, Sequence

from rich.console import Console

from sentinel.app.run import Run
from sentinel.core.settings import Baselining, Probes, Sampling, Server, Settings, Upstream
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import FAULTS
from sentinel.demo.traffic import send_traffic
from sentinel.relay.sidecar import Sidecar
from sentinel.report.terminal import print_finding, rules_table
from sentinel.report.view import RuleResult

_FAULT, _RULE = "composition", "CompositionRatioHigh"
_SHOWN = ("composition_ratio", "perturbation_drop", "calibration_gap", "context_recall")
_LONGEST_CALM = 8.0

# A real sidecar spreads these trials over hours. The rules are the default ones.
_PROBES = Probes(interval=0.005, tokens_per_hour=10**10)


async def tell(server: Server, duration: float, console: Console) -> None:
    """Keeps serving until the duration is over."""
    ends = time.monotonic() + duration
    mind = Mind()
    async with SimulatedServer(mind) as model:
        settings = Settings(
            upstream=Upstream(url=model.url),
            server=server,
            sampling=Sampling(rate=0.25),
            probes=_PROBES,
            baseline=Baselining(trials=60),
        )
        run = Run()
        async with Sidecar(settings, run.serve) as sidecar:
            traffic = asyncio.create_task(send_traffic(f"http://{sidecar.listen}", model.model))
            try:
                if await _act(sidecar, run, mind, ends, console):
                    console.print(f"Still serving http://{sidecar.admin}/ until the time is up. Ctrl-C stops it.")
                    await asyncio.sleep(ends - time.monotonic())
            finally:
                traffic.cancel()
                await asyncio.gather(traffic, return_exceptions=True)


async def _act(sidecar: Sidecar, run: Run, mind: Mind, ends: float, console: Console) -> bool:
    """Return whether the alert fired in time."""
    console.print("[bold]1. A simulated model, with Sentinel in front of it and some traffic[/]")
    console.print(f"   Status page  http://{sidecar.admin}/\n   Metrics      http://{sidecar.admin}/metrics")
    console.print(f"   Proxy        http://{sidecar.listen}/v1\n")

    def is_measured(results: Sequence[RuleResult]) -> bool:
        shown = [result for result in results if result.signal in _SHOWN]
        positions = sum(result.signal == "context_recall" for result in shown)
        return positions == 3 and all(result.reading.trials for result in shown)

    calm = min(_LONGEST_CALM, (ends - time.monotonic()) / 3)
    results = await _watch(run, is_measured, time.monotonic() + calm)
    firing = [result.rule for result in results if result.state == "firing"]
    console.print(f"[bold]2. {'Firing: ' + ', '.join(firing) if firing else 'All is well: no alert is firing'}[/]")
    console.print(rules_table(result for result in results if result.signal in _SHOWN))

    console.print(f"[bold]3. Breaking the simulated model: it now {FAULTS[_FAULT]}[/]\n")
    mind.faults.add(_FAULT)
    broken = time.monotonic()

    def alerts(results: Sequence[RuleResult]) -> list[RuleResult]:
        return [result for result in results if result.rule == _RULE and result.state == "firing"]

    fired = alerts(await _watch(run, alerts, ends))
    if not fired:
        console.print("The time ran out before the alert had enough evidence. Try a longer --duration.")
        return False
    console.print(f"[bold]4. An alert is firing, {time.monotonic() - broken:.1f} s later[/]")
    print_finding(fired[0], console)
    return True


async def _watch(run: Run, done: Callable[[Sequence[RuleResult]], object], deadline: float) -> Sequence[RuleResult]:
    while not done(results := run.report().rules) and time.monotonic() < deadline:  # noqa: ASYNC110
        await asyncio.sleep(0.25)
    return results
