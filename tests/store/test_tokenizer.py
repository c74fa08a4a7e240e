import socket

import pytest

from sentinel.core.tokens import estimate_tokens
from sentinel.store.tokenizer import CACHE_NAME, load_token_counter
from tests.store.conftest import write


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    monkeypatch.setattr(socket, "getaddrinfo", lambda *_, **__: pytest.fail("tried to download"))


def test_without_a_cache_tokens_are_estimated(monkeypatch):
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR", raising=False)
    assert load_token_counter() is estimate_tokens


@pytest.mark.parametrize("name", [CACHE_NAME, "another"])
def test_a_damaged_or_missing_file_is_left_alone_and_not_downloaded(monkeypatch, caplog, name):
    file = write(f"cache/{name}", "damaged")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "cache")
    count = load_token_counter()
    assert not caplog.records
    assert count("hello world") == count("hello world") == estimate_tokens("hello world")
    assert len(caplog.records) == 1
    assert file.read_text() == "damaged"


def test_the_real_encoding_counts_any_text(monkeypatch, shared):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(shared / "tiktoken-cache"))
    count = load_token_counter()
    assert count(" hello world" * 5000) == 10_000
    assert count("<|endoftext|>") == 7
    assert count("\ud800") == 1
    assert 8000 < count(" " * 1_100_000) < 10_000
