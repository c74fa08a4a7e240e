import gc
import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, max_examples=60, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# On import, so that neither a test nor a benchmark reads or writes its user's own state.
_STATE = tempfile.TemporaryDirectory(prefix="sentinel-state-")
os.environ["XDG_STATE_HOME"] = _STATE.name


class FakeClock:
    def __init__(self, now=1_800_000_000.0):
        self.now = now

    def __call__(self):
        return self.now


@pytest.fixture
def clock():
    return FakeClock()


def missing(what):
    """Skip for want of something outside the project; in CI, fail."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {what}")


@pytest.fixture(scope="session")
def shared():
    """The folder of other people's data, schemas and the tiktoken file."""
    folder = os.environ.get("SHARED_DIR")
    if not folder or not Path(folder).is_dir():
        missing("SHARED_DIR, the folder of outside data")
    return Path(folder)


def pytest_configure():
    """Not on import, since the benchmarks import this file too."""
    # It changes token counts, and so the course of every seeded run. Tests of the tokenizer set it themselves.
    os.environ.pop("TIKTOKEN_CACHE_DIR", None)


def pytest_collection_finish():
    """The imports of every test stay alive, so each full collection of garbage would scan them in vain."""
    gc.freeze()
