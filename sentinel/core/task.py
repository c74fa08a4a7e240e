"""A known answer, and the operator's own questions."""

from dataclasses import dataclass
from typing import Literal

from sentinel.core.observation import ALL

AnswerKind = Literal["number", "yes_no", "choice", "text", "json", "tool_call"]


@dataclass(frozen=True, slots=True)
class Expected:
    """What a right reply concludes.

    | kind      | value                                                                           |
    |-----------|---------------------------------------------------------------------------------|
    | number    | a decimal numeral, such as `-8` or `2.5`                                        |
    | yes_no    | `yes` or `no`                                                                   |
    | choice    | the option's letter; `options` holds the options' texts, in order from A        |
    | text      | a word or phrase; `options` holds every candidate, so that listing them fails   |
    | json      | JSON text                                                                       |
    | tool_call | JSON text of `{"name": …, "arguments": {…}}`, or `null` when no tool fits       |

    For `json` and `tool_call`, `options`, if there are any, holds the only paths to compare.
    """

    kind: AnswerKind
    value: str
    options: tuple[str, ...] = ()
    unknowable: bool = False
    """The question lets the model say that it can't be answered. `value` is `unknown` when that is right."""


@dataclass(frozen=True, slots=True)
class Task:
    id: str
    prompt: str
    expected: Expected
    system: str = ""
    group: str = ALL
