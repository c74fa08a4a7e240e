"""The files that --json, --html and --junit name. However a command ends, none keeps an earlier run's verdict."""

import argparse
import contextlib
import os
import re
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any, Literal, Self, get_args

import typer
from typer.core import TyperCommand

from sentinel.app.verdict import Results, decide
from sentinel.cli.outputs import refuse_baselines, refuse_unwritable, writing
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings
from sentinel.report.junit import render_junit
from sentinel.report.page.render import render_page
from sentinel.report.view import Command, Report, Side
from sentinel.store.state import write_atomic

ReportFormat = Literal["json", "html", "junit"]

_RENDERERS: dict[ReportFormat, Callable[[Report], str]] = {
    "json": Report.to_json,
    "html": render_page,
    "junit": render_junit,
}
_OPENING_BYTES = 4096
_OPENING = re.compile(
    rb'\{\s*"version": ?1,\s*"(launch|mode|verdict)":'
    rb'|<\?xml[^>]*>\s*<testsuites>\s*<testsuite name="sentinel'
    rb"|\s*<!DOCTYPE html>.*<title>[^<]*Sentinel[^<]*</title>",
    re.DOTALL,
)
"""How a report of any version begins."""


class ReportFiles:
    """An earlier report is replaced on entry, since a process that is killed can't do it later.

    Until there is a whole report to write, any other file is left alone: it may be an input that was named by mistake.
    """

    def __init__(
        self,
        command: Command,
        inputs: Iterable[Path | str | None],
        *,
        json: Path | None,
        html: Path | None,
        junit: Path | None,
    ) -> None:
        """`inputs` are those that the command line names."""
        named: dict[ReportFormat, Path | None] = {"json": json, "html": html, "junit": junit}
        self._command: Command = command
        self._paths = {form: path for form, path in named.items() if path}
        self._spared, self._is_claimed = set(map(_real, filter(None, inputs))), False

    def __enter__(self) -> Self:
        self.withdraw()
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if isinstance(error, Exception):
            why = error if isinstance(error, InputError) else "Sentinel crashed, and its log has the traceback"
            self.withdraw(str(why), create=self._is_claimed)
        elif error:
            self.withdraw()

    def claim(self, inputs: Iterable[Path | None], others: Iterable[Path | None] = ()) -> None:
        """Raises InputError unless these files and the `others` can be written with no harm to the `inputs`."""
        read = [path for path in inputs if path]
        refuse_unwritable(outputs := [*others, *self._paths.values()], read)
        refuse_baselines(outputs)
        folders = set(map(_real, read))
        inside = [it for it in self._paths.values() if _real(it).parent in folders]
        refuse_unwritable((it for it in inside if it.is_file() and not _holds_report(it)), inside)
        self._is_claimed = not inside

    def write(self, report: Report) -> None:
        for form, path in self._paths.items():
            with writing(path):
                write_atomic(path, _RENDERERS[form](report).encode(errors="replace"))

    def withdraw(self, failure: str = "", *, create: bool = False) -> None:
        """Replace earlier reports with ones that say why the command failed, or else that it is still running."""
        report = _without_results(self._command, failure)
        for form, path in self._paths.items():
            if _real(path) not in self._spared and (_holds_report(path) or (create and not os.path.lexists(path))):
                text = _RENDERERS[form](report)
                try:
                    write_atomic(path, text.encode(errors="replace"))
                except OSError:
                    # A full disk, or a folder that can't be written, still lets a file be emptied.
                    with contextlib.suppress(OSError):
                        os.truncate(path, 0)


def _without_results(command: Command, failure: str) -> Report:
    """Its fields have the types that they have in a whole report, so that what reads those can read this."""
    launch, nobody = decide(Results(command, failure=failure, is_running=not failure)), Side("", "")
    report = Report(launch=launch, mode=command, time=time.time())
    compared = {"verdict": "undecided", "summary": launch.reasons[0], "limit": 0.0}
    return report.model_copy(
        update=compared | {"reference": nobody, "candidate": nobody} if command == "compare" else {}
    )


def files_read(settings: Settings) -> list[Path | None]:
    return [settings.files.rules, settings.files.tasks, settings.upstream.api_key_file, settings.upstream.ca_file]


def reporting_command(command: Command) -> type[TyperCommand]:
    """A bad flag ends a command before its function is called, and must leave no earlier report either."""

    class Reporting(TyperCommand):
        def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
            words = list(args)
            try:
                return super().parse_args(ctx, args)
            except typer.Exit:
                raise
            except Exception as error:
                named, rest = _split(words)
                ReportFiles(command, rest, **named).withdraw(str(error))
                raise

    return Reporting


def _split(words: list[str]) -> tuple[dict[str, Path | None], list[str]]:
    """The reports' paths, and every other word, which may be an input's."""
    parser = argparse.ArgumentParser(add_help=False, allow_abbrev=False)
    for form in get_args(ReportFormat):
        parser.add_argument(f"--{form}", type=Path, nargs="?")
    named, rest = parser.parse_known_args(words)
    return vars(named), [word.rpartition("=")[2] for word in rest]


def _real(path: Path | str) -> Path:
    """Unlike `resolve`, it gets through a loop of links."""
    return Path(os.path.realpath(path))


def _holds_report(path: Path) -> bool:
    """False for a stream or a link to one, such as /dev/stdout, since replacing its file would cut the stream off."""
    try:
        if not path.is_file() or str(path).startswith(("/dev/std", "/dev/fd/", "/proc/")):
            return False
        with path.open("rb") as file:
            return bool(_OPENING.match(file.read(_OPENING_BYTES)))
    except OSError:
        return False
