"""`sentinel compare`."""

import contextlib
import logging
import re
from pathlib import Path
from typing import Annotated, Any

import typer
import uvloop
from rich.console import Console

from sentinel.app.compare import DEFAULT_MAX_TOKENS, Compare, without_others_secrets
from sentinel.app.compare_requests import DEFAULT_MAX_TOKENS as REQUESTS_MAX_TOKENS
from sentinel.app.compare_requests import CompareRequests
from sentinel.app.probing import open_endpoint
from sentinel.cli import options
from sentinel.cli.outputs import exit_with, showing_progress
from sentinel.cli.report_files import ReportFiles, files_read, reporting_command
from sentinel.cli.runtime import until_stopped
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings
from sentinel.report.terminal import print_report
from sentinel.store.config import load_settings
from sentinel.telemetry.logs import log_to_stderr

COMMAND_CLASS = reporting_command("compare")
_MAX_TOKENS = (
    f"The most to spend in all. By default {DEFAULT_MAX_TOKENS:,} for each server that is asked, or "
    f"{REQUESTS_MAX_TOKENS:,} with --requests."
)
_REQUESTS = "Your own requests, with no answers, as JSON Lines: bodies, a batch, a capture, LiteLLM's or Langfuse's."
_LIMIT = "The fall in accuracy to rule out, as a share of the reference's. Default: that of the rules."
_REFERENCE_KEY = "The API key of a live reference. Default: the candidate's, if both are on one host."
_REFERENCE_MODEL = "The reference's model. Default: the candidate's, or else its only one."


def compare(
    reference: Annotated[str, typer.Argument(help="A baseline file or folder, or the URL of the server to trust.")],
    candidate: Annotated[str, typer.Argument(help="The URL of the server to judge.")],
    reference_model: Annotated[str | None, typer.Option(metavar="NAME", help=_REFERENCE_MODEL)] = None,
    model: options.Model = None,
    probes: options.Probes = None,
    tasks: options.Tasks = None,
    requests: Annotated[Path | None, typer.Option(metavar="FILE", help=_REQUESTS)] = None,
    read_as: options.ReadAs = None,
    rules: options.Rules = None,
    limit: Annotated[str | None, typer.Option(metavar="SHARE", help=_LIMIT)] = None,
    max_tokens: Annotated[int | None, typer.Option(min=1, metavar="N", help=_MAX_TOKENS)] = None,
    seed: options.Seed = None,
    json: options.Json = None,
    html: options.Html = None,
    junit: options.Junit = None,
    config: options.Config = None,
    reference_key_file: Annotated[str | None, typer.Option(metavar="FILE", help=_REFERENCE_KEY)] = None,
) -> None:
    """Say whether a server is worse than a reference. Exits 0 if it is not, 1 if it is, and 3 if that isn't settled."""
    with ReportFiles(
        "compare", (config, rules, tasks, requests, reference, reference_key_file), json=json, html=html, junit=junit
    ) as files:
        share = None if limit is None else options.parse_share("--limit", limit)
        if share is not None and not 0 < share < 1:
            raise InputError("--limit", "it must be above 0% and below 100%; write it as 10% or 0.1")
        log_to_stderr(logging.ERROR)
        flags = options.question_flags(model, probes, seed, rules, tasks, read_as)
        settings = _settings("CANDIDATE", candidate, config, flags)
        source: Path | Settings = Path(reference)
        if "://" in reference or (re.fullmatch(r"[\w.-]+:\d+(/.*)?", reference) and not Path(reference).exists()):
            own = {
                "probes.models": [reference_model] if reference_model else [],
                "upstream.api_key_file": reference_key_file,
            }
            source = _settings("REFERENCE", reference, config, flags | own)
            source = without_others_secrets(source, settings.upstream, has_own_key=bool(reference_key_file))
        theirs = files_read(source) if isinstance(source, Settings) else [source]
        files.claim([config, requests, *files_read(settings), *theirs])
        if requests and (tasks or probes):
            raise InputError("--requests", "it can't go with --tasks or --probes; run compare once for each")

        terms = {"reference_model": reference_model, "limit": share, "max_tokens": max_tokens}
        done = uvloop.run(_run(settings, source, requests, **terms))
        report = done.report()
        print_report(report, Console(highlight=False))
        files.write(report)
    exit_with(report)


def _settings(argument: str, url: str, config: Path | None, flags: dict[str, Any]) -> Settings:
    try:
        return load_settings(config, flags | {"upstream.url": url})
    except InputError as error:
        if error.source == "--upstream":
            raise InputError(argument, error.cause.removeprefix("upstream.url: ")) from None
        raise


async def _run(
    settings: Settings, source: Path | Settings, requests: Path | None, **terms: Any
) -> Compare | CompareRequests:
    if requests and isinstance(source, Path):
        raise InputError("--requests", "the reference must be a server's URL, since a baseline has no replies to them")
    running: Compare | CompareRequests
    async with contextlib.AsyncExitStack() as stack:
        endpoint = await stack.enter_async_context(contextlib.aclosing(open_endpoint(settings)))
        if isinstance(source, Settings):
            reference = source, await stack.enter_async_context(contextlib.aclosing(open_endpoint(source)))
        if requests:
            running = CompareRequests(settings, endpoint, reference, steady, requests, **terms)
        else:
            running = Compare(settings, endpoint, source if isinstance(source, Path) else reference, steady, **terms)
        running.progress = stack.enter_context(showing_progress())
        await until_stopped(running.run())
    return running
