"""Types the walk-through into one shell, as a reader would, and checks what the page promises at each step."""

import contextlib
import json
import os
import re
import signal
import subprocess
import sys
from pathlib import Path

from tests.processes import ROOT, fetch, free_port, until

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
    """The page's ports may be taken, so its addresses are moved to free ones. Nothing else is changed."""

    def __init__(self, shell, screen, moves):
        self._shell, self._screen, self._moves = shell, screen, moves

    def type(self, block, seconds=120):
        """Return the exit status of the block's last command, and all that was printed meanwhile."""
        for written, moved in self._moves.items():
            block = block.replace(written, moved)
        start = len(self._screen.read_text())
        print(block, 'echo "[exit $?]"', sep="", file=self._shell.stdin, flush=True)
        done = until(lambda: re.search(r"(.*)\[exit (\d+)\]", self._screen.read_text()[start:], re.S), seconds, block)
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


def walk(route, folder, moves, cause, seconds=120, **variables):
    proxy, admin = (f"127.0.0.1:{free_port()}" for _ in range(2))
    page = steps(route)

    def status():
        return json.loads(fetch(f"http://{admin}/api/status"))

    def firing():
        return {(rule["rule"], rule["slice"]) for rule in status()["rules"] if rule["state"] == "firing"}

    with terminal(folder, moves, SENTINEL_SERVER__LISTEN=proxy, SENTINEL_SERVER__ADMIN=admin, **variables) as shell:

        def do(number, statuses):
            done = [shell.type(block, seconds) for block in page.pop(number)]
            assert [code for code, _ in done] == statuses, done
            return [output for _, output in done]

        do(1, [0, 0])
        assert "Saved the baseline to baseline.json" in do(2, [0])[0]

        do(3, [0])
        assert "demo" in fetch(f"http://{admin}/")
        assert firing() == set()
        question = {"model": "demo", "messages": [{"role": "user", "content": "What is 2 + 3?"}], "max_tokens": 16}
        assert json.loads(fetch(f"http://{proxy}/v1/chat/completions", question, seconds))["choices"]

        do(4, [0])
        alert, report, gate = do(5, [0, 1, 1])
        assert re.search(r"critical.*\d+% .*\d+% now", alert), alert
        assert "AccuracyDrop" in report
        assert cause in gate
        until(lambda: {("AccuracyDrop", "arithmetic"), ("ServerChanged", cause)} <= firing(), seconds)

        *mending, stop = page[6]
        page[6] = mending
        do(6, [0, 0])
        until(lambda: any(past["rule"] == "AccuracyDrop" and past["resolved"] for past in status()["history"]))
        assert shell.type(stop + "wait $SENTINEL\n")[0] == 0
    assert page == {}


def test_with_no_model_the_walk_leads_from_a_baseline_to_a_page_and_its_end(tmp_path):
    address = f"127.0.0.1:{free_port()}"
    moves = {"127.0.0.1:8000": address, "sentinel simulate": f"sentinel simulate --listen {address}"}
    walk("no model", tmp_path, moves, "numerics")
