import pytest
from prometheus_client import CollectorRegistry
from pydantic import ValidationError

from sentinel.alerting.engine import MAX_SERIES
from sentinel.app.monitor import Monitor
from sentinel.core.observation import Observation
from sentinel.core.settings import Settings, Traffic
from sentinel.report.page.render import render_page
from sentinel.store.rules import load_rules
from sentinel.traffic.tenants import HALF_LIFE, IDLE_SECONDS, MAX_PLACES, Tenants
from tests.traffic.exchanges import chat, inspector

SOUND, BROKEN = chat(), chat(answer="Hi there.<|im_end|>")


def monitor(header="X-Tenant"):
    settings = Settings(upstream={"url": "http://127.0.0.1:18500"}, traffic={"slice_header": header})
    return Monitor(settings, load_rules(None), None, CollectorRegistry(), lambda: 200.0, lambda: 200.0)


def send(watcher, exchange, tenant, times=1):
    for _ in range(times):
        watcher.live.take(exchange._replace(slice=tenant))


def firing(watcher):
    return [(alert.rule, alert.slice) for alert in watcher.engine.alerts() if alert.state == "firing"]


def slices(exchange, reader=None):
    return {seen.slice for seen in (reader or inspector()).inspect(exchange).observations}


@pytest.mark.parametrize(
    ("small", "large", "alerts"), [("small", "large", [("ReplyMarkupHigh", "small")]), ("", "", [])]
)
def test_a_broken_tenant_with_seven_percent_of_the_traffic_fires_only_with_the_header(small, large, alerts):
    watcher = monitor()
    for _ in range(30):
        send(watcher, SOUND, large, 13)
        send(watcher, BROKEN, small)
    assert firing(watcher) == alerts


def test_a_broken_tenant_takes_the_place_of_junk_whose_series_go():
    watcher = monitor()
    for number in range(200):
        send(watcher, SOUND, f"junk {number}")
    send(watcher, BROKEN, "small", 30)
    assert ("ReplyMarkupHigh", "small") in firing(watcher)
    assert len({series.slice for series in watcher.engine.series()} - {"all"}) == MAX_PLACES


def test_tenants_leave_every_place_in_the_engine_to_other_series():
    watcher = monitor()
    for number in range(MAX_PLACES):
        send(watcher, SOUND, f"tenant {number}")
    for number in range(MAX_SERIES - sum(series.slice == "all" for series in watcher.engine.series())):
        watcher.engine.observe(Observation("logic_accuracy", f"model {number}", "all", 1.0))
    assert "other" not in {series.model for series in watcher.engine.series()}


def test_saved_tenants_keep_their_places_unless_the_header_is_no_longer_set():
    before, after, unset = monitor(), monitor(), monitor(None)
    send(before, BROKEN, "small", 30)
    for watcher in (after, unset):
        watcher.restorers()["evidence"](before.engine.dump())
    for number in range(2 * MAX_PLACES):
        send(after, SOUND, f"junk {number}")
    assert ("ReplyMarkupHigh", "small") in firing(after)
    assert (len(after.engine.tenants()), unset.engine.tenants()) == (MAX_PLACES, [])


def test_a_value_is_text_on_the_status_page():
    watcher = monitor()
    send(watcher, BROKEN, "<script>x", 30)
    page = render_page(watcher.report())
    assert "&lt;script&gt;x" in page
    assert "<script>x" not in page


@pytest.mark.parametrize(
    ("sent", "label"),
    [("all", "all (header)"), ("other", "other (header)"), ("a\tb\udcff", "a?b?"), ("x" * 500, "x" * 64)],
)
def test_a_value_becomes_a_short_printable_label_of_its_own(sent, label):
    assert slices(SOUND._replace(slice=sent)) == {"all", label}


@pytest.mark.parametrize(
    "failure", [{"status": 401}, {"ending": "client_left"}, {"reply": [b'{"error": {"message": "No"}}']}]
)
def test_requests_that_were_not_answered_well_take_no_place(failure):
    reader = inspector()
    for number in range(MAX_PLACES):
        assert not slices(SOUND._replace(slice=f"junk {number}", **failure), reader)
    assert slices(SOUND._replace(slice="real"), reader) == {"all", "real"}


def test_an_idle_value_gives_way_to_any_other():
    evicted = []
    tenants = Tenants(lambda model, label: evicted.append(label))
    for number in range(MAX_PLACES):
        tenants.label("m", str(number), number, faulty=number == 0)
    assert [tenants.label("m", "new", now, faulty=False) for now in (100, IDLE_SECONDS + 100)] == ["", "new"]
    assert evicted == ["1"]


def test_values_that_are_all_broken_do_not_take_each_others_places():
    evicted = []
    tenants = Tenants(lambda model, label: evicted.append(label))
    for number in range(3 * HALF_LIFE):
        tenants.label("m", str(number % (2 * MAX_PLACES)), 0.0, faulty=True)
    assert evicted == []


@pytest.mark.parametrize(
    "name", ["", "X Tenant", "X-Tenant: a", "Authorization", "x-api-key", "Cookie", "X-Auth-Token", "X-Jwt-Assertion"]
)
def test_a_header_with_a_bad_name_or_a_secret_is_refused(name):
    with pytest.raises(ValidationError, match="header"):
        Traffic(slice_header=name)
