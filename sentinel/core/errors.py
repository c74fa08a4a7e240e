"""The error that an operator can mend."""

import os
from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """A bad file, flag or variable. It is shown as one message, with no traceback."""

    def __init__(self, source: str, cause: str, line: int | None = None) -> None:
        super().__init__(f"{source}: {cause}" if line is None else f"{source}:{line}: {cause}")
        self.source, self.cause, self.line = source, cause, line


def cannot_listen(setting: str, address: object, error: OSError) -> InputError:
    cause = os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror
    return InputError(setting, f"can't listen on {address}: {cause}")


def unknown_name(what: str, name: str, valid: Iterable[str]) -> str:
    """Word a misspelt name, with the nearest valid one."""
    names = sorted(valid)
    nearest = get_close_matches(name[:80].lower(), names, n=1, cutoff=0.5)
    hint = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return f"unknown {what} {name[:80]!r}; {hint}"
