"""Which request headers a probe can do without when it borrows the request's text.

A gateway may take a region, an account or a logging policy from any header, so only those listed here are harmless.
These are left out on purpose:

- `OpenAI-Organization`, `OpenAI-Project` and `Cookie` choose an account, which has its own retention policy.
- `anthropic-beta` and `OpenAI-Beta` turn on features whose terms may differ.
- `baggage` holds whatever the application likes, and gateways route by it.
- The header of `traffic.slice_header` names a tenant, whom the endpoint may treat differently.

This runs in the relay, so that the monitor is given a header's name and never its value.
"""

from multidict import CIMultiDictProxy

from sentinel.core.settings import Upstream
from sentinel.relay.proxy.headers import KEY_HEADERS, NOT_SENT

_HTTP = "accept accept-charset accept-encoding accept-language content-encoding content-length content-type user-agent"
_CLIENTS = "anthropic-version anthropic-dangerous-direct-browser-access idempotency-key postman-token x-requested-with"
_BROWSERS = "origin referer priority dnt sec-gpc"
_TRACING = (
    "traceparent tracestate b3 uber-trace-id sentry-trace newrelic elastic-apm-traceparent x-amzn-trace-id "
    "x-cloud-trace-context x-datadog-trace-id x-datadog-parent-id x-datadog-sampling-priority x-datadog-origin "
    "x-datadog-tags request-id request-context x-request-id x-correlation-id x-client-request-id x-ms-client-request-id"
)
_PROXIES = (
    "via forwarded x-forwarded-for x-forwarded-host x-forwarded-port x-forwarded-prefix x-forwarded-proto "
    "x-forwarded-scheme x-forwarded-server x-forwarded-ssl x-forwarded-client-cert x-original-forwarded-for "
    "x-original-uri x-real-ip x-scheme x-request-start x-envoy-attempt-count x-envoy-decorator-operation "
    "x-envoy-expected-rq-timeout-ms x-envoy-external-address x-envoy-internal x-envoy-original-path "
    "cdn-loop cf-connecting-ip cf-ipcountry cf-ray cf-visitor"
)
# Whether the probes' key may stand in for a caller's is decided by `sampling.content`.
_NAMES = NOT_SENT.union(KEY_HEADERS, *map(str.split, (_HTTP, _CLIENTS, _BROWSERS, _TRACING, _PROXIES)))
_PREFIXES = ("x-stainless-", "sec-ch-", "sec-fetch-", "x-b3-")
"""The first is what the SDKs of OpenAI and Anthropic say of themselves."""
_VALUES = frozenset({("cache-control", "no-cache"), ("cache-control", "max-age=0"), ("pragma", "no-cache")})
"""They ask for a fresh reply, whereas `no-store` asks that nothing be kept."""
_NAME_LENGTH = 64


class HarmlessHeaders:
    """Those that are listed, and those that probes send too, with the same value."""

    def __init__(self, upstream: Upstream) -> None:
        on_probes = {name.lower(): value.get_secret_value().strip() for name, value in upstream.headers.items()}
        self._values = _VALUES.union(on_probes.items())

    def first_other(self, received: CIMultiDictProxy[str]) -> str:
        """The lower-case name of the first header that isn't one of them, or "" if all are."""
        for written, value in received.items():
            name = written.lower()
            if name not in _NAMES and not name.startswith(_PREFIXES) and (name, value) not in self._values:
                return name[:_NAME_LENGTH]
        return ""
