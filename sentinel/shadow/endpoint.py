"""Probe requests over HTTP, on a connection pool of their own."""

import json
import shlex
import ssl
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any, Literal
from urllib.parse import parse_qsl, quote, urlencode

import aiohttp
from yarl import URL

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Target
from sentinel.core.observation import Clock
from sentinel.core.settings import Upstream
from sentinel.wire.catalogue import DIALECTS
from sentinel.wire.codec import build_request, parse_reply, probe_headers
from sentinel.wire.dialect import UnreadableError
from sentinel.wire.models import ModelInfo, models_path, read_models
from sentinel.wire.refusal import read_refusal, retry_after

MAX_REPLY_BYTES = 8 * 2**20
_LISTING_TIMEOUT = 10.0
_KEY_VARIABLE = "$API_KEY"
_FIX_KEY = "set upstream.api_key or upstream.api_key_file (SENTINEL_UPSTREAM__API_KEY) to a key that may use the model"

Failure = Literal["parameter", "overflow", "tools", "auth", "busy", "other", "unreachable", "broken"]


@dataclass(eq=False)
class CallError(Exception):
    kind: Failure
    cause: str
    """In our own words, so safe to log."""
    said: str = ""
    """The endpoint's words, which may quote the prompt."""
    status: int = 0
    parameter: str = ""
    window: int | None = None
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Request:
    target: Target
    prompt: Prompt
    probe: str
    refused: frozenset[str] = frozenset()
    """Body fields that this model has refused."""


class Endpoint:
    """Its requests raise only `CallError`."""

    def __init__(
        self,
        upstream: Upstream,
        timeout: float,
        key: Callable[[], str | None],
        trust: ssl.SSLContext | bool,
        clock: Clock,
    ) -> None:
        self._upstream, self._timeout, self._key, self._clock = upstream, timeout, key, clock
        # Shorter than the 5 s after which vLLM closes an idle connection.
        connector = aiohttp.TCPConnector(limit=0, keepalive_timeout=2, ssl=trust)
        self._session = aiohttp.ClientSession(connector=connector, cookie_jar=aiohttp.DummyCookieJar())

    async def aclose(self) -> None:
        await self._session.close()

    async def ask(self, request: Request) -> Reply:
        target, document = request.target, self._body(request)
        headers = self._headers(target) | {"X-Sentinel-Probe": request.probe}
        body, content_type = await self._send(target.path, headers, document, self._timeout)
        try:
            reply, _ = parse_reply(DIALECTS[target.dialect], [body], content_type, "", request.prompt.max_tokens)
        except UnreadableError as error:
            raise CallError("broken", f"the reply is not one of the {target.dialect} API ({error.reason})") from None
        if reply.error is not None:
            raise CallError("broken", "the reply reports an error under a 200", self._redact(reply.error))
        return reply

    async def models(self, target: Target) -> list[ModelInfo]:
        path = models_path(DIALECTS[target.dialect], target.path)
        body, _ = await self._send(path, self._headers(target), None, min(_LISTING_TIMEOUT, self._timeout))
        return read_models(body)

    def curl(self, request: Request) -> str:
        """Configured headers and query parameters may be secret, so only their names are given."""
        target, keyed = request.target, self._key() is not None
        query = {
            name: value.get_secret_value() if name == "api-version" else "VALUE"
            for name, value in self._upstream.query.items()
        }
        words = ["curl", "-sS", "-g", shlex.quote(self._url(target.path, query))]
        headers = {"Content-Type": "application/json"} | dict.fromkeys(self._upstream.headers, "VALUE")
        headers |= probe_headers(DIALECTS[target.dialect], _KEY_VARIABLE if keyed else None, target.key_header)
        for name, value in headers.items():
            before, variable, _ = f"{name}: {value}".partition(_KEY_VARIABLE)
            words += ["-H", shlex.quote(before) + (f'"{variable}"' if variable else "")]
        # Piped from a shell builtin, since a long prompt is past the limit on one argument.
        return f"printf %s {shlex.quote(json.dumps(self._body(request)))} | {' '.join(words)} --data-binary @-"

    def _body(self, request: Request) -> dict[str, Any]:
        extra = {name: value for name, value in self._upstream.body.items() if name not in request.refused}
        return extra | build_request(DIALECTS[request.target.dialect], request.prompt, request.refused)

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
        self, path: str, headers: dict[str, str], document: dict[str, Any] | None, seconds: float
    ) -> tuple[bytes, str]:
        query = {name: value.get_secret_value() for name, value in self._upstream.query.items()}
        try:
            async with self._session.request(
                "GET" if document is None else "POST",
                URL(self._url(path, query), encoded=True),
                data=None if document is None else json.dumps(document).encode(),
                headers=headers,
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(total=seconds, sock_connect=self._upstream.connect_timeout),
            ) as response:
                body = await _read_bounded(response)
        except aiohttp.ClientSSLError:
            raise CallError("unreachable", "TLS failed; check upstream.url and upstream.ca_file") from None
        except (aiohttp.ClientConnectorError, aiohttp.ConnectionTimeoutError):
            raise CallError("unreachable", f"can't connect to {self._upstream.url}; check upstream.url") from None
        except TimeoutError:
            raise CallError("broken", f"no reply within {seconds:g} s; check probes.timeout") from None
        except (aiohttp.ClientError, ValueError) as error:
            raise CallError("broken", f"the request broke off ({type(error).__name__})") from None
        if not 200 <= response.status < 300:
            raise self._refusal(response, body, document or ())
        return body, response.content_type

    def _refusal(self, response: aiohttp.ClientResponse, body: bytes, sent: Collection[str]) -> CallError:
        refusal, cause = read_refusal(response.status, body, sent), f"the endpoint answered {response.status}"
        if refusal.kind == "auth":
            # Its words are left out: some endpoints quote the key back.
            return CallError("auth", f"{cause}; {_FIX_KEY}", status=response.status)
        wait = retry_after(response.headers.get("Retry-After"), self._clock())
        said = self._redact(refusal.message)
        return CallError(refusal.kind, cause, said, response.status, refusal.parameter, refusal.window, wait)

    def _redact(self, text: str) -> str:
        configured = [*self._upstream.headers.values(), *self._upstream.query.values()]
        for secret in filter(None, [self._key(), *(value.get_secret_value() for value in configured)]):
            text = text.replace(secret, "[hidden]")
        return " ".join(text[:200].split())


async def _read_bounded(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async for chunk in response.content.iter_any():
        body += chunk
        if len(body) > MAX_REPLY_BYTES:
            raise CallError("broken", f"the reply is longer than {MAX_REPLY_BYTES >> 20} MiB")
    return bytes(body)
