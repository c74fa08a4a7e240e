"""Probe requests over HTTP, on a connection pool of their own."""

import json
import shlex
import ssl
import time
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, urlencode

import aiohttp
from yarl import URL

from sentinel.baseline.body import body_for
from sentinel.client.masking import HIDDEN, hide_path, public_path
from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Target
from sentinel.core.settings import Upstream
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_reply, probe_headers
from sentinel.wire.dialect import UnreadableError
from sentinel.wire.models import ModelInfo, models_path, next_page, read_models
from sentinel.wire.refusal import Kind, read_refusal, retry_after

MAX_REPLY_BYTES = 8 * 2**20
"""The reply to a probe, whatever its token limit. The connection is closed."""
_ENVELOPE_BYTES, _BYTES_PER_TOKEN, _MAX_BYTES_PER_TOKEN, _BYTES_PER_LOGPROB = 8 * 2**10, 4, 24, 250
_BYTES_PER_EVENT = 800
_LISTING_TIMEOUT, _MAX_PAGES = 10.0, 50
_KEY_VARIABLE = "$API_KEY"
_FIX_KEY = "set upstream.api_key or upstream.api_key_file (SENTINEL_UPSTREAM__API_KEY) to a key that may use the model"
_CAUSES = {
    "billing": ", since the probes' account has no credit or quota left",
    "busy": ", since it is busy, loading or at a limit",
    "declined": ", since it objects to the question",
}

Failure = Kind | Literal["unreachable", "timeout", "broken"]


@dataclass(eq=False)
class CallError(Exception):
    kind: Failure
    cause: str
    """In our own words, so safe to log."""
    said: str = ""
    """The endpoint's words, which may quote the prompt."""
    status: int = 0
    parameter: str = ""
    tokens: int | None = None
    retry_after: float | None = None
    read: int = 0
    """About how many tokens of a reply had come when it was cut off."""
    is_overload: bool = False
    """A command that ends had other requests in flight, which may be why, so it is worth sending again."""

    @property
    def may_be_billed(self) -> bool:
        """Any 5xx may come from a gateway, after the work was done."""
        refused = 300 <= self.status < 500 and self.status not in (408, 424, 499) and self.kind != "too_few"
        return not refused and self.kind != "unreachable"

    @property
    def is_silence(self) -> bool:
        """Whether Sentinel, or a gateway, gave up waiting."""
        return self.kind == "timeout" or self.status in (408, 504, 524)


@dataclass(frozen=True, slots=True)
class Request:
    target: Target
    prompt: Prompt
    probe: str
    counted: int
    """The prompt's tokens, by our own count."""
    refused: frozenset[str] = frozenset()
    """Body fields that this model has refused."""
    reserved: int = 0
    """The tokens that are set aside for it."""
    body: Mapping[str, Any] | None = None
    """A user's own, which is sent in place of one that is built from the prompt."""


class Endpoint:
    """Its requests raise only `CallError`."""

    def __init__(
        self, upstream: Upstream, timeout: float, key: Callable[[], str | None], trust: ssl.SSLContext | bool
    ) -> None:
        self._upstream, self._timeout, self._key = upstream, timeout, key
        # Shorter than the 5 s after which vLLM closes an idle connection.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2, ssl=trust)
        self._session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def aclose(self) -> None:
        await self._session.close()

    async def ask(self, request: Request) -> Reply:
        target, document = request.target, self._body(request)
        headers = self._headers(target) | {"X-Sentinel-Probe": request.probe}
        if request.prompt.stream:
            # llama.cpp drops the connection after a stream without saying so, and the next request on it would fail.
            headers["connection"] = "close"
        room = _room(request, len(json.dumps(document)))
        density = _BYTES_PER_EVENT if request.prompt.stream else _BYTES_PER_TOKEN
        body, content_type = await self._send(target.path, headers, document, self._timeout, room, density)
        try:
            reply, first = parse_reply(
                DIALECTS[target.dialect], [body], content_type, "", request.prompt.max_tokens, joins_by_index=True
            )
        except UnreadableError as error:
            raise CallError("broken", f"the reply is not one of the {target.dialect} API ({error.reason})") from None
        if reply.error is not None:
            raise CallError("broken", "the reply reports an error under a 200", self._redact(reply.error, target.path))
        if first is not None and reply.finish == "unknown" and not request.prompt.stream:
            raise CallError("broken", "the reply is a stream that broke off")
        return reply

    async def models(self, target: Target) -> list[ModelInfo]:
        path, found, after = models_path(DIALECTS[target.dialect], target.path), list[ModelInfo](), ""
        for _ in range(_MAX_PAGES):
            page = f"{path}{'&' if '?' in path else '?'}{urlencode({'after_id': after})}" if after else path
            body, _ = await self._send(page, self._headers(target), None, min(_LISTING_TIMEOUT, self._timeout))
            found += read_models(body)
            before, after = after, next_page(body)
            if after in ("", before):
                break
        return found

    async def get(self, path: str, seconds: float = _LISTING_TIMEOUT) -> bytes:
        """A page on which a server tells of itself."""
        headers = self._headers(Target("", "chat", path))
        return (await self._send(path, headers, None, min(seconds, self._timeout)))[0]

    def curl(self, request: Request) -> str:
        """Configured headers and query parameters may be secret, so only their names are given."""
        target, keyed = request.target, self._key() is not None
        query = {
            name: value.get_secret_value() if name == "api-version" else "VALUE"
            for name, value in self._upstream.query.items()
        }
        words = ["curl", "-sS", "-g", shlex.quote(self._url(public_path(target, self._upstream.probe_path), query))]
        headers = {"Content-Type": "application/json"} | dict.fromkeys(self._upstream.headers, "VALUE")
        headers |= probe_headers(DIALECTS[target.dialect], _KEY_VARIABLE if keyed else None, target.key_header)
        for name, value in headers.items():
            before, variable, _ = f"{name}: {value}".partition(_KEY_VARIABLE)
            words += ["-H", shlex.quote(before) + (f'"{variable}"' if variable else "")]
        # Piped from a shell builtin, since a long prompt is past the limit on one argument.
        return f"printf %s {shlex.quote(json.dumps(self._body(request)))} | {' '.join(words)} --data-binary @-"

    def _body(self, request: Request) -> dict[str, Any]:
        fields = body_for(self._upstream.body, request.target.body)
        extra = {name: value for name, value in fields.items() if name not in request.refused}
        return {
            **extra,
            **(request.body or build_request(DIALECTS[request.target.dialect], request.prompt, request.refused)),
        }

    def _headers(self, target: Target) -> dict[str, str]:
        headers = {"Content-Type": "application/json"}
        headers |= probe_headers(DIALECTS[target.dialect], self._key(), target.key_header)
        configured = {name.lower(): value.get_secret_value() for name, value in self._upstream.headers.items()}
        return {name.lower(): value for name, value in headers.items()} | configured

    def _url(self, path: str, query: dict[str, str]) -> str:
        path, _, own = path.partition("?")
        encoded = urlencode(dict(parse_qsl(own)) | query, quote_via=quote)
        return self._upstream.url + path + (f"?{encoded}" if encoded else "")

    async def _send(
        self,
        path: str,
        headers: dict[str, str],
        document: dict[str, Any] | None,
        seconds: float,
        room: int = MAX_REPLY_BYTES,
        bytes_per_token: int = _BYTES_PER_TOKEN,
    ) -> tuple[bytes, str]:
        query = {name: value.get_secret_value() for name, value in self._upstream.query.items()}
        data = None if document is None else json.dumps(document).encode()
        try:
            async with self._session.request(
                "GET" if document is None else "POST",
                URL(self._url(path, query), encoded=True),
                data=data,
                headers=headers,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=self._upstream.connect_timeout),
            ) as response:
                body, is_whole = await _read_bounded(response, room)
        except aiohttp.ClientSSLError:
            raise CallError("unreachable", "TLS failed; check upstream.url and upstream.ca_file") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            cause = f"can't connect to {self._upstream.url}; check that it runs, and upstream.url"
            raise CallError("unreachable", cause) from None
        except TimeoutError:
            cause = f"no reply within {seconds:g} s: the endpoint hangs, or needs a longer probes.timeout"
            raise CallError("timeout", cause) from None
        except (aiohttp.ClientError, ValueError) as error:
            raise CallError("broken", f"the request broke off ({type(error).__name__})") from None
        if not 200 <= response.status < 300:
            raise self._refusal(response, body, document or (), path)
        if not is_whole:
            cause = "the reply ran far past its token limit, and was cut off"
            raise CallError("broken", cause, read=room // bytes_per_token)
        return body, response.content_type

    def _refusal(self, response: aiohttp.ClientResponse, body: bytes, sent: Collection[str], path: str) -> CallError:
        refusal, cause = read_refusal(response.status, body, sent), f"the endpoint answered {response.status}"
        if refusal.kind == "auth":
            # Its words are left out: some endpoints quote the key back.
            return CallError("auth", f"{cause}; {_FIX_KEY}", status=response.status)
        cause, said = cause + _CAUSES.get(refusal.kind, ""), self._redact(refusal.message, path)
        wait = retry_after(response.headers, time.time())
        return CallError(refusal.kind, cause, said, response.status, refusal.parameter, refusal.tokens, wait)

    def _redact(self, text: str, path: str) -> str:
        configured = [*self._upstream.headers.values(), *self._upstream.query.values()]
        for secret in filter(None, [self._key(), *(value.get_secret_value() for value in configured)]):
            text = text.replace(secret, HIDDEN)
        return " ".join(hide_path(text, path, self._upstream.probe_path)[:200].split())


def _room(request: Request, sent_bytes: int) -> int:
    """The most bytes that a reply within its reservation can take, in any script. It may quote the request."""
    prompt = request.prompt
    per_token = _MAX_BYTES_PER_TOKEN + (_BYTES_PER_LOGPROB * (prompt.logprobs + 1) if prompt.logprobs else 0)
    per_token += _BYTES_PER_EVENT * prompt.stream
    most = max(
        _ENVELOPE_BYTES + 2 * sent_bytes + per_token * (prompt.max_tokens or 0), _BYTES_PER_TOKEN * request.reserved
    )
    return min(most, MAX_REPLY_BYTES)


async def _read_bounded(response: aiohttp.ClientResponse, most: int) -> tuple[bytes, bool]:
    """Also whether that is all. If not, the connection closes, which stops a server that is still writing."""
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > most:
            return bytes(body[:most]), False
    return bytes(body), True
