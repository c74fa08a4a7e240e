"""`sentinel check`."""

import contextlib
import logging
import sys
from collections.abc import Iterator, Set
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer
import uvloop
from rich.console import Console

from sentinel.alerting.views import SEVERITIES
from sentinel.app.check import DEFAULT_TRIALS, Check
from sentinel.app.probing import open_endpoint
from sentinel.app.verdict import LaunchPolicy
from sentinel.baseline.file import ModelBaseline
from sentinel.baseline.merge import kept_levels
from sentinel.cli import options
from sentinel.cli.outputs import exit_with, refuse_unwritable, showing_progress, writing
from sentinel.cli.report_files import ReportFiles, files_read, reporting_command
from sentinel.cli.runtime import until_stopped
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.settings import LOOPBACK_MAX_TOKENS, REMOTE_MAX_TOKENS, Settings
from sentinel.report.phrases import listed
from sentinel.report.terminal import print_report
from sentinel.report.wording import printable
from sentinel.store import baselines
from sentinel.store.config import load_settings
from sentinel.store.draft import DraftFile
from sentinel.store.observations import ObservationLog
from sentinel.telemetry.logs import log_to_stderr

COMMAND_CLASS = reporting_command("check")
_MAX_TOKENS = f"The most to spend. Default: {LOOPBACK_MAX_TOKENS} on loopback, else {REMOTE_MAX_TOKENS}."
MaxTokens = Annotated[int | None, typer.Option(min=1, metavar="N", help=_MAX_TOKENS)]
_SAVE = "Unless the check finds a fault, record a baseline and merge it into this file or folder."


class FailOn(StrEnum):
    INFO = "info"
    WARNING = "warning"
    CRITICAL = "critical"


def _file_or_folder(written: str) -> Path:
    if written.endswith("/") and not Path(written).is_dir():
        raise InputError(written, "no such folder")
    return Path(written)


def check(
    upstream: options.Upstream = None,
    model: options.Model = None,
    probes: options.Probes = None,
    trials: Annotated[
        int | None,
        typer.Option(
            min=0, max=100_000, help=f"Trials for each family; 0 to only save a baseline. Default: {DEFAULT_TRIALS}."
        ),
    ] = None,
    max_tokens: MaxTokens = None,
    seed: options.Seed = None,
    rules: options.Rules = None,
    tasks: options.Tasks = None,
    read_as: options.ReadAs = None,
    baseline: options.Baseline = None,
    save_baseline: Annotated[Path | None, typer.Option(metavar="PATH", parser=_file_or_folder, help=_SAVE)] = None,
    json: options.Json = None,
    html: options.Html = None,
    junit: options.Junit = None,
    config: options.Config = None,
    observations: options.Observations = None,
    fail_on: Annotated[FailOn, typer.Option(help="The lowest severity that makes the exit status 1.")] = FailOn.WARNING,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 3 if a rule is inconclusive.")] = False,
    full: Annotated[bool, typer.Option("--full", help="Print every reading, not only each rule's worst.")] = False,
) -> None:
    """Probe an endpoint once, and judge it by the rules. Exits 0 to launch, 1 not to, and 3 if that isn't known."""
    flags = {
        "upstream.url": upstream,
        **options.question_flags(model, probes, seed, rules, tasks, read_as),
        "files.baseline": baseline,
        "files.observations": observations,
    }
    policy = LaunchPolicy(SEVERITIES[SEVERITIES.index(fail_on.value) :], strict)
    with ReportFiles(
        "check", (config, rules, tasks, baseline, save_baseline), json=json, html=html, junit=junit
    ) as files:
        if trials == 0 and save_baseline is None:
            raise InputError("--trials", "0 measures nothing, unless --save-baseline is given")
        log_to_stderr(logging.ERROR)
        settings = load_settings(config, flags)
        inputs = [config, *files_read(settings)]
        files.claim([*inputs, settings.files.baseline, save_baseline], others=[settings.files.observations])
        draft = None
        if save_baseline:
            draft = DraftFile(save_baseline)
            refuse_unwritable([draft.path if save_baseline.is_dir() else save_baseline], inputs)
            baselines.saved_models(save_baseline)
        done = uvloop.run(_run(settings, trials, max_tokens, draft, policy))
        saved, save_error = list[Path](), ""
        if save_baseline and draft:
            try:
                saved = _save_baseline(done, save_baseline, draft)
            except InputError as error:
                save_error = str(error)
        report = done.report(save_error)
        notices = *report.notices, *(f"Saved the baseline to {path}." for path in saved)
        print_report(report.model_copy(update={"notices": notices}), Console(highlight=False), in_full=full)
        files.write(report)
        if settings.files.observations:
            _log_observations(done, settings.files.observations, settings.files.observations_max_mib)
    if save_error and report.launch and "failed" not in report.launch.codes:
        typer.echo(f"sentinel: {save_error}", err=True)
    exit_with(report)


async def _run(
    settings: Settings,
    trials: int | None,
    max_tokens: int | None,
    draft: DraftFile | None,
    policy: LaunchPolicy,
) -> Check:
    async with contextlib.aclosing(open_endpoint(settings)) as endpoint:
        running = Check(settings, endpoint, steady, trials, max_tokens, policy)
        cap = running.session.budget.max_tokens
        running.session.estimate.on_estimate = partial(_print_estimate, cap, is_recording=draft is not None)
        with showing_progress() as running.session.progress:
            if draft:
                recording = running.run(
                    learn=True,
                    draft=draft.draft,
                    on_answer=draft.save_if_due,
                    into=draft.baseline,
                    has_passed=running.may_save_baseline,
                )
                await until_stopped(recording)
                draft.save()
            else:
                await until_stopped(running.run())
    return running


def _print_estimate(cap: int, tokens: int, is_measured: bool, *, is_recording: bool) -> None:
    basis = "by the model's first answers" if is_measured else "if the model answers briefly"
    then = ", so the recording will be thinned" if is_recording else ", so the check may stop before its end"
    line = f"Estimate: about {tokens:,} tokens, {basis}. --max-tokens is {cap:,}{then if tokens > cap else ''}."
    print(line, file=sys.stderr)


def _log_observations(done: Check, path: Path, max_mib: int | None) -> None:
    log = ObservationLog(path, max_mib)
    with writing(path):
        for count, observation in enumerate(done.observations, 1):
            log.append(observation)
            if count % 10_000 == 0:
                log.flush()
        log.flush()


def _save_baseline(done: Check, path: Path, draft: DraftFile) -> list[Path]:
    launch = (report := done.report()).launch
    if done.is_refused:
        why = "no baseline was saved, since the check failed. To record this server all the same, pass --trials 0"
        # The verdict is the news, unless its status of 0 would hide that nothing was saved.
        if not (launch and launch.exit_status):
            raise InputError(str(path), why)
        typer.echo(f"sentinel: {path}: {why}", err=True)
        return []
    if done.unfinished:
        resumable = ". Run the same command again to go on from here" if draft.draft.models else ""
        raise InputError(str(path), f"no baseline was saved: {done.unfinished.rstrip('.')}{resumable}")
    for warning in done.warnings:
        typer.echo(f"sentinel: {printable(warning)}", err=True)
    new, saved, before, written = done.new_baseline(), [], baselines.saved_models(path), set[Path]()
    for baseline in new.models if new else ():
        with writing(path):
            saved.append(baselines.save_baseline(path, baseline, written))
        if old := before.get(baseline.model):
            asked = done.session.baselines.families.keys()
            for line in _merge_notices(old, baseline, asked, baselines.previous(saved[-1])):
                typer.echo(f"sentinel: {printable(line)}", err=True)
    for model in report.models:
        draft.finish(model)
    if new is None:
        raise InputError(str(path), "no baseline was saved: no level was mostly right")
    return saved


def _merge_notices(old: ModelBaseline, new: ModelBaseline, asked: Set[str], previous: Path) -> Iterator[str]:
    kept = [level.probe for level in kept_levels(old, new)]
    if unasked := [name for name in kept if name not in asked]:
        yield f"The baseline for {new.model!r} keeps its earlier {listed(unasked)}."
    if failed := [name for name in kept if name in asked]:
        yield (
            f"This server got no level of {listed(failed)}, so the earlier ones stay, and can page. "
            "To accept that loss, save to a new file."
        )
    if lost := sorted({it.probe for it in old.levels} - {*kept, *(it.probe for it in new.levels)}):
        yield f"Unlike the one that it replaces, which had other settings, this baseline has no {listed(lost)}."
    yield f"The file that it replaces is kept as {previous}."
