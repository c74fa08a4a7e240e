"""A row's tests as promptfoo writes them: `icontains: oslo` in a cell, or an object with a `type` and a `value`."""

import re
from collections.abc import Callable, Iterator, Sequence

from sentinel.core.task import Demand, Expected, Test
from sentinel.probes.demands import ONLY_JSON
from sentinel.tasks.record import TaskRow
from sentinel.tasks.request import texts
from sentinel.tasks.rows import LeftOutError, RowCell, inside, is_blank, text_of
from sentinel.tasks.templates import filled, refuse_file, variables_in

TESTS: dict[str, Test] = {
    "equals": "equals",
    "regex": "pattern",
    "starts-with": "starts_with",
    **dict.fromkeys(("contains", "contains-any", "contains-all"), "contains"),
    **dict.fromkeys(("icontains", "icontains-any", "icontains-all"), "icontains"),
}
"""There is also `is-json`, with no schema. Each but those that end in `-all` may start with `not-`. `equals` is
Sentinel's grader, so the reply may say more."""
_OTHERS = (
    "javascript|fn|eval|python|ruby|file|grade|similar|factuality|levenshtein|webhook|bleu|gleu|meteor|classifier"
    "|moderation|latency|cost|perplexity|[a-z]{1,20}-[a-z-]{1,30}"
)
_IN_A_CELL = re.compile(
    rf"((?:not-)?(?:{'|'.join(TESTS)}|{_OTHERS}))(?:\([\d.]+\))?:(.*)|((?:not-)?(?:is|contains)-[a-z-]{{1,40}})",
    re.DOTALL,
)
"""A test written in one cell. A cell that doesn't match is the answer itself."""

ReadAnswer = Callable[[str], Expected]


def looks_like_a_test(text: str) -> bool:
    return ":" in text and text.partition(":")[0].removeprefix("not-") in TESTS


def assertions(record: TaskRow, answer: ReadAnswer) -> Iterator[Demand]:
    """Raises ValueError or LeftOutError."""
    listed = inside(record.picked["assert"].cell)
    for cell in listed if isinstance(listed, list) else [listed]:
        if isinstance(fields := inside(cell), dict):
            if stray := fields.keys() - {"type", "value", "weight", "metric"}:
                raise LeftOutError(f"Sentinel has no test with a {min(stray)[:40]!r}")
            if text_of(fields.get("weight")) != "0":
                yield from _demands(record, text_of(fields.get("type")), fields.get("value"), answer)
        elif not is_blank(cell):
            found = _IN_A_CELL.fullmatch(text_of(cell).strip())
            name, value = (found[1] or found[3], found[2]) if found else ("equals", text_of(cell))
            yield from _demands(record, name, value, answer)


def _demands(record: TaskRow, written: str, value: RowCell, answer: ReadAnswer) -> Iterator[Demand]:
    name = written.removeprefix("not-")
    negated, is_list = name != written, isinstance(inside(value), list) and name != "equals"
    values = _filled(texts(value) if is_list else [text_of(value)], record)
    if name.endswith(("-any", "-all")) and not is_list:
        values = values[0].split(",")
    values = [it.strip() for it in values if it.strip()]
    for it in values:
        refuse_file(it)
    if name == "is-json" and not values:
        yield ONLY_JSON._replace(negated=negated)
    elif name not in TESTS or (negated and name.endswith("-all")):
        raise LeftOutError(f"Sentinel has no {written[:40]!r} test" + " with a schema" * (name == "is-json"))
    elif name.endswith("-all") and values:
        yield from (Demand(TESTS[name], (Expected("text", it),)) for it in values)
    else:
        yield Demand(
            TESTS[name], tuple(answer(it) if name == "equals" else Expected("text", it) for it in values), negated
        )


def _filled(values: Sequence[str], record: TaskRow) -> list[str]:
    """With the row's own cells in place of `{{name}}`."""
    try:
        names = variables_in("\n".join(values))
    except ValueError as error:
        raise LeftOutError(str(error)) from None
    for name in names:
        record.unread.pop(name, None)
    variables = {**record.row.variables, **dict(record.cells)} if names else {}
    return [filled(it, variables) for it in values]
