"""`sentinel tasks check`."""

import json
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from sentinel.baseline.bank import build
from sentinel.cli import options
from sentinel.core.chat import Prompt
from sentinel.core.task import Task
from sentinel.probes.catalogue import FAMILIES
from sentinel.report.wording import plural, printable
from sentinel.tasks.file import TaskFile, load_tasks
from sentinel.wire.codec import build_request
from sentinel.wire.dialects import chat

tasks_app = typer.Typer(help="Work on a file of your own questions.", no_args_is_help=True)

_LONGEST = 200


@tasks_app.command()
def check(
    path: Annotated[Path, typer.Argument(help="A tasks file.")],
    read_as: options.ReadAs = None,
    show: Annotated[int, typer.Option(min=0, metavar="N", help="How many tasks to show.")] = 5,
    as_json: Annotated[bool, typer.Option("--json", help="Print every task as a line of JSON, and no more.")] = False,
    strict: Annotated[bool, typer.Option("--strict", help="Exit with 2 if a row or a field is left out.")] = False,
) -> None:
    """Show how a tasks file is understood, and which rows can't be graded. It calls no model."""
    file = load_tasks(path, options.parse_read_as(read_as))
    for line in (json.dumps(_document(task)) for task in file.tasks) if as_json else _lines(file, show):
        typer.echo(printable(line))
    notices = file.notices(most=None)
    for notice in notices:
        typer.echo(printable(notice), err=as_json)
    raise typer.Exit(2 if not file.tasks or (strict and notices) else 0)


def _prompt(task: Task) -> Prompt:
    family = next(it for it in FAMILIES.values() if it.needs_tasks)
    return build(family, family.levels[0], 0, None, [task]).prompt


def _kind(task: Task) -> str:
    tests = dict.fromkeys("any_of" if len(it.values) > 1 and it.test == "equals" else it.test for it in task.demands)
    return " and ".join(tests) or task.expected.kind


def _document(task: Task) -> dict[str, Any]:
    graded = {"kind": _kind(task), "expected": task.expected.value}
    request = build_request(chat.DIALECT, _prompt(task))
    return {"id": task.id, "group": task.group, "models": task.models, **graded, "request": request}


def _lines(file: TaskFile, show: int) -> Iterator[str]:
    yield f"{file.source}: {plural(len(file.tasks), 'task')}, {len(file.left_out):,} left out"
    if file.tasks:
        yield "Fields:  " + "; ".join(f"{name} as {it}" if name != it else it for name, it in file.read_as.items())
        for title, values in (("Kinds:   ", map(_kind, file.tasks)), ("Groups:  ", (it.group for it in file.tasks))):
            yield title + ", ".join(f"{value} ({count:,})" for value, count in Counter(values).items())
    for line, task in zip(file.lines, file.tasks[:show], strict=False):
        yield f"\nLine {line}: {task.id}, in {task.group}" + f", for {', '.join(task.models)}" * bool(task.models)
        prompt = _prompt(task)
        for message in prompt.messages:
            calls = "".join(f"{call.name}({call.arguments})" for call in message.tool_calls)
            yield _field(f"{message.role} {message.name}".strip(), message.text + calls)
        for name, value in (prompt.as_written or {}).items():
            yield _field(name, ", ".join(it.name for it in prompt.tools) if name == "tools" else json.dumps(value))
        yield _field("expects", task.expected.value + f"  ({task.expected.kind})" * (not task.demands))
    if file.tasks and show:
        yield f"\n{len(file.tasks) - show:,} more; see --show and --json.\n" if len(file.tasks) > show else ""


def _field(name: str, text: str) -> str:
    short = text if len(text) <= _LONGEST else f"{text[: _LONGEST // 2]} … {text[-_LONGEST // 2 :]}"
    return f"  {name + ':':<10} " + short.replace("\n", "\n" + " " * 13)
