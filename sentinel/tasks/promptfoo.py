"""Turn a test of a promptfoo config into a row that holds all that it asks and expects."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from sentinel.tasks.fields import FILLED_PROMPT, Fields, Rank, key_of
from sentinel.tasks.rows import LeftOutError, Row, RowCell, data_of, inside, is_blank, text_of, unfolded
from sentinel.tasks.templates import filled, variables_in

Template = str | list[Any]
"""A prompt as text, or as turns."""

_ELSEWHERE = re.compile(r"(?:\w{1,20}://|exec:).*|[^\s{]+", re.DOTALL)
"""A prompt that is only a reference to a file or a command."""
_SHAPES_THE_REPLY = ("tools", "functions", "tool_choice", "response_format")
_HARMLESS_OPTIONS = {
    *("provider", "rubricPrompt", "factuality"),  # For a judge model, whose tests are left out anyway.
    *("runSerially", "storeOutputAs", "disableVarExpansion", "disableConversationVar"),
}
_DESCRIBES_THE_TASK = ("id", "group", "models", "kind", "expected")


def templates_of(prompts: RowCell) -> list[Template]:
    """Raises ValueError."""
    listed = inside(prompts)
    return [_template(it) for it in (listed if isinstance(listed, list) else [prompts])]


def defaults_of(test: RowCell) -> Mapping[str, RowCell]:
    """Raises ValueError."""
    if not isinstance(defaults := inside(test), dict):
        raise ValueError(f"Sentinel doesn't read {text_of(test)[:60]!r}; put the test itself here")
    return defaults


def check_providers(providers: RowCell) -> None:
    """Raises ValueError if a provider adds fields to each request, since Sentinel ignores providers."""
    listed = inside(providers)
    for provider in map(inside, listed if isinstance(listed, list) else [providers]):
        config = inside(provider.get("config")) if isinstance(provider, dict) else None
        if lost := next((it for it in _SHAPES_THE_REPLY if isinstance(config, dict) and it in config), None):
            raise ValueError(f"its {lost!r} would not be sent; move that under defaultTest")


def whole_test(row: Row, template: Template | None, defaults: Mapping[str, RowCell], fields: Fields) -> Row:
    """With the defaults merged in, and the prompt filled in. Raises ValueError or LeftOutError."""
    own = dict(row.cells)
    if not (template or defaults or own.keys() & {"vars", "assert", "__threshold"}):
        return row
    cells = {**defaults, **own}
    for name in ("vars", "options"):
        if name in defaults and name in own:
            cells[name] = _object(name, defaults[name]) | _object(name, own[name])
    options = _object("options", cells.pop("options")) if _are_options(cells.get("options")) else {}
    if "assert" in defaults and text_of(options.pop("disableDefaultAsserts", "")).lower() != "true":
        cells["assert"] = [*_listed(defaults["assert"]), *_listed(own.get("assert"))]
    elif "assert" in defaults:
        cells["assert"] = own.get("assert")
    cells |= {f"__{name}": options.pop(name) for name in ("prefix", "suffix") if name in options}
    if stray := options.keys() - _HARMLESS_OPTIONS - {"disableDefaultAsserts"}:
        raise LeftOutError(f"Sentinel has no option {min(stray)[:40]!r}")
    _check_threshold(cells)
    if template is None:
        # A name that the row has twice is refused later, so it must stay.
        return row if cells == own else row._replace(cells=list(cells.items()))
    return _with_prompt(row, cells, template, fields)


def _with_prompt(row: Row, cells: dict[str, RowCell], template: Template, fields: Fields) -> Row:
    if "prompts" in cells:
        raise LeftOutError("it chooses among the prompts; move it to a file with only those")
    given, used = _object("vars", cells.pop("vars", None)), _variables(template)
    if "prompt" in cells and "prompt" not in used:
        raise ValueError("the row and the file each have a prompt; remove one, or pass --read-as prompts=notes")
    variables = cells | given
    kept = [(name, it) for name, it in variables.items() if _is_kept(name, name in given or name in used, used, fields)]
    meanings = (fields.meaning(name) for name, cell in kept if not is_blank(cell))
    if not any(it and it.field in ("assert", "expected") for it in meanings):
        raise LeftOutError("it has no test under 'assert', so no reply could be wrong")
    return row._replace(cells=[(FILLED_PROMPT, _filled_in(template, variables)), *kept], variables=variables)


def _is_kept(name: str, is_variable: bool, used: set[str], fields: Fields) -> bool:
    """Whether a cell stays in the row once the template is filled in, as a group or an answer does."""
    meaning = fields.meaning(name)
    fields.unused.pop(key_of(name), None)
    if meaning is None or meaning.field == "prompt":
        return not (meaning or is_variable)
    if name in used:
        return meaning.field in ("id", "group")
    return not is_variable or meaning.field in _DESCRIBES_THE_TASK or meaning.rank is Rank.RENAMED


def _template(cell: RowCell) -> Template:
    if isinstance(prompt := inside(cell), dict):
        if "config" in prompt or not prompt.keys() & {"raw", "id"}:
            raise ValueError("write each as its text alone, and put any settings under defaultTest")
        cell = prompt.get("raw", prompt.get("id"))
    if isinstance(unfolded(cell), list):
        template: Template = data_of(cell)
    elif not (template := text_of(cell)).strip() or _ELSEWHERE.fullmatch(template.strip()):
        raise ValueError(f"Sentinel doesn't read {text_of(cell)[:60]!r}; put the prompt's own text here")
    _variables(template)
    return template


def _variables(template: Template) -> set[str]:
    return set(variables_in("\n".join(_texts(template))))


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _filled_in(value: Any, variables: Mapping[str, RowCell]) -> Any:
    """Turns are filled in one text at a time, so that a variable's quotes can't break their JSON."""
    if isinstance(value, list):
        return [_filled_in(it, variables) for it in value]
    if isinstance(value, dict):
        return {name: _filled_in(it, variables) for name, it in value.items()}
    return filled(value, variables) if isinstance(value, str) else value


def _are_options(cell: RowCell) -> bool:
    """Whether `options` is promptfoo's, and not a multiple choice's: a list, or keyed by letter or by `text`."""
    value = inside(cell)
    return isinstance(value, dict) and all(len(name) > 1 and name != "text" for name in value)


def _check_threshold(cells: Mapping[str, RowCell]) -> None:
    threshold = cells.get("threshold", cells.get("__threshold"))
    columns = [it for name, it in cells.items() if name.startswith("__expected") and not is_blank(it)]
    is_several = len(columns) + len(_listed(cells.get("assert"))) > 1
    if is_several and not is_blank(threshold) and text_of(threshold) not in ("1", "1.0"):
        raise LeftOutError("its threshold lets some of its tests fail, and Sentinel needs them all to hold")


def _object(name: str, cell: RowCell) -> dict[str, RowCell]:
    if is_blank(cell):
        return {}
    if not isinstance(value := unfolded(cell), dict):
        raise LeftOutError(f"Sentinel doesn't read {text_of(cell)[:60]!r}; write out its {name} in the row")
    return dict(value)


def _listed(cell: RowCell) -> list[RowCell]:
    value = inside(cell)
    return value if isinstance(value, list) else [] if is_blank(cell) else [cell]
