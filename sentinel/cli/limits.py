"""`sentinel limits`."""

import contextlib
import logging
from collections.abc import Sequence
from typing import Annotated

import typer
import uvloop
from rich.console import Console

from sentinel.app.limits import FindLimits, axes_named
from sentinel.app.probing import open_endpoint
from sentinel.cli import options
from sentinel.cli.check import MaxTokens
from sentinel.cli.outputs import showing_progress
from sentinel.cli.report_files import ReportFiles, files_read, reporting_command
from sentinel.cli.runtime import until_stopped
from sentinel.core.clock import steady
from sentinel.core.settings import Settings
from sentinel.probes.axes import AXES, Axis
from sentinel.report.terminal import print_report
from sentinel.report.wording import printable
from sentinel.store.config import load_settings
from sentinel.telemetry.logs import log_to_stderr

COMMAND_CLASS = reporting_command("limits")


def limits(
    upstream: options.Upstream = None,
    model: options.Model = None,
    axes: Annotated[str | None, typer.Option(metavar="a,b", help=f"Some of {', '.join(AXES)}. Default: all.")] = None,
    max_tokens: MaxTokens = None,
    seed: options.Seed = None,
    json: options.Json = None,
    html: options.Html = None,
    config: options.Config = None,
) -> None:
    """Find the largest sizes at which a model is 80% right. Exits 3 if some limit is not known."""
    with ReportFiles("limits", (config,), json=json, html=html, junit=None) as files:
        chosen = axes_named(None if axes is None else axes.split(","))
        log_to_stderr(logging.ERROR)
        flags = {"upstream.url": upstream, "probes.models": None if model is None else [model], "probes.seed": seed}
        settings = load_settings(config, flags)
        files.claim([config, settings.files.baseline, *files_read(settings)])
        done = uvloop.run(_run(settings, chosen, max_tokens))
        report = done.report()
        print_report(report, Console(highlight=False))
        files.write(report)
    if done.failure:
        typer.echo(printable(f"sentinel: {settings.upstream.url}: the search didn't finish: {done.failure}"), err=True)
    raise typer.Exit(2 if done.failure else 0 if done.is_complete else 3)


async def _run(settings: Settings, axes: Sequence[Axis], max_tokens: int | None) -> FindLimits:
    async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
        running = FindLimits(settings, endpoint, steady, axes, max_tokens)
        with showing_progress() as running.session.progress:
            await until_stopped(running.run())
    return running
