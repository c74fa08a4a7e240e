"""Takes Markdown code out of a text: what a program holds is neither asked nor claimed."""

import re
from collections.abc import Iterable, Iterator

REMOVED = "\n"

_FENCE = re.compile(r"`{3,}+|~{3,}+")
_INLINE = re.compile(r"`([^`\n]*+)`")
_ONLY_ARITHMETIC = re.compile(r"(?:math|latex|text)?(?:[\d\s.,()+\-−*/×÷^=?]|\\times|\\cdot|\\div)++")


def without_code(pieces: Iterable[str], *, keep_arithmetic: bool = False) -> Iterator[str]:
    """The consecutive pieces of one text, less its code. `keep_arithmetic` spares code that is only a sum."""

    def spared(code: str) -> str:
        return f" {code} " if keep_arithmetic and _ONLY_ARITHMETIC.fullmatch(code) else REMOVED

    fenced = False
    for piece in pieces:
        if "`" not in piece and "~~~" not in piece:
            if not fenced:
                yield piece
            continue
        parts = _FENCE.split(piece)
        code = slice(0 if fenced else 1, None, 2)
        parts[code] = map(spared, parts[code])
        fenced ^= len(parts) % 2 == 0
        yield _INLINE.sub(lambda span: spared(span[1]), "".join(parts))
