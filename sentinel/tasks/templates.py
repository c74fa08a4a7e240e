"""promptfoo's templates, as far as they only name variables: `Translate to {{language}}: {{input}}`."""

import re
from collections.abc import Mapping

from sentinel.tasks.rows import LeftOutError, RowCell, inside, text_of

MAX_PLACES = 50
"""Variables in one template, counting repeats. More are refused."""

_VARIABLE = re.compile(r"\{\{ {0,8}([\w -]{0,79}\w) {0,8}\}\}")
_OTHER_SYNTAX = re.compile(r"\{\{[^{}]{1,80}\}\}|\{%[^%]{1,80}%\}")


def variables_in(template: str) -> list[str]:
    """The names in a template. Raises ValueError if it uses any syntax but plain variables."""
    if found := _OTHER_SYNTAX.search(_VARIABLE.sub("", template)):
        raise ValueError(f"Sentinel fills in only plain variables, and not {found[0]!r}; put its result in a variable")
    if len(names := _VARIABLE.findall(template)) > MAX_PLACES:
        raise ValueError(f"a template can have at most {MAX_PLACES} variables; join some of them")
    return names


def filled(template: str, variables: Mapping[str, RowCell]) -> str:
    """Raises ValueError or LeftOutError."""
    texts = {name: _text(name, variables) for name in dict.fromkeys(variables_in(template))}
    return _VARIABLE.sub(lambda found: texts[found[1]], template)


def refuse_file(value: str) -> None:
    """Raises LeftOutError for a `file://` value, which promptfoo would read from that file."""
    if value.startswith("file://"):
        raise LeftOutError(f"Sentinel doesn't read {value[:60]!r}; put its text in the row")


def _text(name: str, variables: Mapping[str, RowCell]) -> str:
    if name not in variables:
        raise LeftOutError(f"a template holds {{{{{name}}}}}, which names no field of the row")
    if isinstance(inside(variables[name]), list):
        raise LeftOutError(f"its variable {name!r} is a list; write a test for each item, or join them into one text")
    refuse_file(text := text_of(variables[name]))
    if any(it in variables for it in _VARIABLE.findall(text)):
        raise LeftOutError(f"its variable {name!r} is itself a template; write it out")
    return text
