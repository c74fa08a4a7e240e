"""Files that survive a crash: written whole or not at all, and never destroyed for being unreadable."""

import glob
import itertools
import json
import logging
import os
import secrets
import shutil
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from sentinel.core.errors import InputError
from sentinel.store.documents import json_errors
from sentinel.store.text import MIB, format_size, read_text

VERSION = 1
MAX_STATE_BYTES = 64 * MIB
"""One file in the state folder. A larger one is neither written nor read."""

Restore = Callable[[dict[str, Any]], None]
Migration = Callable[[dict[str, Any]], dict[str, Any]]

log = logging.getLogger(__name__)


def is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


def write_atomic(path: Path, data: bytes | Iterable[bytes]) -> None:
    """Replace a file so that a reader, or a restart after a power cut, finds the old content or the new."""
    pieces = [data] if isinstance(data, bytes) else data
    if is_stream(path):
        with path.open("wb") as stream:  # Renaming over /dev/stdout or a pipe would replace it, not write to it.
            stream.writelines(pieces)
        return
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):
                shutil.copymode(target, draft)
            file.writelines(pieces)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except BaseException:
        with suppress(OSError):
            draft.unlink()
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Some network file systems can't, and the file is in place all the same.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


class _NewerError(ValueError):
    pass


class StateFolder:
    """Named documents, each in NAME.json as `{"version": 1, "state": {...}}`. `FolderLock` gives it one owner."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._looked_at: set[str] = set()
        self._in_the_way: dict[str, str] = {}
        """Files that could not be used and are not yet set aside, with the suffix that they should get."""

    def save(self, name: str, document: Mapping[str, Any]) -> None:
        """Raises OSError, leaving the last saved document as it was."""
        data = json.dumps({"version": VERSION, "state": dict(document)}, separators=(",", ":")).encode()
        if len(data) > MAX_STATE_BYTES:
            raise OSError(f"the state is larger than the limit of {format_size(MAX_STATE_BYTES)}")
        self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
        if name not in self._looked_at:
            self.load(name, lambda _: None)
        if name in self._in_the_way:
            self._set_aside(name)
        write_atomic(self._file(name), data)

    def load(self, name: str, restore: Restore, earlier: Mapping[str, Migration] | None = None) -> None:
        """Pass the saved document, if any, to `restore`. A file that can't be parsed or restored is renamed.

        Until it has first been saved, the `earlier` documents that it replaces are migrated and passed instead.
        """
        self._looked_at.add(name)
        self._remove_drafts(name)
        if not os.path.lexists(self._file(name)):
            for old, migrate in (earlier or {}).items():
                self.load(old, partial(_restore_migrated, restore, migrate))
            return
        try:
            restore(self.read(name))
        except (InputError, ValueError, LookupError, TypeError) as error:
            self._in_the_way[name] = "newer" if isinstance(error, _NewerError) else "damaged"
            try:
                fate = f"it is kept as {self._set_aside(name).name}"
            except OSError as failure:
                fate = f"it can't be moved aside ({failure.strerror}), so it won't be written to"
            log.warning("%s: %s; starting without it, and %s", self._file(name), _why(error), fate)

    def _file(self, name: str) -> Path:
        return self.path / f"{name}.json"

    def read(self, name: str) -> dict[str, Any]:
        """It changes nothing, so the folder may be another's. Raises InputError or ValueError."""
        text = read_text(self._file(name), MAX_STATE_BYTES)
        with json_errors(name):
            saved = json.loads(text)
        version = saved.get("version") if isinstance(saved, dict) else None
        if isinstance(version, int) and version > VERSION:
            raise _NewerError
        if version != VERSION or not isinstance(saved.get("state"), dict):
            raise InputError(name, "this is not one of Sentinel's state files")
        return dict(saved["state"])

    def _set_aside(self, name: str) -> Path:
        file = self._file(name)
        names = (file.with_name(f"{file.name}.{self._in_the_way[name]}-{number}") for number in itertools.count(1))
        aside = next(path for path in names if not os.path.lexists(path))
        with suppress(FileNotFoundError):
            file.rename(aside)
        del self._in_the_way[name]
        return aside

    def _remove_drafts(self, name: str) -> None:
        """Delete the temporary files that a kill in mid-write leaves behind."""
        with suppress(OSError):
            for draft in self.path.glob(f".{glob.escape(name)}.json.*.tmp"):
                draft.unlink()


def _restore_migrated(restore: Restore, migrate: Migration, document: dict[str, Any]) -> None:
    restore(migrate(document))


def _why(error: Exception) -> str:
    if isinstance(error, _NewerError):
        return "a newer version of Sentinel wrote it"
    # Another error's message may quote the file, which holds users' text if the operator opted in.
    return error.cause if isinstance(error, InputError) else "its content is damaged"
