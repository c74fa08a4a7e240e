"""The page in headless Chromium, as an on-call engineer finds it."""

import asyncio
import contextlib
import json
import re
import shlex
import time
from dataclasses import replace
from urllib.parse import quote

import aiohttp
import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from yarl import URL

from sentinel.core.observation import Example
from sentinel.report.page.render import render_page
from sentinel.report.view import SignalResult
from sentinel.stats.intervals import Reading, read_sums
from tests import virtual_time
from tests.e2e.browser import HEIGHT, PHONE, chromium
from tests.endpoint import eventually, get, scripted, sidecar
from tests.processes import sentinel_run
from tests.report.test_page import HOSTILE, NOW, rate, report, report_full_of, result
from tests.simulation import SimulatedCaller, saved_baseline, settings

MODELS = ("org/large 70B+chat", "small:7b", "third", "fourth", "fifth")
GREEN = "rgb(23, 112, 58)"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with chromium(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(scope="module")
def baseline(tmp_path_factory):
    config = settings(probes={"enabled": ["arithmetic"]}, baseline={"trials": 40})
    file = virtual_time.run(saved_baseline(config, SimulatedCaller()))
    copies = tuple(file.models[0].model_copy(update={"model": name, "fingerprints": None}) for name in MODELS)
    path = tmp_path_factory.mktemp("baseline") / "baseline.json"
    path.write_text(file.model_copy(update={"models": copies}).model_dump_json())
    return path


@pytest.fixture
def show(browser, tmp_path):
    def open_file(html, **how):
        (tmp_path / "page.html").write_text(html)
        return browser.open((tmp_path / "page.html").as_uri(), **how)

    return open_file


class Serving:
    """Gives the simulated model many names, of which some are `broken`."""

    def __init__(self, endpoint):
        self.endpoint, self.broken, self.delay, self.is_hung = endpoint, set(), 0.0, False
        endpoint.script = self.script

    async def script(self, request):
        await asyncio.sleep(self.delay)
        await eventually(lambda: not self.is_hung, 600)
        self.endpoint.mind.accuracy = float(request.body["model"] not in self.broken)
        request.body["model"] = "simulated"


@contextlib.asynccontextmanager
async def behind_a_prefix(admin):
    async def forward(request):
        target = URL(f"http://{admin}{request.raw_path.removeprefix('/pod')}", encoded=True)
        async with aiohttp.request("GET", target) as reply:
            return web.Response(status=reply.status, body=await reply.read(), headers=reply.headers)

    async with RawTestServer(forward) as server:
        yield str(server.make_url("/pod/"))


def visit(browser, url, **how):
    return asyncio.to_thread(browser.open, url, **how)


def green(page):
    """The text of all that is drawn in green."""
    colours = "[getComputedStyle(it).color, getComputedStyle(it).borderTopColor]"
    return [text for text in page.each("body *", f"{colours}.includes('{GREEN}') && it.textContent") if text]


def overflow(page):
    return page.value("document.documentElement.scrollWidth - innerWidth")


def landed(page):
    """The text of what the address's anchor has brought into view."""
    (top,) = page.each(":target", "it.getBoundingClientRect().top")
    assert -1 < top < HEIGHT
    return page.texts(":target")[0]


def sights(running):
    return {status.sight for status in running.report().model_states if status.model in running.report().models}


def paged(running):
    return {name for name in MODELS for rule, _ in running.monitor.engine.fallen(name) if rule == "AccuracyDrop"}


def is_judged(running):
    return any(it.signal == "accuracy_drop" and it.reading.trials >= 10 for it in running.report().rules)


async def test_nothing_is_green_during_a_hang_after_a_drain_or_on_saved_state(browser, baseline, tmp_path):
    ahead, files = 0, {"baseline": baseline, "state_dir": tmp_path}
    sections = {"probes": {"models": ["third"]}, "files": files, "clock": lambda: time.time() + ahead}
    async with scripted() as endpoint:
        serving = Serving(endpoint)
        async with sidecar(endpoint.url, **sections) as running:
            await eventually(lambda: is_judged(running))
            serving.delay = 0.1
            page = await visit(browser, url := f"http://{running.admin}/")
            assert "No alert is firing" in green(page)[0]
            assert re.fullmatch(r"✓ ok third last answer \d+ s ago", page.texts(".model")[0])

            serving.is_hung = True
            await asyncio.sleep(0.3)
            ahead += 45
            page = await visit(browser, url)
            assert (green(page), page.texts("h1")) == ([], ["○ Probes of third get no answer"])
            assert int(re.search(r"last answer (\d+) s ago", page.texts(".model")[0])[1]) >= 45

            serving.is_hung = False
            await eventually(lambda: sights(running) == {"fresh"})
            running.drain()
            await eventually(lambda: sights(running) == {"stopped"})
            page = await visit(browser, url)
            assert (green(page), page.texts("h1")) == ([], ["○ Probes have stopped"])
            assert "was drained" in page.texts(".headline")[0]

        serving.is_hung = True
        async with sidecar(endpoint.url, **sections) as running:
            page = await visit(browser, f"http://{running.admin}/")
            assert (green(page), page.texts(".model")[0]) == ([], "○ starting third no answer since the start")
            assert page.texts("#rule-AccuracyDrop .state")[0] == "○ was ok"


async def test_five_models_two_faults_and_their_fingerprints_after_a_restart(browser, baseline, tmp_path):
    broken = MODELS[0], MODELS[-1]
    sections = {"probes": {"models": MODELS}, "files": {"baseline": baseline, "state_dir": tmp_path}}
    links = {name: f"?model={quote(name, safe='')}#alert-AccuracyDrop" for name in broken}
    async with scripted() as endpoint:
        serving = Serving(endpoint)
        serving.broken = set(broken)
        async with sidecar(endpoint.url, **sections) as running, behind_a_prefix(running.admin) as root:
            await eventually(lambda: paged(running) == set(broken) and sights(running) == {"fresh"}, 120)
            serving.delay = 0.1
            page = await visit(browser, root)
            lines = dict(zip(page.texts(".model-name"), page.texts(".model"), strict=True))
            assert list(lines) == [*broken, *MODELS[1:-1]]
            for name in broken:
                assert re.fullmatch(r"✖ critical .* 100% before, 0% now last answer \d+ s ago", lines[name])
            assert page.each(".model", f"it.getBoundingClientRect().bottom < {HEIGHT}") == [True] * 5
            assert page.height() < 2 * HEIGHT
            commands = " ".join(page.each("#alert-AccuracyDrop .command", "it.textContent"))
            assert [name for name in MODELS if json.dumps(name) in commands] == list(broken)

            page = await visit(browser, f"{root}#alert-AccuracyDrop", width=PHONE)
            assert (overflow(page), page.height() < 3 * HEIGHT) == (0, True)
            assert [name for name in MODELS if name in landed(page)] == list(broken)
            for name in broken:
                page = await visit(browser, root + links[name], width=PHONE)
                assert re.search(f"100% before, 0% now.*Expected.*{re.escape(shlex.quote(name))}", landed(page))
                assert overflow(page) == 0
            assert all(link.startswith(root) for link in page.each("a", "it.href"))
            page = await asyncio.to_thread(browser.follow, "#alert-AccuracyDrop a[href^=runbook]")
            assert (landed(page), overflow(page)) == ("AccuracyDrop", 0)

            page = await visit(browser, f"{root}?model=gone#alert-AccuracyDrop")
            assert "knows no model named gone" in page.texts("#missing")[0]
            assert sorted(page.texts(".model-name")) == sorted(MODELS)

            serving.broken, serving.delay = set(), 0.0
            await eventually(lambda: not paged(running), 120)

        # One of the two is retired by now.
        sections["probes"] = {"models": MODELS[1:], "paused": True}
        async with sidecar(endpoint.url, **sections) as running:
            for name in broken:
                page = await visit(browser, f"http://{running.admin}/{links[name]}")
                assert re.search("AccuracyDrop fired, and resolved after .*100% before, 0% now", landed(page))
                assert json.dumps(name) in " ".join(page.each(":target .command", "it.textContent"))
                assert len(page.each(".trend .zone", "1")) == 1 <= len(page.each(".trend .line0 circle", "1"))
            status = json.loads(await get(f"http://{running.admin}/api/status"))
    past = [it for it in status["history"] if it["rule"] == "AccuracyDrop"]
    assert sorted(it["model"] for it in past) == sorted(broken)
    assert past[1]["fired"] < past[0]["fired"] < past[0]["resolved"]
    assert {(it["state"], it["last_answer"]) for it in status["model_states"]} == {("blind", None)}


async def test_edits_that_are_not_in_force_come_first_and_every_rule_is_in_the_runbook(browser, tmp_path):
    rules, config = tmp_path / "rules.yaml", tmp_path / "config.yaml"
    rules.write_text("version: 1\nrules: [{name: OurRecall, signal: context_recall, below: 90%}]\nextends: default\n")
    config.write_text("probes: {concurrency: 1}\n")
    async with scripted() as endpoint:
        with sentinel_run(endpoint.url, "--rules", rules, "--config", config) as running:
            await eventually(lambda: "can't page for 'simulated' yet" in running.output())
            assert "still learning a baseline" in (await visit(browser, running.admin)).texts("#paging")[0]
            rules.write_text("version: 1\nrules: [{name: OurRecall, signal: context_recall, belw: 90%}]\n")
            config.write_text("probes: {concurrency: 2}\n")
            await eventually(lambda: len(running.status()["edits"]) == 2)
            page = await visit(browser, running.admin, width=PHONE)
            assert re.search(
                r"rules.yaml:2: .*belw.*restart is needed to apply probes.concurrency", *page.texts("#edits")
            )
            edits, heading = page.each("#edits, h1", "it.getBoundingClientRect().top")
            assert edits < heading

            page = await visit(browser, f"{running.admin}/runbook#ourrecall")
            assert landed(page) == "OurRecall"
            assert "ContextRecallLow" in page.texts(":target ~ p a")
            anchors = {f"#{it}" for it in page.each("[id]", "it.id")}
            assert {link for link in page.each("main a", "it.getAttribute('href')") if "://" not in link} <= anchors


def test_numbers_are_plain_and_honest(show):
    example = Example(NOW, question="2 + 2?", curl="""printf %s '{}' | curl -H 'Key: '"$API_KEY" """, name="sum:1")
    drop = result("Drop", signal="accuracy_drop", model="it's", limit="above 10%", threshold=0.1, slice="all")
    fallen = replace(drop, state="firing", reading=Reading(0.23, 0.1, 0.4, 50), before=0.92, after=0.71)
    rules = (
        replace(fallen, examples=(example,)),
        replace(drop, rule="Gain", reading=Reading(-0.07, -0.09, 0.04, 30), before=0.9, after=0.96),
        replace(drop, rule="Noise", signal="noise_drop", reading=Reading(0.0, -4.43, 0.81, 2)),
        result("Once", model="it's", reading=rate(1, 1)),
    )
    page = show(render_page(report(*rules, models=("it's",))))
    page.each("details", "it.open = true")
    assert page.texts(".rule .reading") == [
        "92% before, 71% now 50 questions",
        "90% before, 96% now 30 questions",
        "0% at most 81%, 2 trials",
        "100% 21% to 100%, 1 trial",
    ]
    assert page.texts("#rule-Once .state") == ["… too early"]
    for_ask, for_curl = page.texts(".command + small")[:2]
    assert "SENTINEL_UPSTREAM__API_KEY" in for_ask
    assert "$API_KEY stands for the endpoint's key" in for_curl
    assert shlex.split(page.texts(".command")[0]) == [
        *("sentinel", "ask", "sum:1", "--model", "it's", "--upstream", "http://model")
    ]


def test_each_failing_path_has_its_own_hint(show):
    hints = {"path_stream": "Look at the detokeniser.", "path_tools": "Look at the tool parser."}
    paths = [result(state="firing", slice=it, advice=hint, summary=f"Fell. {hint}") for it, hint in hints.items()]
    for models in (("m",), ("m", "n")):
        page = show(render_page(report(*(replace(it, severity="critical") for it in paths), models=models)))
        assert page.texts(".advice li") == [f"{path}: {hint}" for path, hint in hints.items()]
        assert page.texts("article")[0].count("detokeniser") == 1


@pytest.mark.parametrize(("mode", "state"), [("check", "within"), ("run", "ok")])
def test_no_sum_right_of_twenty_is_never_green_though_no_rule_covers_it(show, mode, state):
    sound = result(signal="composition_ratio", state=state, reading=read_sums("ratio", 20, 20, 20))

    def with_sums(right):
        sums = SignalResult("arithmetic_accuracy", "m", "add3", rate(right, 20))
        return " ".join(green(show(render_page(report(sound, mode=mode, signals=(sums,))))))

    assert "arithmetic accuracy" in with_sums(20)
    assert not re.search("arithmetic|is firing|is crossed", with_sums(0))


def test_hostile_output_stays_text_and_nothing_else_is_fetched(show):
    page = show(render_page(report_full_of(HOSTILE), HOSTILE))
    *evidence, ask, curl = page.each("#alerts pre", "it.textContent")
    assert [*evidence, shlex.split(ask)[2], curl] == [HOSTILE] * 5
    assert (page.value("document.title"), page.each("script, img, iframe", "1")) == (
        f"{HOSTILE}: 1 warning firing · Sentinel",
        [],
    )
    assert [url.rpartition("/")[2] for url in page.requests if url != "data:,"] == ["page.html"]


async def test_the_files_own_policy_stops_markup_that_got_past_the_escaping(browser):
    guarded = render_page(report_full_of("text")).replace("<main>", f"<main>{HOSTILE}")
    asked, titles = [], []

    async def serve(request):
        asked.append(request.path)
        html = re.sub("<meta http-equiv[^>]*>", "", guarded) if request.path == "/bare" else guarded
        return web.Response(text=html, content_type="text/html")

    async with RawTestServer(serve) as server:
        for path in ("/guarded", "/bare"):
            titles.append((await visit(browser, str(server.make_url(path)))).value("document.title"))
    assert (titles, asked) == (["1 warning firing · Sentinel", "taken"], ["/guarded", "/bare", "/taken"])


def with_rules(view, *more):
    return view.model_copy(update={"rules": (*view.rules, *more)})


@pytest.mark.parametrize(
    ("mode", "model"), [("run", ""), ("run", "W" * 200), ("check", "")], ids=["all", "one", "file"]
)
def test_long_text_fits_a_phone(show, mode, model):
    view = with_rules(report_full_of("W" * 200, mode), result("D" * 100, "firing", severity="critical"))
    page = show(render_page(view, model), width=PHONE)
    page.each("details", "it.open = true")
    assert overflow(page) == 0


def test_alerts_come_first_and_one_click_selects_a_command(show):
    view = report_full_of("m").model_copy(update={"models": ("m",), "notices": ("Noted.",), "model_states": ()})
    page = show(render_page(with_rules(view, result("Drop", "firing", severity="critical"))))
    places = page.each("article, #notices, #history, #rules", "[it.getBoundingClientRect().top, it.id]")
    assert [name for _, name in sorted(places)] == ["alert-Drop", "alert-RecallLow", "notices", "history", "rules"]
    assert set(page.each(".command", "getComputedStyle(it).userSelect")) == {"all"}


def luminance(colour):
    channels = [(int(part) / 255) ** 2.2 for part in re.findall(r"\d+", colour)[:3]]
    return sum(weight * channel for weight, channel in zip((0.2126, 0.7152, 0.0722), channels, strict=True))


@pytest.mark.parametrize("dark", [False, True])
def test_all_text_stands_out_in_the_light_and_in_the_dark(show, dark):
    view = report_full_of("m")
    page = show(render_page(with_rules(view, result("Fine"), result("Near", "pending"))), dark=dark)
    papers = [*map(luminance, page.each("body, .card, pre", "getComputedStyle(it).backgroundColor"))]
    assert max(papers) < 0.1 if dark else min(papers) > 0.8
    for ink in map(luminance, set(page.each("body *", "getComputedStyle(it).color"))):
        assert min((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05) for paper in papers) >= 4.5
