"""Loads a tasks file: the operator's own questions, with their answers."""

import unicodedata
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from sentinel.core.errors import InputError
from sentinel.core.observation import ALL, OTHER
from sentinel.core.task import Task
from sentinel.tasks.answers import READINGS, Expectation, read_answer, readings
from sentinel.tasks.fields import Fields, Rank
from sentinel.tasks.record import TaskRow
from sentinel.tasks.request import TaskRequest, read_request, texts
from sentinel.tasks.rows import LeftOutError, Row, read_rows
from sentinel.tasks.shared import Shared

MAX_TASKS = 20_000
"""Tasks in a file. More are refused."""
MAX_GROUPS = 50
"""Groups of tasks, each a series in Prometheus. More under `group` are refused; a `category`, `subject` or `topic` that
would make more is not used."""
MAX_LABEL = 80
"""Characters in a task's `id` or `group`. A longer one is refused, but a `category`, `subject` or `topic` is cut."""

_MAX_NAMED = 8


@dataclass(slots=True)
class TaskFile:
    """The tasks, and how the file was understood."""

    source: str
    tasks: list[Task] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    """The line on which each task starts."""
    read_as: dict[str, str] = field(default_factory=dict)
    """The field that each of the file's names was read as."""
    unread: dict[str, str] = field(default_factory=dict)
    """The names that are neither sent nor graded, each with a reason or an empty string."""
    left_out: list[tuple[int, str]] = field(default_factory=list)
    """The line of each row that is not asked, and why."""

    def notices(self, most: int | None = 3) -> list[str]:
        """Warnings about unused names and about rows that are left out, of which at `most` so many are listed."""
        rows = [f"{self.source}:{line}: left out: {why}." for line, why in self.left_out]
        found = rows[:most]
        if len(rows) > len(found):
            found.append(f"{self.source}: {len(rows):,} rows are left out in all; `sentinel tasks check` lists them.")
        if self.unread:
            names = [f"{name[:40]!r}{f' ({why})' if why else ''}" for name, why in self.unread.items()]
            listed = ", ".join(names[:_MAX_NAMED]) + f" and {len(names) - _MAX_NAMED:,} more" * (
                len(names) > _MAX_NAMED
            )
            fix = "Pass --read-as NAME=FIELD to use one, or NAME=notes to hear no more of it."
            found.append(f"{self.source}: neither sent nor graded: {listed}. {fix}")
        return found


class _Numbered(NamedTuple):
    """A task whose answer is a whole number beside options."""

    place: int
    letters: dict[str, str]
    """The option's letter under each way of reading the number."""
    name: str
    line: int


def load_tasks(path: Path, read_as: Mapping[str, str] | None = None) -> TaskFile:
    file, fields = TaskFile(str(path)), Fields(str(path), read_as or {})
    labels, numbered = _Labels(file), list[_Numbered]()
    for number, (row, whole) in enumerate(_rows(path, fields, file), 1):
        if number > MAX_TASKS:
            raise InputError(file.source, f"the file has more than the limit of {MAX_TASKS} tasks", row.line)
        try:
            record = TaskRow(whole(), fields)
            request = read_request(record)
            letters = readings(record, request)
            answer = read_answer(record, request, next(iter(letters), ""))
        except LeftOutError as error:
            file.left_out.append((row.line, str(error)))
            continue
        record.refuse_unsent_input()
        if letters:
            numbered.append(_Numbered(len(file.tasks), letters, record.name_of("expected"), record.line_of("expected")))
        file.lines.append(row.line)
        file.tasks.append(
            _task(labels.id_of(record, f"task-{number}"), labels.group_of(record), record, request, answer)
        )
        file.unread |= {name: why for name, why in record.unread.items() if name not in file.unread}
        file.read_as |= {it.name: name for name, it in record.picked.items() if name in record}
    _resolve_numbered(numbered, file)
    labels.finish()
    if not (file.tasks or file.left_out):
        raise InputError(file.source, "the file has no tasks")
    if fields.unused:
        raise InputError(file.source, f"--read-as names {min(fields.unused.values())[:40]!r}, which no row has")
    return file


def _rows(path: Path, fields: Fields, file: TaskFile) -> Iterator[tuple[Row, Callable[[], Row]]]:
    """Each row, once for each prompt template, and a function that adds to it what all the rows share."""
    shared = None
    for row in read_rows(path, fields.fit):
        if shared is None:
            shared = Shared(row.beside, fields)
            file.unread |= shared.unread
        yield from ((row, partial(shared.whole, row, template)) for template in shared.templates)


def _task(name: str, group: str, record: TaskRow, request: TaskRequest, answer: Expectation) -> Task:
    prompt, (expected, demands) = request.prompt, answer
    is_plain = [it.role + it.name for it in prompt.messages] in (["user"], ["system", "user"]) and not prompt.as_written
    system = prompt.messages[0].text if prompt.messages[0].role == "system" else ""
    globs = (glob.strip() for each in record.optional("models", texts) or () for glob in each.split(","))
    models = tuple(filter(None, globs))
    return Task(name, prompt.last_user_text, expected, system, group, None if is_plain else prompt, demands, models)


def _resolve_numbered(numbered: list[_Numbered], file: TaskFile) -> None:
    """Read numeric answers in the one way that fits every row: as an option's text, or its index from 0 or 1."""
    possible = sorted(READINGS.intersection(*(it.letters for it in numbered)))
    for place, letters, name, line in numbered:
        if len({letters[it] for it in possible}) != 1:
            flags = " or ".join(f"--read-as {name}={it}" for it in possible or sorted(READINGS))
            cause = f"{name}: this number could be an option's text, or its place from 0 or from 1; pass {flags}"
            raise InputError(file.source, cause, line)
        task = file.tasks[place]
        file.tasks[place] = replace(task, expected=replace(task.expected, value=letters[possible[0]]))


class _Labels:
    """Checks ids and groups. A bad group under another tool's name, such as `category`, is fixed and not refused."""

    def __init__(self, file: TaskFile) -> None:
        self._file, self._id_lines = file, dict[str, int]()
        self._groups: dict[str, str] = {}
        self._alias = ""

    def id_of(self, record: TaskRow, default: str) -> str:
        name = self._label(record, "id") or default
        if name in self._id_lines:
            raise record.error(f"the id {name!r} is already used on line {self._id_lines[name]}", "id")
        self._id_lines[name] = record.line_of("id")
        return name

    def group_of(self, record: TaskRow) -> str:
        is_alias = "group" in record and record.picked["group"].meaning.rank > Rank.OWN
        if is_alias:
            self._alias = record.picked["group"].name
            name = "".join(filter(str.isprintable, " ".join(", ".join(record.optional("group", texts) or ()).split())))
            name = f"{OTHER}s" if name == OTHER else name[:MAX_LABEL] or ALL
        elif (name := self._label(record, "group") or ALL) == OTHER:
            cause = f"the group {OTHER!r} is reserved and never judged; choose another name, such as 'misc'"
            raise record.error(cause, "group")
        # "Billing" and "billing" would otherwise be two series, each with half of the evidence.
        name = self._groups.setdefault(unicodedata.normalize("NFKC", name).casefold(), name)
        if len(self._groups) > MAX_GROUPS and not self._alias:
            cause = f"the file has more than the limit of {MAX_GROUPS} groups; name single tasks with 'id'"
            raise record.error(cause, "group")
        return unicodedata.normalize("NFC", name)

    def finish(self) -> None:
        if len(self._groups) > MAX_GROUPS:
            self._file.tasks = [replace(task, group=ALL) for task in self._file.tasks]
            self._file.read_as.pop(self._alias, None)
            self._file.unread[self._alias] = f"it would make more than {MAX_GROUPS} groups"

    def _label(self, record: TaskRow, name: str) -> str:
        text = " ".join(record.text(name).split())
        if len(text) > MAX_LABEL or not text.isprintable():
            raise record.error(f"{name} must be at most {MAX_LABEL} printable characters", name)
        return text
