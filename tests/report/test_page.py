import json
import re
import shlex
import subprocess
import sys
from dataclasses import replace
from html.parser import HTMLParser
from urllib.parse import quote

import pytest

from sentinel.alerting.views import Alert
from sentinel.core.observation import Example
from sentinel.report.page import bars, failure_map, plots, trend
from sentinel.report.page.render import render_page
from sentinel.report.view import (
    BaselineResult,
    CalibrationResult,
    ConfidenceBin,
    LaunchVerdict,
    ModelStatus,
    PastAlert,
    Report,
    ServerChange,
    SignalResult,
    Trend,
    TrendPoint,
    UnfinishedTrial,
)
from sentinel.stats.intervals import NO_READING, Reading, read_sums

NOW = 1_800_000_000.0
SPENT = {"tokens_spent": 250, "tokens_per_hour": 1000}
HOSTILE = "\"'></pre></title></svg><script>document.title='taken'</script><img src=/taken>{{ 7*7 }}&amp;"


def rate(right, trials):
    return read_sums("rate", trials, right, 0)


def result(rule="RecallLow", state="ok", **changes):
    plain = Alert(rule, "warning", "context_recall", "m", "middle", state, rate(9, 10), "below 80%", 0.8, "Says.")
    return replace(plain, **changes)


def report(*rules, **changes):
    return Report(
        **{"mode": "run", "time": NOW, "upstream": "http://model", "models": ("m",), "rules": rules} | SPENT | changes
    )


def report_full_of(text, mode="run"):
    """Every field that an endpoint, a caller or a file can fill holds this text."""
    example = Example(NOW, *[text] * 8)
    firing = result(state="firing", model=text, slice=text, summary=text, advice=text, examples=(example,))
    return report(
        firing,
        result("Silent", "no_data", model=text, reason=text, reading=NO_READING),
        mode=mode,
        upstream=text,
        models=(text, "m"),
        signals=(SignalResult("task_accuracy", text, text, rate(1, 2)),),
        levels=(SignalResult("context_recall", text, "start", rate(1, 2), text),),
        calibration=(CalibrationResult(text, 0.25, (ConfidenceBin(0.9, 0.5, 10),)),),
        baselines=(BaselineResult(text, "pinned", NOW, text, text, 9, 10, 48, 0.2),),
        problems=(UnfinishedTrial(text, text, text, text),),
        notices=(text,),
        model_states=(ModelStatus(text, "unanswered", text, NOW, "running", False, text, (text,)),),
        edits=(f"Edit {text}",),
        history=(PastAlert("Gone", text, "critical", NOW - 9, NOW, text, None, None, (text, text), (example,), text),),
        server_changes=(ServerChange(NOW, text, "changed", text, text),),
        trends=(Trend(text, (TrendPoint(NOW - 30, 2, 1, 1, 1, 1),)),),
    )


class Page(HTMLParser):
    def __init__(self, view, model=""):
        super().__init__()
        self.html, self.tags, self.text = render_page(view, model), [], ""
        self.feed(self.html)
        self.words = " ".join(self.text.split())
        self.title = re.search("<title>(.*) · Sentinel", self.html)[1]
        self.tone = re.search(r'class="headline (\w+)', self.html)[1]
        self.alerts = [attributes["id"].removeprefix("alert-") for tag, attributes in self.tags if tag == "article"]

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.text += data


@pytest.mark.parametrize(
    "rules",
    [
        [],
        [result(state="no_data", reading=NO_READING)],
        [result(state="no_data", reason="no trial in the last 1d")],
        [result(signal="probe_errors"), result("Same", signal="fingerprint_change")],
        [result(signal="prompt_tokens"), result("Json", signal="reply_invalid_json")],
        [result(signal="prompt_tokens", state="firing", severity="info")],
        [result(limit="absent for 30m", threshold=None, reading=NO_READING)],
    ],
)
@pytest.mark.parametrize("mode", ["run", "check"])
def test_the_headline_never_calls_silence_health(rules, mode):
    page = Page(report(*rules, mode=mode))
    assert page.tone == "silent"
    assert "Silence is not health" in page.words


@pytest.mark.parametrize(
    ("view", "tone", "title"),
    [
        (report(result()), "ok", "No alert is firing"),
        (report(result(state="pending")), "pending", "No alert is firing, with 1 rule pending"),
        (report(result(), notices=("Probes are paused.",)), "unsure", "No alert is firing, but see the notice"),
        (report(result(), models=("m", "n")), "silent", "No alert is firing, but 1 of 2 models went unmeasured"),
        (report(result(state="firing", severity="info")), "ok", "No warning or critical alert is firing"),
        (report(result(state="firing"), result(state="firing", slice="end")), "warning", "1 warning firing"),
        (
            report(result(state="firing"), result("Drop", "firing", severity="critical")),
            "critical",
            "1 critical alert and 1 warning firing",
        ),
        (report(result(reading=rate(9, 9))), "unsure", "No alert is firing, but it is too early to tell"),
        (report(result(stale=True)), "silent", "No probe has measured the model"),
        (report(result(), model_states=(ModelStatus("m", "stale"),)), "silent", "No fresh answer from m"),
        (
            report(result(), model_states=(ModelStatus("m", "fresh", paging="Soon."),)),
            "unsure",
            "No alert is firing, but Sentinel can&#39;t page yet",
        ),
        (report(result(state="within"), mode="check"), "ok", "No limit is crossed"),
        (report(result(state="crossed"), mode="check"), "warning", "1 limit crossed"),
        (
            report(result(state="inconclusive"), mode="check"),
            "unsure",
            "No limit is crossed, but 1 rule is not settled",
        ),
    ],
)
def test_the_headline_says_how_things_stand(view, tone, title):
    page = Page(view)
    assert (page.tone, page.title) == (tone, title)


def test_alerts_come_once_for_each_rule_and_critical_first():
    slices = [result("Warning", "firing", slice=f"s{index}", reading=rate(index, 10)) for index in range(6)]
    info, critical = result("Info", "firing", severity="info"), result("Critical", "firing", severity="critical")
    page = Page(report(result("Fine"), info, *reversed(slices), critical))
    assert page.alerts == ["Critical", "Warning", "Info"]
    assert re.search("s0 .* s1 .* s2 .* 3 more firing .* s3 ", page.words)


def test_evidence_is_bounded_and_shows_each_slice_before_a_second_of_any():
    def firing(name):
        examples = tuple(Example(NOW, question=f"ask-{name}{n}", curl=f"curl {name}{n}") for n in range(3))
        return result(state="firing", slice=name, examples=examples)

    assert re.findall(r"ask-(\w+)", Page(report(*map(firing, "abc"))).text) == ["a0", "b0", "c0", "a1", "b1"]


def test_an_alert_shows_its_evidence_and_advice():
    example = Example(NOW, "context", "5k", "Which code?", "12345", "54321", "In the middle.", "curl -d 'a  b'")
    page = Page(report(result(state="firing", advice="Retrieve.", since=NOW - 600, examples=(example,))))
    assert re.search("for 10 min.*Retrieve.*Which code.*12345.*54321.*In the middle", page.words)
    assert example.curl in page.text


@pytest.mark.parametrize(("mode", "model"), [("run", ""), ("run", "{}"), ("run", "no {}"), ("check", "")])
def test_outside_text_adds_no_markup_anywhere(mode, model):
    hostile, harmless = (Page(report_full_of(it, mode), model.format(it)) for it in (HOSTILE, "!marker"))
    assert str(hostile.tags) == str(harmless.tags).replace("%21marker", quote(HOSTILE, safe=""))
    quoted = harmless.text.replace("'!marker'", shlex.quote(HOSTILE))
    assert hostile.text == quoted.replace("!marker", HOSTILE)
    assert hostile.text.count(HOSTILE) > 15


def test_characters_that_hide_or_reorder_text_are_spelt_out():
    html = render_page(report_full_of(text := "a\u202eb\x00\ud800"), text)
    assert r"a\u202eb\x00\ud800" in html
    assert not re.search("[\u202e\x00\ud800]", html)


def test_half_of_a_surrogate_pair_is_spelt_out_in_the_json_and_other_text_is_kept():
    written = report_full_of("é\ud800").to_json().encode()
    assert json.loads(written) == json.loads(report_full_of(r"é\ud800").to_json())


def test_the_page_points_at_nothing_outside_and_its_links_lead_somewhere():
    page = Page(report_full_of("text", "check"))
    ids = [attributes["id"] for _, attributes in page.tags if "id" in attributes]
    targets = {value for _, attributes in page.tags for name, value in attributes.items() if name in ("href", "src")}
    assert len(ids) == len(set(ids))
    assert targets - {f"#{name}" for name in ids} == {"data:,"}
    assert not re.search(r"<script|url\(|@import|refresh", page.html)


def test_what_went_unmeasured_is_shown_with_its_reason():
    silent = result(state="no_data", model="", slice="", reading=NO_READING, reason="the family is not enabled")
    stopped = (UnfinishedTrial("m", "code", "easy", "it refused"), UnfinishedTrial("m", "noise", "", "it refused"))
    words = Page(report(silent, problems=stopped, notices=("Probes are paused.",))).words
    assert re.search("Probes are paused.*Not measured: it refused code easy, noise", words)
    assert "the family is not enabledRecallLow below 80%" in words


def test_baselines_spend_and_the_brier_score_are_shown():
    words = Page(report_full_of("x"), "x").words
    for expected in ("x: pinned", "9 of 104820%", "250 tokens in the last hour, 25% of the budget", "score 0.250"):
        assert expected in words


@pytest.mark.parametrize(
    ("signal", "limit", "threshold", "reading", "expected"),
    [
        ("context_recall", "below 80%", 0.8, (0.5, 0.4, 0.6), (((0, 80),), (80,), (40, 60), 50)),
        ("probe_errors", "above 0%", 0.0, (0.0, 0.0, 0.1), (((0, 100),), (0,), (0, 10), 0)),
        ("format_gap", "beyond 20%", 0.2, (-0.5, -0.6, 0.0), (((0, 40), (60, 100)), (40, 60), (20, 50), 25)),
        ("composition_ratio", "above 2", 2, (None, 4.0, None), (((40, 100),), (40,), (80, 100), 100)),
        ("noise_drop", "above 10%", 0.1, (None, None, 1.0), (((40, 100),), (40,), (0, 100), None)),
        ("prompt_steps", "above 0", 0.0, (7.0, None, None), (((0, 100),), (0,), None, 100)),
    ],
)
def test_a_bar_shades_the_side_that_alerts(signal, limit, threshold, reading, expected):
    shown = result(signal=signal, limit=limit, threshold=threshold, reading=Reading(*reading, 10))
    assert bars.draw(shown) == bars.Bar(*expected)
    assert 'class="zone"' in render_page(report(shown))


def test_the_map_puts_each_models_worst_state_in_the_signals_cell():
    view = report(
        result(slice="start"),
        result(state="firing"),
        result(model="n"),
        result("Digits", signal="prompt_digits"),
        signals=tuple(SignalResult("spatial_accuracy", "m", f"s{right}", rate(right, 4)) for right in (3, 1)),
    )

    def filled(model):
        drawn = failure_map.draw(view, model)
        return {(r, c): [e.word for e in drawn[r][c]] for r in drawn for c in drawn[r] if drawn[r][c]}

    assert filled("m") == {
        ("informal", "fundamental"): ["firing"],
        ("embodied", "fundamental"): ["25% of 4 trials at worst, no rule"],
    }
    assert filled("n") == {("informal", "fundamental"): ["ok"]}


def test_plots_order_sizes_by_number_pool_slices_and_keep_models_apart():
    levels = [
        SignalResult("arithmetic_accuracy", "m", "chain12", rate(1, 10), "chain12"),
        SignalResult("arithmetic_accuracy", "m", "chain3", rate(10, 10), "chain3"),
        SignalResult("arithmetic_accuracy", "m", "live_chain3", rate(10, 30), "chain3"),
        SignalResult("arithmetic_accuracy", "n", "chain3", rate(0, 99), "chain3"),
        SignalResult("arithmetic_accuracy", "m", "mul3x2", rate(3, 4), "mul3x2"),
        SignalResult("context_recall", "m", "middle", rate(1, 4), "5k"),
    ]
    drawn = plots.draw(report(levels=tuple(levels)), "m")
    points = [[(name, p.label, p.reading.value) for name, line in plot.lines for p in line] for plot in drawn]
    assert points == [[], [("", "3", 0.5), ("", "12", 0.1)], [], [("", "3×2", 0.75)], [("middle", "5k", 0.25)], [], []]


def test_entropy_is_plotted_on_an_axis_of_its_own_beside_accuracy():
    curve = {"10": (Reading(0.15, 0.125, 0.175, 8), rate(2, 8)), "2": (Reading(0.05, 0.04, 0.06, 8), rate(8, 8))}
    levels = tuple(
        SignalResult(signal, "m", count, reading, "negatives10")
        for count, pair in curve.items()
        for signal, reading in zip(("noise_entropy", "noise_accuracy"), pair, strict=True)
    )
    page = Page(report(levels=levels))
    heights = [float(attributes["cy"]) for tag, attributes in page.tags if tag == "circle"]
    assert heights == [plots.FRAME.y(share) for share in (0.25, 0.75, 1, 0.25)]
    assert "0% 5% 10% 15% 20% 2 10 hard negatives" in page.words
    assert "15.0%12.5% to 17.5%" in page.words


@pytest.mark.parametrize(("verdict", "tone"), [("launch", "ok"), ("dont_launch", "critical"), ("not_known", "unsure")])
def test_the_verdict_of_a_check_is_its_heading_with_the_reasons(verdict, tone):
    page = Page(
        report(result(state="within"), mode="check", launch=LaunchVerdict(verdict, "The verdict", ("One.", "Two."), 0))
    )
    assert (page.tone, page.title) == (tone, "The verdict")
    assert re.search("<h1>.*The verdict</h1>.*<li>One.</li><li>Two.</li>", page.html, re.S)


def test_every_rule_has_one_anchor_whether_it_fires_has_fired_is_quiet_or_has_no_data():
    past = [PastAlert(rule, "m", "warning", NOW - age, NOW, "Said.") for rule in ("Fires", "Fired") for age in (5, 9)]
    silent = [result("Silent", "no_data", slice=it, reason=it) for it in "ab"]
    rules = result("Fires", "firing"), result("Fired"), result("Quiet"), result("Early", reading=rate(1, 1)), *silent
    page = Page(report(*rules, history=tuple(past)))
    anchors = [(it["id"], tag) for tag, it in page.tags if it.get("id", "").startswith("alert-")]
    assert anchors == [
        ("alert-Fires", "article"),
        ("alert-Fired", "li"),
        *((f"alert-{name}", "span") for name in ("Quiet", "Early", "Silent")),
    ]


def test_an_alert_that_names_no_model_is_in_every_models_view_and_never_said_to_be_for_unknown():
    view = report(result("Errors", "firing", model="unknown"), models=("m", "n"))
    for model in ("", "m", "n", "unknown"):
        page = Page(view, model)
        assert (page.alerts, "unknown" in page.words) == (["Errors"], False)


def test_readings_over_time_pool_few_trials_and_break_at_a_long_silence():
    def minutes(start, right):
        return [TrendPoint(NOW - start + 60 * minute, 1, 1, 10, right, 9) for minute in range(4)]

    tallies = (*minutes(10_000, 9), *minutes(600, 5))
    close, whole = trend.draw(report(trends=(Trend("m", tallies),)))
    shares = {name: [[dot.share for dot in run] for run in runs] for name, _, runs in whole.lines}
    assert shares == {"right in the baseline": [[0.9], [0.9]], "right on this server": [[0.9], [0.5]]}
    assert (close.title, [dot.trials for dot in close.lines[1][2][0]]) == ("The last 10 min", [20, 20])


def test_the_template_engine_is_not_loaded_until_a_page_is_asked_for():
    code = "import sys, sentinel.report.routes; sys.exit(bool({'jinja2', 'markdown_it'} & sys.modules.keys()))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
