"""Ollama loads and unloads its models. A probe may load one once, and never brings back one that was unloaded."""

import logging
import time
from collections.abc import Collection

from sentinel.client.endpoint import CallError, Endpoint
from sentinel.client.model import Model
from sentinel.wire.models import LOADED_PATH, Loaded, read_loaded, tagged

log = logging.getLogger(__name__)

UNLOADED = "Ollama has unloaded the model, and probes wait until something else loads it"


class Ollama:
    def __init__(self, endpoint: Endpoint) -> None:
        self.is_there = False
        self.loaded: dict[str, Loaded] = {}
        """Ollama gives a model's window only while it is here."""
        self._endpoint = endpoint

    def is_due_to_unload(self, model: Model) -> bool:
        found = self.loaded.get(tagged(model.name))
        return found is not None and found.expires <= time.time()

    async def look(self, models: Collection[Model]) -> None:
        """Bring these models up to date. Any other server fails to answer, and is left alone."""
        try:
            loaded = read_loaded(await self._endpoint.get(LOADED_PATH))
        except CallError as error:
            if error.kind != "unreachable" and error.status != 404:
                return
            loaded, self.is_there = None, self.is_there and error.kind == "unreachable"
        else:
            self.is_there = loaded is not None
        if loaded is None:
            # Nobody asked for a model to be unloaded when the server went down.
            for model in models:
                model.was_loaded = False
        self.loaded = loaded or {}
        for model in models:
            found = self.loaded.get(tagged(model.name))
            # One that it passes on to its cloud is never listed.
            model.was_loaded |= found is not None
            before, model.unloaded = model.unloaded, model.was_loaded and found is None
            if model.unloaded and not before:
                model.has_run = False
                log.info("model %s: %s", model.name, UNLOADED)
            if found and found.window:
                model.capabilities.listed_window = found.window
