"""Lists the rules or baseline files in a folder."""

from pathlib import Path

from sentinel.core.errors import InputError

MAX_FILES = 100
"""Rules or baseline files in a folder. A folder with more is refused."""
_SUFFIXES = {"YAML": (".yaml", ".yml"), "JSON": (".json",)}


def files_in(folder: Path, kind: str = "YAML") -> list[Path]:
    """The folder's own files of one kind, by name.

    Hidden names are left out: editors keep their locks there, and a ConfigMap the `..data` copy of every file.
    """
    try:
        found = [
            path
            for path in folder.iterdir()
            if path.suffix.lower() in _SUFFIXES[kind] and not path.name.startswith(".")
        ]
    except OSError as error:
        raise InputError(str(folder), f"can't list the folder: {error.strerror}") from None
    if len(found) > MAX_FILES:
        raise InputError(str(folder), f"the folder has more than the limit of {MAX_FILES} {kind} files")
    return sorted(found)


def is_folder(path: Path) -> bool:
    """False if the path can't be examined, so that reading it as a file reports the error."""
    try:
        return path.is_dir()
    except OSError:
        return False
