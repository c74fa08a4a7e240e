"""Notice that a file or a folder of them has changed."""

import hashlib
from pathlib import Path

from sentinel.core.errors import InputError
from sentinel.store.folders import files_in, is_folder
from sentinel.store.text import MIB, read_bytes

_MAX_BYTES = 16 * MIB
"""No file that Sentinel reloads may be larger."""


class Watched:
    """Polls content by the original path, since editors replace files and a ConfigMap swaps a symlink.

    Make it before the first read of the file, so that an edit in between is not missed.
    """

    def __init__(self, path: Path, kind: str = "YAML") -> None:
        self.path, self._kind = path, kind
        self._seen = self._look()

    def changed(self) -> bool:
        """Whether the content differs from the last look. Vanishing and coming back are changes too."""
        before, self._seen = self._seen, self._look()
        return before != self._seen

    def _look(self) -> list[tuple[str, str]]:
        try:
            files = files_in(self.path, self._kind) if is_folder(self.path) else [self.path]
        except InputError as error:
            return [("", error.cause)]
        return [(file.name, _digest(file)) for file in files]


def _digest(path: Path) -> str:
    try:
        return hashlib.sha256(read_bytes(path, _MAX_BYTES)).hexdigest()
    except InputError as error:
        return error.cause
