"""Baselines on disk: one file, or a folder of them."""

import json
import os
import re
import shutil
from collections.abc import Iterable
from pathlib import Path

from sentinel.baseline.bank import bank_of, entries
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline
from sentinel.baseline.merge import merged, with_model, without_alias
from sentinel.core.errors import InputError
from sentinel.store.documents import load_json_model
from sentinel.store.folders import files_in, is_folder
from sentinel.store.state import write_atomic
from sentinel.store.text import KIB

ACCEPTED = "accepted.json"
"""In the state folder: the baseline that `sentinel baseline accept` put in place of a self-learnt one."""
NOTHING_TO_UNDO = "there is no earlier baseline to bring back"
MAX_MODEL_BYTES = 240 * KIB
"""One model in a baseline that is being saved. Its largest banks are thinned at random, since `kubectl apply` keeps a
copy of a ConfigMap, as a JSON string, in an annotation of at most 256 KiB."""


def load_baselines(path: Path) -> BaselineFile:
    if not is_folder(path):
        return load_json_model(path, BaselineFile)
    files = baseline_files(path)
    if not files:
        raise InputError(str(path), "the folder has no .json file")
    sources: dict[str, Path] = {}
    for source, file in files.items():
        for name in file.by_name():
            if sources.setdefault(name, source) != source:
                raise InputError(str(source), f"model {name!r} also has a baseline in {sources[name].name}; remove one")
    return BaselineFile(version=VERSION, models=tuple(model for file in files.values() for model in file.models))


def load_if_saved(path: Path) -> BaselineFile | None:
    return load_baselines(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path raises on a closed folder)


def baseline_files(path: Path) -> dict[Path, BaselineFile]:
    if is_folder(path):
        return {file: load_json_model(file, BaselineFile) for file in files_in(path, "JSON")}
    return {path: load_json_model(path, BaselineFile)} if path.is_file() and path.stat().st_size else {}


def holds_baseline(path: Path) -> bool:
    try:
        return path.is_file() and bool(baseline_files(path))
    except (InputError, OSError):
        return False


def saved_models(path: Path) -> dict[str, ModelBaseline]:
    """The baselines already at `path`, by model. Raises InputError if a file there is unreadable."""
    try:
        return {each.model: each for file in baseline_files(path).values() for each in file.models}
    except InputError as error:
        raise InputError(error.source, f"{error.cause}. Mend or remove it, or save elsewhere", error.line) from None


def save_baseline(path: Path, new: ModelBaseline, written: set[Path] | None = None, *, merge: bool = True) -> Path:
    """Put one model's recording among what is there, and return the file. Raises OSError or InputError.

    A file is first copied to NAME.previous, unless this command has already `written` it.
    """
    files, written = baseline_files(path), set() if written is None else written
    if is_folder(path):
        homes = {model.model: it for it, file in files.items() for model in file.models}
        # A renamed model joins its old name's file, so that there is a file to undo.
        path = homes.get(new.model) or homes.get(new.origin.was if new.origin else "") or _free_name(path, new.model)
    for source, file in (files | {path: files.get(path)}).items():
        models = list(file.models) if file else []
        kept = without_alias(models, new.model)
        if source == path:
            old = next((it for it in kept if it.model == new.model and merge), None)
            kept = with_model(kept, fitted(merged(old, new) if old else new))
        if kept != models:
            if file and source not in written:
                _keep_previous(source, source.read_bytes())
            write_atomic(source, baseline_text(kept).encode())
            written.add(source)
    return path


def swap_previous(path: Path) -> None:
    """Exchange a file and its NAME.previous. If only one exists, it takes the other's name. Raises OSError."""
    earlier = previous(path)
    if path.exists() and earlier.exists():
        load_json_model(earlier, BaselineFile)
        present = path.read_bytes()
        write_atomic(path, earlier.read_bytes())
        _keep_previous(path, present)
    else:
        path.rename(earlier) if path.exists() else earlier.rename(path)


def _keep_previous(path: Path, content: bytes) -> None:
    write_atomic(previous(path), content)
    shutil.copymode(path, previous(path))


def previous(path: Path) -> Path:
    return path.with_name(f"{path.name}.previous")


def _free_name(folder: Path, model: str) -> Path:
    """An unused file name for the model, which is also a valid ConfigMap key."""
    stem = re.sub(r"[^\w.-]+", "-", model, flags=re.ASCII).strip(".-")[:100] or "model"
    names = (folder / f"{stem}{f'-{number}' if number > 1 else ''}.json" for number in range(1, 10_000))
    return next(name for name in names if not name.exists())


def fitted(baseline: ModelBaseline) -> ModelBaseline:
    """Drop questions from the largest banks until it fits. Digests are random, so those kept are a fair sample."""
    while len(json.dumps(baseline_text([baseline]))) > MAX_MODEL_BYTES:
        banks = {at: entries(level.bank) for at, level in enumerate(baseline.levels) if level.bank}
        largest = max(banks, key=lambda at: len(banks[at]), default=None)
        if largest is None or len(banks[largest]) < 100:
            break
        kept = sorted(banks[largest], key=lambda outcome: outcome[0].digest)[: len(banks[largest]) * 9 // 10]
        levels = list(baseline.levels)
        levels[largest] = levels[largest].model_copy(update={"bank": bank_of(kept)})
        baseline = baseline.model_copy(update={"levels": tuple(levels)})
    return baseline


def baseline_text(models: Iterable[ModelBaseline]) -> str:
    document = {"version": VERSION, "models": [it.model_dump(mode="json", exclude_none=True) for it in models]}
    # Lines, since people edit and diff the file. No indentation, which would take a tenth of the room for banks.
    return json.dumps(document, indent=0) + "\n"


def lacks_model(source: str, name: str, held: Iterable[str], flag: str) -> InputError:
    choices = ", ".join(map(repr, held))
    return InputError(source, f"it has no baseline for {name!r}; choose one of {choices} with {flag}")
