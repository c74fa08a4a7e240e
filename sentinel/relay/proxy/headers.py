"""Which headers cross the relay."""

from multidict import CIMultiDict, CIMultiDictProxy

_HOP_BY_HOP = frozenset(
    {
        "connection",
        "keep-alive",
        "proxy-authenticate",
        "proxy-authorization",
        "proxy-connection",
        "te",
        "trailer",
        "transfer-encoding",
        "upgrade",
    }
)
# `Endpoint` decides the Host, and the relay answers Expect itself.
NOT_SENT = _HOP_BY_HOP | {"host", "expect"}
KEY_HEADERS = ("authorization", "x-api-key", "api-key")


def request_headers(received: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return _without(received, NOT_SENT)


def reply_headers(received: CIMultiDictProxy[str]) -> CIMultiDict[str]:
    return _without(received, _HOP_BY_HOP)


def key_header(received: CIMultiDictProxy[str]) -> str:
    for name in KEY_HEADERS:
        if name in received:
            return name
    return ""


def wants_websocket(received: CIMultiDictProxy[str]) -> bool:
    return received.get("Upgrade", "").lower() == "websocket" and "upgrade" in _connection_options(received)


def _connection_options(received: CIMultiDictProxy[str]) -> set[str]:
    return {option.strip().lower() for value in received.getall("Connection", ()) for option in value.split(",")}


def _without(received: CIMultiDictProxy[str], dropped: frozenset[str]) -> CIMultiDict[str]:
    if "Connection" in received:
        # Content-Length frames the body, so naming it here must not remove it.
        dropped = dropped.union(_connection_options(received) - {"content-length"})
    kept: CIMultiDict[str] = CIMultiDict()
    spellings: dict[str, str] = {}
    for name, value in received.items():
        lower = name.lower()
        if lower not in dropped:
            # aiohttp's client loses values of a repeated header unless every repeat is spelt alike.
            kept.add(spellings.setdefault(lower, name), value)
    return kept
