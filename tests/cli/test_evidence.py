"""`sentinel ask` and `sentinel explain`, on what a real monitor logged."""

import contextlib
import json
import shlex
from dataclasses import replace
from random import Random

import pytest

from sentinel.alerting.event import MAX_EVENT_BYTES, AlertEvent
from sentinel.app.again import ask_again, from_example
from sentinel.app.probing import open_endpoint
from sentinel.app.session import Session
from sentinel.baseline.bank import Entry, build, digest_of
from sentinel.baseline.names import QuestionName
from sentinel.core.clock import steady
from sentinel.core.errors import InputError
from sentinel.core.observation import Example
from sentinel.probes.catalogue import FAMILIES
from sentinel.probes.paths import paths
from sentinel.store.events import read_events
from tests.cli.commands import sentinel
from tests.endpoint import completion, eventually, firing, quick_settings, refusal, scripted, sidecar
from tests.telemetry.receiver import attributes, receiving

EVENT = AlertEvent(
    "sentinel.alert.firing", 1, 1e9, "vllm-1", "http://127.0.0.1:1", "AccuracyDrop", "critical", "accuracy_drop",
    "simulated", "arithmetic", 1e9, "It fell.", examples=(Example(1e9, "arithmetic", "add2", "1 + 1?", "2", "3 é"),),
)  # fmt: skip
LINE = EVENT.line()


def named(family, level, seed=7, wording=None):
    question = build(family, level, seed, wording)
    return question, str(QuestionName(family.name, level, 300, "chat", Entry(digest_of(question), seed, wording)))


def test_every_generated_question_comes_back_from_its_name():
    rng = Random(1)
    for family in (*FAMILIES.values(), *paths([0.35, "default"])):
        for level in family.baseline_levels if family.plain and not family.needs_tasks else ():
            wording = rng.randrange(family.wordings) if family.wordings > 1 else None
            question, name = named(family, level, rng.getrandbits(48), wording)
            assert shlex.quote(name) == name
            _, again = QuestionName.parse(name).build(())
            assert (again.prompt, again.expected) == (question.prompt, question.expected)


async def test_ask_refuses_a_baseline_whose_settings_it_would_not_use(tmp_path):
    _, name = named(FAMILIES["arithmetic"], "add2")
    async with scripted() as endpoint:
        flags = "--upstream", endpoint.url
        recording = "--probes", "arithmetic", "--trials", 0, "--max-tokens", 5000
        await sentinel("check", *flags, *recording, "--save-baseline", tmp_path / "b.json")
        endpoint.mind.accuracy = 1.0
        held = await sentinel("ask", name, *flags, "--baseline", tmp_path / "b.json")
        mistyped = await sentinel("ask", name, *flags, "--baseline", tmp_path / "b.json", "--model", "simulatd")
    assert (held.returncode, mistyped.returncode) == (0, 2)
    assert "no baseline for 'simulatd'; choose one of 'simulated'" in mistyped.stderr


async def test_ask_tells_a_right_answer_from_a_wrong_one_and_both_from_none():
    question, name = named(FAMILIES["arithmetic"], "add2")
    async with scripted() as endpoint:
        flags = "--upstream", endpoint.url
        endpoint.mind.accuracy = 1.0
        right = await sentinel("ask", name, *flags)
        endpoint.script = lambda request: completion("It is -1.\x1b[2J\nRight")
        wrong = await sentinel("ask", name, *flags)
        endpoint.script = lambda request: refusal(503, "busy")
        unanswered, damaged = await sentinel("ask", name, *flags), await sentinel("ask", f"{name}0", *flags)
    assert [done.returncode for done in (right, wrong, unanswered, damaged)] == [0, 1, 2, 2]
    assert endpoint.received[0].text == question.prompt.last_user_text
    assert (right.stdout.split()[0], wrong.stdout.split()[0]) == ("Right", "Wrong")
    assert "It is -1.\\x1b[2J\n              Right" in wrong.stdout
    assert "Its answer was read as -1." in wrong.stdout
    assert "503" in unanswered.stderr
    assert "doesn't build that question" in damaged.stderr


@pytest.mark.parametrize(
    "written", ["", "arithmetic", "arithmetic/add2/64/chat/12", "a/b/1/smoke/0123456789", "x" * 10**6]
)
def test_a_name_that_is_cut_short_is_refused(written):
    with pytest.raises(ValueError, match="copy all of it"):
        QuestionName.parse(written)


async def test_an_alerts_event_reaches_the_log_and_the_collector_and_is_asked_again(tmp_path, caplog, monkeypatch):
    tasks = tmp_path / "tasks.yaml"
    tasks.write_text("- {prompt: 'Name the MARKER colour.', expected: blue}")
    probes = {"enabled": ["composition", "tasks"], "levels": {"composition": ["hops2"]}}
    rules = {"CompositionRatioHigh", "TaskAccuracyLow"}
    async with receiving(monkeypatch) as collector, scripted() as endpoint:
        endpoint.mind.faults.add("composition")
        endpoint.script = lambda request: completion("Red.") if "MARKER" in request.text else None
        async with sidecar(endpoint.url, probes=probes, files={"tasks": tasks}) as running:
            await eventually(lambda: firing(running) >= rules)
        (log := tmp_path / "pod.log").write_text(caplog.text)
        flags = "explain", log, "--upstream", endpoint.url, "--rule"
        still = await sentinel(*flags, "TaskAccuracyLow")
        endpoint.mind.faults.clear()
        endpoint.mind.accuracy = 1.0
        mended = await sentinel(*flags, "CompositionRatioHigh")
    assert (still.returncode, mended.returncode) == (1, 0)
    assert "Reply now:  Red." in still.stdout
    assert "got 3 of 3 questions right" in mended.stdout
    sent = {attributes(record)["sentinel.rule"]: record for record in collector.events}
    assert {record.event_name for record in collector.events} == {"sentinel.alert.firing"}
    assert len(collector.events) == len(sent) == len(rules)
    assert sent["CompositionRatioHigh"].body.string_value in caplog.text
    assert b"MARKER" not in collector.raw


@pytest.mark.parametrize(
    "text",
    [
        f"2026-01-01 INFO listening\n{LINE}\n",
        f"[pod/vllm-1/sentinel] 2026-01-01T00:00:00Z {LINE}\r\n",
        json.dumps({"log": f"{LINE}\n", "stream": "stderr"}),
        json.dumps({"resourceLogs": [{"eventName": EVENT.event, "body": {"stringValue": LINE}}]}),
        json.dumps(json.loads(LINE), indent=2, ensure_ascii=False),
        json.dumps([{"line": LINE}], indent=2),
        json.dumps([{"line": LINE}]),
        json.dumps(json.loads(LINE) | {"added_later": 1}),
    ],
)
def test_an_event_is_found_however_a_collector_kept_it(tmp_path, text):
    (tmp_path / "log").write_text(text)
    found = read_events(tmp_path / "log")
    assert (found.events, found.damaged) == ([EVENT], [])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("INFO listening\n", "log: no alert fired or resolved"),
        (f"\n{LINE[:-40]}\n", "log:2: "),
        (LINE.replace('"version": 1', '"version": 2'), "log:1: this event is from a later version"),
        (LINE.replace("1000000000.0", "1e15"), "log:1: a time in this event"),
        (LINE.replace('"critical"', "7"), "log:1: .*severity"),
    ],
)
def test_a_log_with_no_sound_event_says_why(tmp_path, text, cause):
    (tmp_path / "log").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_events(tmp_path / "log")


async def test_a_report_pairs_an_alert_with_its_end_and_outlasts_a_cut_line(tmp_path):
    ended = replace(EVENT, event="sentinel.alert.resolved", time=1e9 + 300, reason="it was rolled back")
    warning = replace(EVENT, rule="NoiseDropHigh", severity="warning")
    change = replace(warning, rule="ServerChanged", signal="server_change")
    (tmp_path / "log").write_text("\n".join([warning.line(), LINE, LINE[:200], LINE, change.line(), ended.line()]))
    done = await sentinel("explain", tmp_path / "log")
    assert done.returncode == 0
    assert "log:3: " in done.stderr
    assert "Left out: NoiseDropHigh." in done.stdout
    assert "Fired at 2001-09-09 01:46:40 UTC, and resolved 5m later: it was rolled back.\n" in done.stdout


def test_an_event_stays_one_short_line_and_its_command_is_never_run():
    long = replace(EVENT.examples[0], curl="x" * 40_000, reply="a\nb\u2028")
    line = replace(EVENT, examples=(long, long, replace(long, curl="short"))).line()
    assert (len(line.splitlines()), line.count('"curl"')) == (1, 2)
    assert len(line) < MAX_EVENT_BYTES
    with pytest.raises(ValueError, match="doesn't hold its request"):
        from_example(replace(long, curl="touch x"), ())


@pytest.mark.parametrize("route", ["/v1/chat/completions", "/api/chat"])
async def test_the_request_of_every_familys_example_is_sent_again_as_it_was(route):
    async with scripted() as endpoint:
        endpoint.mind.accuracy, endpoint.mind.seed = 0.5, 1
        settings = quick_settings(endpoint.url, upstream={"probe_path": route}, probes={"max_context_tokens": 600})
        families = [family for family in FAMILIES.values() if not family.needs_tasks]
        async with contextlib.aclosing(open_endpoint(settings)) as opened:
            session = Session(settings, families, opened, steady)
            model = session.registry.model("simulated")
            for family in families:
                call = (await session.client.trials.probe(model, family)).calls[-1]
                sent = endpoint.received[-1].body
                asked = await ask_again(session, model, from_example(session.caller.example(call, ""), ()))
                assert (endpoint.received[-1].path, endpoint.received[-1].body) == (route, sent)
                assert asked.outcome in (None, call.grade.outcome)
