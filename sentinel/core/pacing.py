"""Long computations give way to the relay."""

import threading
import time

_SPELL = 0.001
_local = threading.local()


def give_way() -> None:
    """Call it often in a long loop. On a worker thread it naps after each millisecond of work.

    Dropping the interpreter lock isn't enough where the relay shares the worker's core: each time that it wakes, it
    waits for the rest of the worker's time slice.
    """
    if time.monotonic() > getattr(_local, "until", 0.0) and threading.current_thread() is not threading.main_thread():
        time.sleep(_SPELL)
        _local.until = time.monotonic() + _SPELL
