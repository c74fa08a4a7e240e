"""What `check` and `compare` write: which files they may write, their progress, and their exit status."""

import contextlib
import math
import os
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NoReturn

import typer
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from sentinel.app.session import OnProgress
from sentinel.core.errors import InputError
from sentinel.report.view import Report
from sentinel.report.wording import printable
from sentinel.store.baselines import holds_baseline

_LINE_EVERY = 10.0


def exit_with(report: Report) -> NoReturn:
    """A command that failed says why on standard error too."""
    assert report.launch is not None
    if "failed" in report.launch.codes:
        typer.echo(f"sentinel: {printable(report.launch.reasons[0])}", err=True)
    raise typer.Exit(report.launch.exit_status)


def refuse_unwritable(outputs: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """Raises InputError for an output that can't be written, or is also an input. Call it before spending tokens."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, outputs):
        # A loop of links, or a name that is too long, would make the tests below raise.
        with writing(path), contextlib.suppress(FileNotFoundError, NotADirectoryError):
            path.stat()
        if path.resolve() in taken:
            raise InputError(str(path), "this file is already an input or another output; choose another name")
        if path.is_dir() or not path.resolve().parent.is_dir():
            raise InputError(str(path), "this is a folder" if path.is_dir() else "its folder doesn't exist")
        if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
            raise InputError(str(path), "can't write here: permission denied")
        taken.add(path.resolve())


def refuse_baselines(outputs: Iterable[Path | None]) -> None:
    """A baseline that was named as an output by mistake would be lost."""
    for path in filter(None, outputs):
        if holds_baseline(path):
            raise InputError(str(path), "this file holds a baseline, which would be lost; choose another name")


@contextlib.contextmanager
def writing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(str(path), f"can't write here: {error.strerror or error}") from None


@contextlib.contextmanager
def showing_progress() -> Iterator[OnProgress]:
    """Bars on a terminal. In a log, a line for each new stage of a recording, and one every few seconds."""
    console = Console(stderr=True)
    if not console.is_terminal:
        yield _Lines(console)
        return
    columns = TextColumn("{task.description:<36}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn()
    with Bars(*columns, console=console, transient=True) as progress:
        bars: dict[int | None, TaskID] = {}

        def show(doing: str, done: int, total: int | None) -> None:
            if total not in bars:
                bars[total] = progress.add_task(doing, total=total)
            progress.update(bars[total], description=printable(doing), completed=done)

        yield show


class _Lines:
    def __init__(self, console: Console) -> None:
        self._console, self._began, self._shown = console, time.monotonic(), -math.inf
        self._doing = ""

    def __call__(self, doing: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        if (done == 0 and doing != self._doing) or now >= self._shown + _LINE_EVERY:
            self._doing = doing
            self._shown, count = now, f": {done:,}{f' of {total:,}' if total else ''} done" if done else ""
            self._console.out(printable(f"[{now - self._began:.0f} s] {doing}{count}"), highlight=False)
