"""Types the walk-through into one shell, as a reader would, and checks what the page promises at each step."""

import json
import re

from tests.e2e.walkthrough import steps, terminal
from tests.processes import fetch, free_port, until


def test_with_no_model_the_walk_leads_from_a_baseline_to_a_page_and_its_end(tmp_path):
    model, proxy, admin = (f"127.0.0.1:{free_port()}" for _ in range(3))
    moves = {"127.0.0.1:8000": model, "sentinel simulate": f"sentinel simulate --listen {model}"}
    page = steps("no model")

    def status():
        return json.loads(fetch(f"http://{admin}/api/status"))

    def firing():
        return {(rule["rule"], rule["slice"]) for rule in status()["rules"] if rule["state"] == "firing"}

    with terminal(tmp_path, moves, SENTINEL_SERVER__LISTEN=proxy, SENTINEL_SERVER__ADMIN=admin) as shell:

        def do(number, statuses):
            done = [shell.type(block) for block in page.pop(number)]
            assert [code for code, _ in done] == statuses, done
            return [output for _, output in done]

        do(1, [0, 0])
        assert "Baseline recorded" in do(2, [0])[0]

        do(3, [0])
        assert "demo" in fetch(f"http://{admin}/")
        until(lambda: [model["state"] for model in status()["model_states"]] == ["ok"])
        question = {"model": "demo", "messages": [{"role": "user", "content": "What is 2 + 3?"}], "max_tokens": 16}
        assert json.loads(fetch(f"http://{proxy}/v1/chat/completions", question))["choices"]

        do(4, [0])
        alert, report, gate = do(5, [0, 1, 1])
        assert re.search(r"critical.*\d+% .*\d+% now", alert), alert
        assert "AccuracyDrop" in report
        assert "Reply now" in report
        assert "numerics" in gate
        until(lambda: {("AccuracyDrop", "arithmetic"), ("ServerChanged", "numerics")} <= firing())

        stop = page[6].pop()
        do(6, [0, 0])
        until(lambda: any(past["rule"] == "AccuracyDrop" and past["resolved"] for past in status()["history"]))
        assert shell.type(stop + "wait $SENTINEL\n")[0] == 0
    assert page == {}
