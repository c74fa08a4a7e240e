import logging
import pickle

import pytest

from sentinel.core.settings import Upstream
from sentinel.store.config import load_settings
from tests.endpoint import chat, eventually, quick_settings, scripted, sidecar, trials

REMOTE = "https://api.example.invalid"


@pytest.mark.parametrize(
    ("url", "content"),
    [("http://127.0.0.1:8000", "text"), ("http://localhost", "text"), ("http://[::1]", "text"), (REMOTE, "shape")],
)
@pytest.mark.parametrize("others", [{}, {"sampling.rate": 0.5}])
def test_text_is_lent_by_default_only_on_loopback(url, content, others):
    settings = pickle.loads(pickle.dumps(load_settings(None, {"upstream.url": url} | others)))
    assert (settings.sampling.content, settings.sampling.rate) == (content, others.get("sampling.rate", 0.01))
    assert settings.withholds_text_by_default == (url == REMOTE)


def test_a_file_a_variable_or_a_flag_lends_text_to_any_endpoint(tmp_path, monkeypatch):
    config, flags = tmp_path / "config.yaml", {"upstream.url": REMOTE}
    config.write_text("sampling: {content: text}")
    loaded = [load_settings(config, flags), load_settings(None, flags | {"sampling.content": "text"})]
    monkeypatch.setenv("SENTINEL_SAMPLING__CONTENT", "text")
    assert [settings.sampling.content for settings in (*loaded, load_settings(None, flags))] == ["text"] * 3


@pytest.mark.parametrize(
    "sections",
    [
        {"sampling": {"content": "shape"}},
        {"sampling": {"rate": 0}},
        {"server": {"listen": "off"}},
        {"probes": {"enabled": []}},
        {"probes": {"tokens_per_hour": 0}},
    ],
)
def test_there_is_nothing_to_say_if_the_operator_chose_or_nothing_is_sampled(sections):
    assert not quick_settings(REMOTE, **sections).withholds_text_by_default


@pytest.mark.parametrize(("chosen", "lent", "said"), [({}, False, 1), ({"content": "text"}, True, 0)])
async def test_a_run_off_loopback_lends_no_text_and_says_so_once(chosen, lent, said, monkeypatch, caplog):
    # Tests reach no other host, so the scripted endpoint stands in for one.
    monkeypatch.setattr(Upstream, "is_loopback", False)
    caplog.set_level(logging.INFO)
    probes = {"enabled": ["context"], "levels": {"context": ["256"]}, "interval": "off"}
    async with scripted() as endpoint, sidecar(endpoint.url, sampling={"rate": 1, **chosen}, probes=probes) as running:
        await chat(f"http://{running.listen}", "The zebra report says that the depot has moved.")
        await eventually(lambda: trials(running, "context_recall"))
    assert any("zebra" in probe.text for probe in endpoint.probes()) == lent
    assert sum("sampling.content" in message for message in caplog.messages) == said
