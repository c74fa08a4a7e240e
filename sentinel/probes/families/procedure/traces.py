"""Tells from a model's working how it went astray in a program.

| mode             | the reply                                                                |
|------------------|--------------------------------------------------------------------------|
| `missing`        | ends by itself, with no result                                           |
| `premature`      | gives a wrong result before its working is done, or with no working      |
| `self_corrected` | gives a wrong result after its working, and then the right one           |
| `under_executed` | gives a wrong result with steps left out                                 |
| `extra_steps`    | works on past the last step                                              |

A reply shows at most one. A slip in arithmetic is none of them.
"""

import math
import operator
from dataclasses import dataclass, field
from typing import NamedTuple

from sentinel.core.chat import Reply
from sentinel.core.observation import Outcome
from sentinel.core.signals import SIGNALS
from sentinel.core.tokens import estimate_tokens
from sentinel.probes.families.procedure.programs import Program
from sentinel.probes.families.procedure.trace_lines import Calculation, Statement, calculates, statements
from sentinel.probes.grading import visible_text
from sentinel.probes.grading.numbers import NUMERAL, marked_numbers
from sentinel.probes.trial import Answer

MODES = SIGNALS["procedure_failure"].slices
_OPERATORS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}


class Diagnosis(NamedTuple):
    first_right: bool
    any_right: bool
    observable: bool
    mode: str = ""
    note: str = ""


@dataclass(slots=True)
class Trace:
    """The steps of a program as the model worked them out."""

    program: Program
    values: dict[int, float] = field(default_factory=dict)
    """The latest value that it gave to each step."""
    lines: dict[int, int] = field(default_factory=dict)
    """Where it first worked out each step."""
    slips: dict[int, str] = field(default_factory=dict)
    reached: int = 0
    """The step that it worked on last."""
    last_line: int = 0
    written: set[tuple[int, float]] = field(default_factory=set)
    """Every value that it ever gave to a step."""
    first_heading: int = 0
    """The heading over the starting value, which models often count as a step."""

    @property
    def has_working(self) -> bool:
        return any(index != len(self.program.steps) for index in self.values)

    def own(self, index: int) -> float | None:
        return self.program.values[0] if index == 0 else self.values.get(index)

    def due(self, index: int) -> Calculation | None:
        """What a step asks for, given the model's own earlier values."""
        if not 1 <= index <= len(self.program.steps):
            return None
        step = self.program.steps[index - 1]
        left, right = self.own(index - 1), self.own(step.operand) if step.looks_back else step.operand
        return None if left is None or right is None else Calculation(left, step.operator, right)

    def record(self, stated: Statement) -> None:
        index = stated.step if stated.step is not None else self._place(stated)
        if not index:
            return
        index += self._overwrites_result(index, stated)
        # A value that is only recalled, or carried over although every step changes it, was not worked out.
        previous = self.own(index - 1 if stated.step else self.reached)
        if stated.calculation is None and stated.value in (self.own(index), previous):
            return
        self._infer_previous(index, stated)
        self.values[index], self.reached, self.last_line = stated.value, index, stated.line
        self.written.add((index, stated.value))
        self.lines.setdefault(index, stated.line)
        self.slips.pop(index, None)
        if (due := self.due(index)) and (due.right or due.operator != "/"):
            result = _OPERATORS[due.operator](due.left, due.right)
            if not math.isclose(result, stated.value, abs_tol=0.01):
                self.slips[index] = f"it wrote {stated.value:.10g} where its own values give {result:.10g}"

    def _overwrites_result(self, index: int, stated: Statement) -> bool:
        """An invented step may reuse the last variable's name. It starts from the result, as no redoing does."""
        if index != len(self.program.steps) or stated.calculation is None or self.reached != index:
            return False
        return stated.calculation.left == self.own(index) and stated.value != self.program.values[-1]

    def _infer_previous(self, index: int, stated: Statement) -> None:
        """A value may first appear as an operand of the next step. An older value there means a skipped step."""
        known = (self.program.values[0], *self.values.values())
        used = stated.calculation.left if stated.calculation else None
        if used is not None and used not in known and self.own(index - 1) is None and self.own(index - 2) is not None:
            self.values[index - 1], self.lines[index - 1] = used, stated.line

    def _place(self, stated: Statement) -> int | None:
        """The step that a statement works out, when it names no variable. None for an aside."""
        following, length = self.reached + 1, len(self.program.steps)
        for index in (following, self.reached, 1):
            if stated.calculation and _same(stated.calculation, self.due(index)):
                return index
        if not self.values and stated.calculation is None and stated.value == self.program.values[0]:
            self.first_heading = stated.heading or 0
            return None
        headed = None if stated.heading is None else stated.heading - self.first_heading
        if headed and headed <= length and headed not in self.values:
            return headed
        goes_on = stated.calculation.left == self.own(self.reached) if stated.calculation else headed == following
        if following > length:
            is_check = stated.value in (self.program.values[0], self.program.values[-1], *self.values.values())
            return following if goes_on and not is_check else None
        return following if goes_on or stated.value == self.program.values[following] else None


def _same(written: Calculation, due: Calculation | None) -> bool:
    swapped = Calculation(written.right, written.operator, written.left)
    return due == written or (written.operator in "+*" and due == swapped)


def read_trace(program: Program, lines: list[str]) -> Trace:
    trace = Trace(program)
    for stated in statements(lines, program.letter):
        trace.record(stated)
    return trace


def diagnose(program: Program, answer: Answer) -> Diagnosis:
    text = visible_text(answer.reply)
    lines = text.splitlines()
    trace = read_trace(program, lines)
    results = _results(lines, trace)
    expected = program.values[-1]
    first_right = results[0].value == expected if results else answer.right
    any_right = answer.right or any(result.value == expected for result in results)
    is_cut = answer.reply.finish in ("length", "filtered")
    if is_cut or _reasons_unseen(answer.reply, text) or (first_right and not trace.has_working):
        return Diagnosis(first_right, any_right, False, note="Its working is not observable.")
    mode, note = _failure(trace, results, answer, lines)
    if slipped := min(trace.slips, default=0):
        note = f"{note} At step {slipped} {trace.slips[slipped]}.".strip()
    return Diagnosis(first_right, any_right, True, mode, note)


class _Result(NamedTuple):
    line: int
    value: float


def _results(lines: list[str], trace: Trace) -> list[_Result]:
    """The numbers that the reply marks as its answer."""
    filled = [(number, line) for number, line in enumerate(lines) if line.strip()]
    found: list[_Result] = []
    for at, (number, line) in enumerate(filled):
        marked = marked_numbers(line)
        if not marked and "answer" in line.lower():
            # The number may stand below its marker. A line of working there is no answer.
            below = [text for row, text in filled[at + 1 : at + 3] if row not in trace.lines.values()]
            marked = marked_numbers("\n".join([line, *below]))[:1]
        found += [_Result(number, float(value)) for value in marked]
    # Some models box or announce the values of steps. One that is called the answer counts, unless most are.
    earlier = {value for index, value in trace.written if index < trace.reached}
    announced = [result for result in found[:-1] if result.value in earlier]
    if 2 * len(announced) <= len(earlier):
        announced = [result for result in announced if "answer" not in lines[result.line].lower()]
    return [result for result in found if result not in announced]


def _reasons_unseen(reply: Reply, text: str) -> bool:
    # An empty think block hides nothing, and no tokenizer makes three times the estimate of a text.
    has_thoughts = reply.reasoning.strip() or len("".join(reply.text.split())) - len("".join(text.split())) > 32
    return bool(has_thoughts) or (reply.usage is not None and reply.usage.output > 3 * estimate_tokens(text) + 32)


def _failure(trace: Trace, results: list[_Result], answer: Answer, lines: list[str]) -> tuple[str, str]:
    length, expected = len(trace.program.steps), trace.program.values[-1]
    done = sum(index <= length for index in trace.values)
    if not results and not answer.right and length not in trace.values:
        breaks_off = done and not any(map(str.isdecimal, "".join(lines[trace.last_line + 1 :])))
        if breaks_off or answer.grade.outcome is Outcome.NO_ANSWER:
            return "missing", f"It ended after {done} of {length} steps with no result."
    if not (trace.has_working or (trace.values and calculates(lines))):
        return "premature", "It gave a wrong result with no working."
    if results and results[0].value != expected:
        first = results[0]
        if any(line > first.line for index, line in trace.lines.items() if index <= length):
            return "premature", f"It answered {first.value:.10g} before its working was done."
        if any(result.value == expected for result in results):
            return "self_corrected", f"It answered {first.value:.10g}, and only later {expected}."
    if len(trace.values) > done:
        return "extra_steps", f"It went on to step {max(trace.values)} of a program of {length}."
    # A new number as the result may be the last step's value, and a right one proves that every step was done.
    given = float(answer.grade.given) if NUMERAL.fullmatch(answer.grade.given) else None
    done += length not in trace.values and length - 1 in trace.values and given not in trace.values.values()
    if done < length and not answer.right:
        skipped = next(index for index in range(1, length + 1) if index not in trace.values)
        return "under_executed", f"It worked out {done} of {length} steps; the first left out is step {skipped}."
    return "", ""
