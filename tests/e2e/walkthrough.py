"""The walk-through's commands, and a shell to type them into."""

import contextlib
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.processes import ROOT, until

PAGE = (ROOT / "docs/walkthrough.md").read_text()
ROUTES = ("Ollama", "vLLM", "no model")


def steps(route):
    """By the number of each step, its blocks of commands: those for everyone, and those for this route."""
    found = {}
    for number, text in re.findall(r"^## (\d)\. (.*?)(?=^## |\Z)", PAGE, re.DOTALL | re.MULTILINE):
        blocks = re.findall(r"^(?:\*\*With ([\w ]+)[^\n]*\n\n)?```sh\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
        assert [label for label, _ in blocks if label] in ([], list(ROUTES))
        found[int(number)] = [block for label, block in blocks if label in ("", route)]
    return found


class Terminal:
    """It types a block as written, but for `moves`: a test can't count on the page's ports, or download its model."""

    def __init__(self, shell, screen, moves):
        self._shell, self._screen, self._moves = shell, screen, moves

    def type(self, block):
        """Return the exit status of the block's last command, and all that was printed meanwhile."""
        for written, moved in self._moves.items():
            block = block.replace(written, moved)
        start = len(self._screen.read_text())
        print(block, 'echo "[exit $?]"', sep="", file=self._shell.stdin, flush=True)
        done = until(lambda: re.search(r"(.*)\[exit (\d+)\]", self._screen.read_text()[start:], re.S), 120, block)
        assert "Traceback" not in done[1], done[1]
        return int(done[2]), done[1]


@contextlib.contextmanager
def terminal(folder, moves, **variables):
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"} | variables
    with (
        (folder / "screen").open("a") as screen,
        subprocess.Popen(
            ["bash"],
            stdin=subprocess.PIPE,
            stdout=screen,
            stderr=screen,
            text=True,
            cwd=folder,
            env=environment,
            start_new_session=True,
        ) as shell,
    ):
        try:
            yield Terminal(shell, folder / "screen", moves)
        finally:
            os.killpg(shell.pid, signal.SIGKILL)
