"""The page of a tasks file's fields and kinds."""

from collections.abc import Iterator

from sentinel.tasks import assertions
from sentinel.tasks.fields import KINDS, NAMES, WRAPPERS, Rank, known_names
from tools.docgen.docstrings import of_constant
from tools.docgen.markdown import code, table


def blocks() -> Iterator[str]:
    yield "## Fields"
    rows = ((code(field), _other_names(field), it.purpose) for field, it in NAMES.items())
    yield table(("Field", "Other names", "Meaning"), rows)
    yield f"An object under any of these holds fields of the row: {code(*WRAPPERS)}."
    yield "## Kinds"
    implying = {kind: code(*(name for name, it in known_names() if it.kind == kind)) for kind in KINDS}
    rows = ((code(kind), right, implying[kind]) for kind, right in KINDS.items())
    yield table(("`kind`", "A right reply", "Names of `expected` that imply it"), rows)
    yield "## Tests under `assert`"
    yield f"{code(*assertions.TESTS)}. {of_constant(assertions.__name__, 'TESTS')}"


def _other_names(field: str) -> str:
    usual, last = (
        code(*(name for name, it in known_names() if (it.field, it.rank) == (field, rank)))
        for rank in (Rank.OTHER, Rank.LAST_RESORT)
    )
    return f"{usual}; failing those, {last}" if last else usual
