"""Where a Sentinel's baseline lives: a pinned file or folder, a fleet's ConfigMap, or else its state folder."""

import contextlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

from sentinel.app.probing import open_kube
from sentinel.baseline.file import VERSION, BaselineFile, ModelBaseline
from sentinel.core.errors import InputError
from sentinel.core.settings import Settings
from sentinel.fleet.api import Api, ApiError
from sentinel.fleet.record import FleetStore
from sentinel.monitor.saved import self_learnt
from sentinel.store import baselines
from sentinel.store.baselines import NOTHING_TO_UNDO
from sentinel.store.folders import is_folder
from sentinel.store.state import StateFolder


class Held(NamedTuple):
    file: BaselineFile | None
    can_undo: bool
    learnt: Sequence[str] = ()
    """The models whose baseline is self-learnt."""

    @property
    def names(self) -> set[str]:
        return set(self.file.by_name()) if self.file else set()


class Home(Protocol):
    """Each method raises InputError or OSError."""

    name: str
    flags: tuple[str, str]
    """Those that name it."""
    takes_effect: str

    async def read(self) -> Held: ...

    async def accept(self, new: Sequence[ModelBaseline]) -> None: ...

    async def undo(self, model: str | None) -> None:
        """Exchange the baseline and the one before it."""


@contextlib.asynccontextmanager
async def open_home(settings: Settings) -> AsyncIterator[Home]:
    """The one that `sentinel run` would use with these settings."""
    if path := settings.files.baseline:
        yield FileHome(path)
    elif name := settings.fleet.name:
        async with contextlib.aclosing(open_kube()) as kube:
            home = FleetHome(kube, name)
            try:
                yield home
            except ApiError as error:
                raise InputError(home.name, str(error)) from None
    elif settings.files.state_dir:
        yield StateHome(settings.files.state_dir)
    else:
        raise InputError("settings", "say whose baseline, with --baseline, --fleet or --state-dir")


class FileHome:
    takes_effect = "A Sentinel that has this pinned reloads it."

    def __init__(self, path: Path) -> None:
        self.path, self.name, self.flags = path, str(path), ("--baseline", str(path))

    async def read(self) -> Held:
        return Held(baselines.load_baselines(self.path) if self._files() else None, bool(self._undoable(None)))

    async def accept(self, new: Sequence[ModelBaseline]) -> None:
        written = set[Path]()
        for baseline in new:
            baselines.save_baseline(self.path, baseline, written, merge=False)

    async def undo(self, model: str | None) -> None:
        files = self._undoable(model)
        if len(files) != 1:
            many = "several files here have an earlier baseline; name a model with --model"
            raise InputError(self.name, many if files else NOTHING_TO_UNDO)
        baselines.swap_previous(files[0])

    def _files(self) -> dict[Path, BaselineFile]:
        return baselines.baseline_files(self.path)

    def _undoable(self, model: str | None) -> list[Path]:
        files = [self.path]
        if is_folder(self.path):
            files = [path for path, file in self._files().items() if model in (None, *file.by_name())]
        return [path for path in files if path.is_file() and baselines.previous(path).is_file()]


class StateHome:
    """A running Sentinel owns the folder's other files, so an accepted baseline has its own, which that one reloads."""

    takes_effect = "The Sentinel that keeps its state there reloads it."

    def __init__(self, folder: Path) -> None:
        self.path, self.name = folder / baselines.ACCEPTED, f"the state folder {folder}"
        self.flags = "--state-dir", str(folder)

    async def read(self) -> Held:
        accepted = baselines.load_if_saved(self.path)
        pinned = accepted.by_name() if accepted else {}
        learnt = [it for it in self._learnt() if it.model not in pinned]
        models = (*(accepted.models if accepted else ()), *learnt)
        file = BaselineFile(version=VERSION, models=models) if models else None
        return Held(file, self._can_undo(), [it.model for it in learnt])

    async def accept(self, new: Sequence[ModelBaseline]) -> None:
        if not self.path.exists():
            # Left by an undo. What precedes this one is the self-learnt baseline.
            baselines.previous(self.path).unlink(missing_ok=True)
        await FileHome(self.path).accept(new)

    async def undo(self, model: str | None) -> None:
        if not self._can_undo():
            raise InputError(self.name, NOTHING_TO_UNDO)
        baselines.swap_previous(self.path)

    def _can_undo(self) -> bool:
        return self.path.exists() or baselines.previous(self.path).exists()

    def _learnt(self) -> list[ModelBaseline]:
        if not (file := self.path.with_name("baselines.json")).exists():
            return []
        try:
            return self_learnt(StateFolder(file.parent).read(file.stem))
        except ValueError:
            raise InputError(str(file), "this file is damaged, or a newer version of Sentinel wrote it") from None


class FleetHome:
    takes_effect = "Every pod of the fleet takes it up within seconds."

    def __init__(self, api: Api, fleet: str) -> None:
        self._store = FleetStore(api, fleet)
        self.name, self.flags = self._store.source, ("--fleet", fleet)

    async def read(self) -> Held:
        record = await self._store.read()
        return Held(record.baseline, bool(record.previous))

    async def accept(self, new: Sequence[ModelBaseline]) -> None:
        await self._store.update(lambda record: record.accepting(new))

    async def undo(self, model: str | None) -> None:
        await self._store.update(lambda record: record.undone(self.name))
