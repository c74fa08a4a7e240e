"""The operator's own questions."""

import re
import unicodedata
from dataclasses import replace
from pathlib import Path

from sentinel.core.errors import InputError, unknown_name
from sentinel.core.observation import ALL, OTHER
from sentinel.core.task import AnswerKind, Expected, Task
from sentinel.probes.grading.infer import infer_expected
from sentinel.store.numerals import plain_numeral
from sentinel.store.task_rows import Row, read_rows

MAX_TASKS = 20_000
MAX_GROUPS = 50
"""Each group is a series in Prometheus."""
MAX_LABEL = 80

_KINDS: dict[str, AnswerKind] = {kind: kind for kind in ("number", "yes_no", "choice", "text", "json")}
_SPREADSHEET_ERROR = re.compile(r"#(N/A|REF!|VALUE!|DIV/0!|NAME\?|NUM!|NULL!|##+)")


def load_tasks(path: Path) -> tuple[Task, ...]:
    source = str(path)
    tasks: list[Task] = []
    id_lines: dict[str, int] = {}
    groups: dict[str, str] = {}
    for row in read_rows(path):
        if len(tasks) == MAX_TASKS:
            raise InputError(source, f"the file has more than the limit of {MAX_TASKS} tasks", row.line)
        task = _task(row, f"task-{len(tasks) + 1}", source)
        if task.id in id_lines:
            raise InputError(
                source, f"the id {task.id!r} is already used on line {id_lines[task.id]}", row.line_of("id")
            )
        # "Billing" and "billing" would otherwise be two series, each with half of the evidence.
        group = groups.setdefault(unicodedata.normalize("NFKC", task.group).casefold(), task.group)
        if len(groups) > MAX_GROUPS:
            cause = f"the file has more than the limit of {MAX_GROUPS} groups; name single tasks with 'id'"
            raise InputError(source, cause, row.line_of("group"))
        id_lines[task.id] = row.line_of("id")
        tasks.append(replace(task, group=unicodedata.normalize("NFC", group)))
    if not tasks:
        raise InputError(source, "the file has no tasks")
    return tuple(tasks)


def _task(row: Row, default_id: str, source: str) -> Task:
    cells = {name: text.strip() for name, text in row.cells.items()}
    for name in ("prompt", "expected"):
        if not cells.get(name):
            raise InputError(source, f"the task has no {name!r}", row.line_of(name))
    for name in ("id", "group"):
        cells[name] = " ".join(cells.get(name, "").split())
        if len(cells[name]) > MAX_LABEL or not cells[name].isprintable():
            raise InputError(source, f"{name} must be at most {MAX_LABEL} printable characters", row.line_of(name))
    if cells["group"] == OTHER:
        cause = f"the group {OTHER!r} is reserved and never judged; choose another name, such as 'misc'"
        raise InputError(source, cause, row.line_of("group"))
    expected = _expected(row, cells, source)
    return Task(cells["id"] or default_id, cells["prompt"], expected, cells.get("system", ""), cells["group"] or ALL)


def _expected(row: Row, cells: dict[str, str], source: str) -> Expected:
    written = cells.get("kind", "")
    kind = _KINDS.get(re.sub("[-/ ]", "_", written.lower()))
    if written and kind is None:
        raise InputError(source, unknown_name("kind", written, _KINDS), row.line_of("kind"))
    text = cells["expected"]
    try:
        if row.delimiter and kind is None and _SPREADSHEET_ERROR.fullmatch(text):
            raise ValueError(f"{text[:20]!r} is a spreadsheet's error, not an answer")
        if kind in (None, "number"):
            text = plain_numeral(text, row.delimiter, is_number=kind == "number")
        return infer_expected(text, kind, cells["prompt"])
    except ValueError as error:
        raise InputError(source, f"expected: {error}", row.line_of("expected")) from None
