"""The `sentinel baseline accept` that fits a running Sentinel, for its page and its notifications to give."""

import os
import shlex
from collections.abc import Callable

from sentinel.core.settings import Settings
from sentinel.fleet.api import Identity
from sentinel.relay.pipe import ConfigFile
from sentinel.store.config import FLAGS


def accept_command(settings: Settings, config: ConfigFile | None, namespace: Callable[[], str], model: str) -> str:
    """In a fleet's pod it is run there, where it finds the model, its key and the service account."""
    files, fleet = settings.files, settings.fleet
    given = {
        "upstream.url": settings.upstream.url,
        "probes.enabled": ",".join(settings.probes.enabled or ()),
        "files.rules": files.rules and files.rules.absolute(),
        "files.tasks": files.tasks and files.tasks.absolute(),
    }
    words: list[object] = ["sentinel", "baseline", "accept"]
    if config:
        words += "--config", config.path.absolute()
    for name, value in given.items():
        words += (FLAGS[name], value) if value and (config is None or config.flags.get(name)) else ()
    if files.baseline:
        words += "--baseline", files.baseline.absolute()
    elif fleet.name:
        words += "--fleet", fleet.name
        if "KUBERNETES_SERVICE_HOST" in os.environ and namespace():
            words[:0] = "kubectl", "exec", "-n", namespace(), Identity.of(fleet).pod, "-c", "sentinel", "--"
    elif files.state_dir:
        words += "--state-dir", files.state_dir.absolute()
    return shlex.join(map(str, [*words, "--model", model]))
