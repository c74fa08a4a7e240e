"""What a server says that it runs. It explains a change, and is never proof of one."""

import hashlib
from collections.abc import Callable

from sentinel.wire.dialect import JsonObject
from sentinel.wire.models import PROPERTIES_PATH, entries, read_document, tagged

LONGEST = 120
_SAMPLER = ("repeat_penalty", "presence_penalty", "frequency_penalty", "dry_multiplier")
_SGLANG = ("version", "quantization", "kv_cache_dtype", "dtype", "attention_backend")


def _inside(document: object, *names: str) -> JsonObject:
    for name in names:
        document = document.get(name) if type(document) is dict else None
    return document if type(document) is dict else {}


def _file_name(path: object) -> str | None:
    """The folders differ from host to host."""
    return path.rstrip("/").rpartition("/")[2] if type(path) is str else None


def _llama_cpp(page: JsonObject, model: str) -> JsonObject:
    template, sampler = page.get("chat_template"), _inside(page, "default_generation_settings", "params")
    return {
        "build": page.get("build_info"),
        "weights": _file_name(page.get("model_path")),
        "template": hashlib.sha256(template.encode()).hexdigest()[:12] if type(template) is str else None,
        **{name: sampler.get(name) for name in _SAMPLER},
    }


def _version(page: JsonObject, model: str) -> JsonObject:
    return {"version": page.get("version")}


def _sglang(page: JsonObject, model: str) -> JsonObject:
    return {"weights": _file_name(page.get("model_path")), **{name: page.get(name) for name in _SGLANG}}


def _ollama(page: JsonObject, model: str) -> JsonObject:
    own = next((entry for entry in entries(page.get("models")) if entry.get("name") == tagged(model)), {})
    return {
        "digest": str(own.get("digest", ""))[:12],
        "quantization": _inside(own, "details").get("quantization_level"),
    }


PAGES: dict[str, Callable[[JsonObject, str], JsonObject]] = {
    PROPERTIES_PATH: _llama_cpp,
    "/version": _version,
    "/server_info": _sglang,
    "/api/version": _version,
    "/api/tags": _ollama,
}


def read_identity(path: str, body: bytes, model: str) -> dict[str, str]:
    return plain_facts(PAGES[path](read_document(body), model))


def plain_facts(facts: JsonObject) -> dict[str, str]:
    texts = {
        name: f"{it:.4g}" if type(it) is float else str(it)
        for name, it in facts.items()
        if type(it) in (str, int, float)
    }
    return {name: text[:LONGEST] for name, text in texts.items() if text}
