"""The demo: a simulated server changes, Sentinel says why, proves it worse, and sees it recover."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence

from rich.console import Console

from sentinel.alerting.views import Alert
from sentinel.app.check import Check
from sentinel.app.limits import FindLimits, axes_named
from sentinel.app.probing import open_endpoint
from sentinel.app.run import Run
from sentinel.baseline.file import BaselineFile
from sentinel.core.cancel import stop_task
from sentinel.core.settings import Baselining, Probes, Sampling, Server, Settings, Upstream
from sentinel.demo.mind import Mind
from sentinel.demo.server import SimulatedServer
from sentinel.demo.simulated import FAULTS
from sentinel.demo.traffic import send_traffic
from sentinel.probes.lookup import is_path
from sentinel.relay.sidecar import Sidecar
from sentinel.report.terminal import print_finding, rules_table

_RECORDED = ("arithmetic", "spatial")
_HEALTHY, _DEGRADED = dict.fromkeys(_RECORDED, 0.92), dict.fromkeys(_RECORDED, 0.55)
_SHOWN = ("accuracy_drop", "composition_ratio", "calibration_gap")
_NEW_WEIGHTS, _WEAKNESS = "fingerprint", "composition"

# A real sidecar spreads these trials over hours. The rules are the default ones.
_PROBES = Probes(interval=0.005, tokens_per_hour=10**10)


async def tell(server: Server, duration: float, console: Console) -> None:
    """Keeps serving until the duration is over."""
    ends = time.monotonic() + duration
    mind = Mind(accuracy_by_family=_HEALTHY)
    async with contextlib.AsyncExitStack() as stack:
        model = await stack.enter_async_context(SimulatedServer(mind))
        upstream, run = Upstream(url=model.url), Run()
        baseline = await _record(upstream)
        settings = Settings(
            upstream=upstream,
            server=server,
            sampling=Sampling(rate=0.25),
            probes=_PROBES,
            baseline=Baselining(learn=False),
        )
        sidecar = await stack.enter_async_context(Sidecar(settings, run.serve))
        run.monitor.pin(baseline)
        traffic = asyncio.create_task(send_traffic(f"http://{sidecar.listen}", model.model))
        try:
            async with asyncio.timeout(ends - time.monotonic()):
                await _act(sidecar, run, mind, console)
        except TimeoutError:
            console.print("The time ran out before the story's end. Try a longer --duration.")
        else:
            console.print(f"Still serving http://{sidecar.admin}/ until the time is up. Ctrl-C stops it.")
            await asyncio.sleep(ends - time.monotonic())
        finally:
            await stop_task(traffic)


async def _record(upstream: Upstream) -> BaselineFile | None:
    probes = Probes(enabled=(*_RECORDED, "path_stream"))
    settings = Settings(upstream=upstream, probes=probes, baseline=Baselining(trials=60))
    async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
        check = Check(settings, endpoint, time.time, trials=0)
        await check.run(learn=True)
        # A sidecar finds missing limits when it is idle, which on a slow machine the demo never is.
        search = FindLimits(Settings(upstream=upstream), endpoint, time.time, axes_named(None))
        await search.run()
    if recorded := check.new_baseline():
        models = tuple(it.model_copy(update={"limits": search.limits | it.limits}) for it in recorded.models)
        return recorded.model_copy(update={"models": models})
    return None


async def _act(sidecar: Sidecar, run: Run, mind: Mind, console: Console) -> None:
    console.print("[bold]1. A simulated model and its baseline, with Sentinel in front and some traffic[/]")
    console.print(f"   Status page  http://{sidecar.admin}/\n   Metrics      http://{sidecar.admin}/metrics")
    console.print(f"   Proxy        http://{sidecar.listen}/v1\n")

    results = await _watch(run, lambda found: all(it.reading.trials >= 20 for it in _shown(found)))
    firing = [result.rule for result in results if result.state == "firing"]
    console.print(f"[bold]2. {'Firing: ' + ', '.join(firing) if firing else 'All is well: no alert is firing'}[/]")
    console.print(rules_table(_shown(results)))

    console.print("[bold]3. Breaking it with a bad rollout: the server gets other weights[/]\n")
    mind.faults, mind.accuracy_by_family = {_NEW_WEIGHTS}, _DEGRADED
    await _show(run, "ServerChanged", "4. An alert is firing: the server has changed, and this is why", console)
    await _show(run, "AccuracyDrop", "5. Worse: the baseline's own questions prove it, and this alert pages", console)

    mind.faults, mind.accuracy_by_family, began = set(), _HEALTHY, time.monotonic()
    await _watch(run, lambda found: not (_firing(found, "AccuracyDrop") or _firing(found, "ServerChanged")))
    console.print(f"[bold]6. Rolled back and recovered: both alerts resolved in {time.monotonic() - began:.1f} s[/]\n")

    mind.faults = {_WEAKNESS}
    title = f"7. A weakness only warns: the model now {FAULTS[_WEAKNESS]}"
    await _show(run, "CompositionRatioHigh", title, console)


async def _show(run: Run, rule: str, title: str, console: Console) -> None:
    began = time.monotonic()
    fired = _firing(await _watch(run, lambda found: _firing(found, rule)), rule)
    console.print(f"[bold]{title} ({time.monotonic() - began:.1f} s)[/]")
    print_finding(fired[0], console)


def _shown(results: Sequence[Alert]) -> list[Alert]:
    """Shapes are asked at a slower pace of their own."""
    return [result for result in results if result.signal in _SHOWN and not is_path(result.slice)]


def _firing(results: Sequence[Alert], rule: str) -> list[Alert]:
    return [result for result in results if result.rule == rule and result.state == "firing"]


async def _watch(run: Run, done: Callable[[Sequence[Alert]], object]) -> Sequence[Alert]:
    while not done(results := run.report().rules):  # noqa: ASYNC110
        await asyncio.sleep(0.25)
    return results
