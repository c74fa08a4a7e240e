"""Every setting, with its default and its meaning."""

import ipaddress
import re
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple, Self
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
    field_validator,
)

from sentinel.core.duration import DURATION_SCHEMA, Duration, parse_duration

LOOPBACK_TOKENS_PER_HOUR = 200_000
REMOTE_TOKENS_PER_HOUR = 20_000
LOOPBACK_MAX_TOKENS, REMOTE_MAX_TOKENS = 2_000_000, 500_000
LOOPBACK_LIVE_SHARE = 0.01
MIN_BASELINE_TRIALS = 20


def _temperature(value: object, read: ValidatorFunctionWrapHandler) -> object:
    try:
        return read(value)
    except ValidationError:
        raise ValueError("expected a temperature from 0 to 5, or the word default") from None


_Degrees = Annotated[float, Field(ge=0, le=5), AfterValidator(lambda value: round(value, 2))]
Temperature = Annotated[_Degrees | Literal["default"], WrapValidator(_temperature)]
DEFAULT_TEMPERATURES: tuple[Temperature, ...] = (0.7, "default")


class Address(NamedTuple):
    host: str
    port: int

    def __str__(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


DEFAULT_LISTEN = Address("127.0.0.1", 8080)


def parse_address(written: object) -> Address:
    if isinstance(written, Address):
        return written
    host, colon, port = str(written).strip().rpartition(":")
    if not colon or "/" in host or not (port.isascii() and port.isdigit()) or int(port[:6]) > 65535:
        raise ValueError(f"{str(written)[:80]!r} is not an address; write HOST:PORT, such as 127.0.0.1:8080")
    return Address(host.strip("[]") or "0.0.0.0", int(port))


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _endpoint_url(url: str) -> str:
    parts = urlsplit(url.strip())
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
        raise ValueError("write the endpoint as a URL that starts with http:// or https://")
    if parts.username is not None or parts.query or parts.fragment:
        raise ValueError("the URL can't hold credentials or a query; use upstream.api_key and upstream.query")
    return url.strip().rstrip("/").removesuffix("/v1")


def _is_off(written: object) -> bool:
    return written is None or str(written).strip().lower() in ("off", "false")


def _interval(written: object) -> float | None:
    return None if _is_off(written) else parse_duration(written)


def _listen(written: object) -> Address | None:
    return None if _is_off(written) else parse_address(written)


DEFAULT_IN_WORDS = "x-default"
"""The key, in a field's schema, of what applies when the field is unset, where no one value says that."""

AddressSetting = Annotated[Address, BeforeValidator(parse_address), WithJsonSchema({"type": "string"})]
ListenSetting = Annotated[
    Address | None, BeforeValidator(_listen), WithJsonSchema({"anyOf": [{"type": "string"}, {"const": False}]})
]
Interval = Annotated[
    float | None, BeforeValidator(_interval), WithJsonSchema({"anyOf": [DURATION_SCHEMA, {"enum": ["off", False]}]})
]


class Section(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        hide_input_in_errors=True,
        coerce_numbers_to_str=True,
        allow_inf_nan=False,
    )


class Upstream(Section):
    url: Annotated[str, AfterValidator(_endpoint_url)]
    """The inference endpoint. Less any trailing /v1, it is put before the client's path."""
    api_key: SecretStr | None = None
    """The key that probes use. A caller's key is never used. It goes in the header that callers use; until one is seen,
    as `Authorization: Bearer`, and on `/v1/messages` also as `x-api-key`."""
    api_key_file: Path | None = None
    """A file that holds that key, in place of `api_key`. It is read again when it changes."""
    headers: dict[str, SecretStr] = {}
    """More headers for probes."""
    query: dict[str, SecretStr] = {}
    """More query parameters for probes."""
    body: dict[str, Any] = {}
    """More body fields for probes, such as `priority`."""
    probe_path: str = Field("/v1/chat/completions", pattern=r"^/\S*$")
    """Where the timer's probes go while it answers. Its ending names the API."""
    ca_file: Path | None = None
    """Certificates to trust for an https endpoint, in place of the system's."""
    connect_timeout: Duration = 10.0
    """How long to wait for a connection."""
    idle_timeout: Duration = 3600.0
    """How long the endpoint may send nothing on a live request. There is no limit on the total."""

    @property
    def is_loopback(self) -> bool:
        return is_loopback(urlsplit(self.url).hostname or "")


class Server(Section):
    listen: ListenSetting = DEFAULT_LISTEN
    """The proxy's address; `off` for probes only, with no relay."""
    admin: AddressSetting = Address("127.0.0.1", 9464)
    """The address of the metrics, the health checks and the status page."""
    drain_timeout: Duration = 600.0
    """How long requests in flight get to finish after SIGTERM."""
    max_connections: int = Field(10_000, ge=1)
    """How many connections the proxy serves at once, idle ones included. A request on any other gets 503."""
    monitor_memory_mib: int = Field(640, ge=192, le=2**20)
    """The most memory that the monitor may take, on Linux. Keep it well under the container's limit."""


class Sampling(Section):
    rate: float = Field(0.01, ge=0, le=1)
    """The share of live requests that shape a probe, as `0.1` or `10%`. If you set it, a capture and a mirror draw
    only from that share too."""
    content: Literal["text", "shape"] | None = Field(
        None, json_schema_extra={DEFAULT_IN_WORDS: "`text` for a loopback endpoint, else `shape`"}
    )
    """`text` lends a sample's text to probes; `shape` keeps its sizes and settings only. On another host, the probes'
    key may belong to another account than the caller's."""
    max_age: Duration = 300.0
    """How long a sample's text stays in memory."""
    text_in_evidence: bool = False
    """Let examples that hold users' text into logs, pages and the state folder."""


def _slice_header(name: str) -> str:
    if not re.fullmatch(r"[\w!#$%&'*+.^`|~-]{1,100}", name, re.ASCII):
        raise ValueError("write only the name of a header, such as X-Tenant")
    if re.search(r"authorization|cookie|secret|password|credential|jwt|(?:key|token|auth|signature)$", name.lower()):
        raise ValueError("its values become labels, so it can't be a header that carries keys or cookies")
    return name


class Traffic(Section):
    slice_header: Annotated[str, AfterValidator(_slice_header)] | None = None
    """A request header, such as `X-Tenant`, whose values slice the checks on live replies. They become labels, so a
    name that suggests a key or a cookie is refused."""


class Probes(Section):
    enabled: tuple[str, ...] | None = Field(None, json_schema_extra={DEFAULT_IN_WORDS: "all"})
    """The families and shapes to run: `paths` for the smallest shapes, `shape` for the traffic's own, `shapes` for
    every shape, and `[]` for nothing."""
    temperatures: tuple[Temperature, ...] = Field(DEFAULT_TEMPERATURES, max_length=8)
    """Those of the sampled paths, each at most 5 and rounded to two decimals, with `default` for the server's own. Only
    these, and 0, can page. With a pinned baseline, they default to its own."""
    levels: dict[str, tuple[str, ...]] = {}
    """For a family, the levels to draw from, in place of its defaults and the sizes seen in traffic. A new baseline
    takes the hardest of them that the model mostly gets right."""
    models: tuple[str, ...] = Field(
        (), json_schema_extra={DEFAULT_IN_WORDS: "the 3 busiest, LoRA adapters aside, else the endpoint's only model"}
    )
    """Globs of models to probe."""
    interval: Interval = 30.0
    """The time between trials when nothing is sampled; `off` lets a laptop's model unload."""
    tokens_per_hour: int | None = Field(
        None,
        ge=0,
        json_schema_extra={
            DEFAULT_IN_WORDS: "on loopback, 200000 or 1% of the last hour's live tokens, whichever is more; else 20000"
        },
    )
    """The most that probes spend in any hour."""
    max_context_tokens: int | None = Field(
        None,
        ge=256,
        le=2_000_000,
        json_schema_extra={
            DEFAULT_IN_WORDS: "34500; in `run`, 16000 until the traffic passes 8000, and more if it needs it"
        },
    )
    """The longest prompt that a probe sends. It never takes over a quarter of the hour's budget."""
    max_answer_tokens: int = Field(8192, ge=1)
    """How far a probe's token allowance may be raised for a model that reasons at length."""
    max_live_inflight: int | None = Field(None, ge=0, json_schema_extra={DEFAULT_IN_WORDS: "no limit"})
    """While more live requests than this are open, probes slow to a trickle."""
    slots: int | None = Field(None, ge=1, json_schema_extra={DEFAULT_IN_WORDS: "learnt"})
    """How many requests the server runs at once; a probe gives its slot up to a live request."""
    concurrency: int | None = Field(
        None,
        ge=1,
        le=256,
        json_schema_extra={
            DEFAULT_IN_WORDS: "32 in `check` and `compare`; in `run`, 1, or more if they are short or it is busy"
        },
    )
    """The most trials that run at once. `check` and `compare` send fewer if the server takes fewer."""
    timeout: Duration = 300.0
    """How long one probe request may take."""
    startup_grace: Duration = 0.0
    """How long the endpoint may take to come up before failed probes count as errors."""
    paused: bool = False
    """Send no probes. It takes effect without a restart."""
    seed: int | None = Field(None, json_schema_extra={DEFAULT_IN_WORDS: "random"})
    """Makes the questions repeatable. A start that restores evidence from the state folder asks new ones."""


class Mirror(Section):
    url: Annotated[str, AfterValidator(_endpoint_url)] | None = None
    """A candidate server, to which sampled requests are sent again. It gets none of `upstream`'s keys or headers."""
    model: str | None = Field(None, json_schema_extra={DEFAULT_IN_WORDS: "the request's, or else its only one"})
    """The candidate's model."""
    api_key: SecretStr | None = None
    """The candidate's key."""
    api_key_file: Path | None = None
    """A file that holds that key, in place of `api_key`. It is read again when it changes."""
    ca_file: Path | None = None
    """Certificates to trust for an https candidate, in place of the system's."""

    @property
    def upstream(self) -> Upstream | None:
        return Upstream.model_validate(self.model_dump(exclude={"model"})) if self.url else None


class Baselining(Section):
    learn: bool = True
    """Learn a baseline for a model that has no pinned one. In a fleet, only if the fleet gives it none."""
    trials: int = Field(200, ge=MIN_BASELINE_TRIALS, le=100_000)
    """Trials for each level of a new baseline, or for each wording of a cheap one."""


def _fleet_name(name: str) -> str | None:
    if not re.fullmatch(r"([a-z0-9]([a-z0-9.-]{0,198}[a-z0-9])?)?", name) or re.search(r"\.[.-]|-\.", name):
        raise ValueError("write a name as Kubernetes takes it: lower-case letters, digits and hyphens")
    return name or None


class Fleet(Section):
    name: Annotated[str, AfterValidator(_fleet_name)] | None = None
    """Pods that have the same name share a baseline, in the ConfigMap `NAME-baseline` of their namespace."""
    max_ejected: int = Field(0, ge=0, le=100)
    """How many of them may fail `/readyz` while they page."""
    revision: str | None = Field(
        None, max_length=253, json_schema_extra={DEFAULT_IN_WORDS: "`HOSTNAME`, up to its last hyphen"}
    )
    """What pods of one template have in common. Once one has proved no worse, the others take a spot check."""
    recording_tokens: int | None = Field(
        None,
        ge=1,
        json_schema_extra={
            DEFAULT_IN_WORDS: "that of `check --max-tokens`; within `probes.tokens_per_hour`, if you set that"
        },
    )
    """The most that the fleet's own recording of a model spends, beside the hourly budget."""


class Files(Section):
    rules: Path | None = Field(None, json_schema_extra={DEFAULT_IN_WORDS: "the built-in rules"})
    """A rules file, or a folder of them."""
    tasks: Path | None = None
    """The operator's own questions."""
    tasks_read_as: dict[str, str] = {}
    """For a name in the tasks file, the field or kind to read it as, or `notes`."""
    baseline: Path | None = None
    """A baseline that `sentinel check --save-baseline` wrote, or a folder of them."""
    state_dir: Path | None = Field(
        None,
        json_schema_extra={
            DEFAULT_IN_WORDS: "one for each endpoint and listening address, "
            "in the platform's folder for state, such as `~/.local/state/sentinel/`"
        },
    )
    """A folder for what should survive a restart."""
    observations: Path | None = None
    """A log to which every observation is appended."""
    observations_max_mib: int | None = Field(None, ge=1, json_schema_extra={DEFAULT_IN_WORDS: "no limit"})
    """The most that this log and its rotated file, `NAME.1`, take on disk together."""
    capture: Path | None = None
    """A file to which a sample of live requests is appended, with their text, for `compare --requests`."""
    capture_max_mib: int = Field(100, ge=1)
    """The size at which the capture stops."""
    on_error: Literal["stop", "relay"] = "stop"
    """With `relay`, a bad or missing rules, tasks or baseline file at start is an alert; with `stop`, an exit."""


class Settings(Section):
    upstream: Upstream
    server: Server = Server()
    sampling: Sampling = Field(Sampling(), validate_default=True)
    traffic: Traffic = Traffic()
    probes: Probes = Probes()
    mirror: Mirror = Mirror()
    baseline: Baselining = Baselining()
    fleet: Fleet = Fleet()
    files: Files = Files()

    @field_validator("sampling")
    @classmethod
    def _default_content(cls, sampling: Sampling, info: ValidationInfo) -> Sampling:
        """On another host, the probes' key may belong to another account than the caller's."""
        if sampling.content or "upstream" not in info.data:
            return sampling
        settled = sampling.model_copy(update={"content": "text" if info.data["upstream"].is_loopback else "shape"})
        settled.model_fields_set.discard("content")
        return settled

    def with_(self, section: str, **values: object) -> Self:
        """A copy, with these settings of one section changed."""
        return self.model_copy(update={section: getattr(self, section).model_copy(update=values)})

    @property
    def withholds_text_by_default(self) -> bool:
        """Whether samples would lend their text, but for a default that the operator hasn't chosen."""
        sampling = self.sampling
        samples = self.server.listen and sampling.rate and self.probes.enabled != () and self.tokens_per_hour
        return bool(samples) and sampling.content == "shape" and "content" not in sampling.model_fields_set

    @property
    def tokens_per_hour(self) -> int:
        if self.probes.tokens_per_hour is not None:
            return self.probes.tokens_per_hour
        return LOOPBACK_TOKENS_PER_HOUR if self.upstream.is_loopback else REMOTE_TOKENS_PER_HOUR

    @property
    def max_tokens(self) -> int:
        """The default for a check or a recording."""
        return LOOPBACK_MAX_TOKENS if self.upstream.is_loopback else REMOTE_MAX_TOKENS

    @property
    def live_share(self) -> float:
        """Of live traffic's tokens, what probes may spend if that is more than `tokens_per_hour`."""
        return LOOPBACK_LIVE_SHARE if self.probes.tokens_per_hour is None and self.upstream.is_loopback else 0.0
