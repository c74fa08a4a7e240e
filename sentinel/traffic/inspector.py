"""Turns the relay's copy of an exchange into labels, observations and, now and then, a sample."""

import gc
import re
from collections.abc import Callable, Mapping
from random import Random
from typing import NamedTuple

from sentinel.core.chat import Prompt, Reply
from sentinel.core.live import Exchange, Inspection, Sample, Sizes, Target
from sentinel.core.observation import ALL, OTHER, UNKNOWN, Example, Observation
from sentinel.core.settings import Sampling
from sentinel.traffic.checks.catalogue import CHECKS
from sentinel.traffic.checks.finding import SOUND, CheckResult, InspectedTurn, ReplyCheck
from sentinel.traffic.labels import MAX_MODEL_LENGTH, ModelLabels, deployment, fits_a_label, other_route, probe_path
from sentinel.traffic.lending import Offer, WithheldError, lend
from sentinel.traffic.prompt_size import prompt_tokens
from sentinel.traffic.prompt_sums import measure_sums
from sentinel.traffic.shapes import shape_of
from sentinel.traffic.tenants import Tenants
from sentinel.wire.catalogue import recognise
from sentinel.wire.codec import parse_reply, parse_request
from sentinel.wire.dialect import Dialect, UnreadableError

# Counts from which an observation carries an example: where the default rules begin.
_NOTABLE_DIGITS, _NOTABLE_STEPS, _NOTABLE_TOKENS = 4, 4, 4097
_REPLY_ID = re.compile(r"(?:chatcmpl|cmpl|resp|msg|gen)[-_][\w-]{1,80}|[0-9a-f-]{32,36}", re.ASCII)


class _Bodies(NamedTuple):
    prompt: Prompt | None = None
    reply: Reply | None = None
    first_token: float | None = None
    unobserved: str = ""


class Inspector:
    """Does no I/O."""

    def __init__(
        self,
        sampling: Sampling,
        rng: Random,
        on_failure: Callable[[str, Exception], None] | None = None,
        *,
        checks: Mapping[str, ReplyCheck] = CHECKS,
        name_for: Callable[[str], str] = str,
        tenants: Tenants | None = None,
        on_withheld: Callable[[str], None] = lambda reason: None,
        on_reply: Callable[[str, str], object] = lambda asked, answered: None,
    ) -> None:
        """`on_failure` is given a stage and what it raised. The error's message may quote users' text.

        `on_withheld` is told why a sample lends no text, though `sampling.content` would let it. `on_reply` is shown
        each request's last message and its reply, and must keep neither.
        """
        self.borrowers: list[Callable[[Offer], object]] = []
        """Each is offered the requests that were answered well, and that may be sampled."""
        self._sampling = sampling
        self._rng = rng
        self._checks = checks
        self._on_failure, self._on_withheld, self._on_reply = on_failure, on_withheld, on_reply
        self._models = ModelLabels(name_for)
        self._tenants = tenants or Tenants()
        self._last_target: tuple[tuple[object, ...], Target] | None = None

    def forget(self, model: str) -> None:
        """Give a retired model's label to the next new name."""
        self._models.forget(model)
        self._tenants.forget(model)
        self._last_target = None

    def glance(self, exchange: Exchange) -> Inspection:
        """Count an exchange without reading its bodies."""
        dialect = _dialect(exchange)
        if dialect is None:
            return self._unknown_route(exchange)
        return self._unjudged(exchange, dialect, _Bodies(unobserved="shed"))

    def inspect(self, exchange: Exchange) -> Inspection:
        dialect = _dialect(exchange)
        if dialect is None:
            return self._unknown_route(exchange)
        bodies = self._read(exchange, dialect)
        prompt, reply = bodies.prompt, bodies.reply
        if prompt is None or reply is None or _error(exchange, reply) or prompt.asks_nothing:
            return self._unjudged(exchange, dialect, bodies)
        model = self._model(exchange, prompt, reply)
        if model == OTHER:
            return self._unjudged(exchange, dialect, bodies)
        turn = InspectedTurn.of(dialect, prompt, reply)
        findings = self._measure(turn)
        now, reply_id, load = exchange.started + exchange.duration, _reply_id(reply), exchange.load
        self._on_reply(prompt.last_user_text, reply.text)
        observations = [
            Observation(
                signal, model, ALL, value, None, now, "", _example(note, reply_id, now) if note else None, None, load
            )
            for signal, (value, note) in findings.items()
        ]
        if exchange.slice:
            observations += self._sliced(observations, model, exchange.slice, now)
        target = sample = shape = sizes = None
        read = int(findings.get("prompt_tokens", SOUND)[0])
        # A probe would load the model that this caller has just had unloaded.
        if model != UNKNOWN and not exchange.skip and not prompt.unloads:
            target = self._target(model, dialect, exchange, prompt)
            shape = shape_of(prompt, reply, read, turn.answer, _api(target.path, dialect))
            for borrower in self.borrowers:
                self._offer(borrower, Offer(exchange, target, prompt, reply, shape, read))
            digits, steps = findings.get("prompt_digits", SOUND)[0], findings.get("prompt_steps", SOUND)[0]
            sizes = Sizes(read, int(digits), int(steps), prompt.temperature, prompt.sampler)
        drawn = self._drawn(exchange)
        if drawn and target and sizes:
            sample = self._sample(exchange, target, sizes, prompt, reply)
        return Inspection(
            dialect.route,
            model,
            dialect.name,
            first_token=bodies.first_token,
            usage=reply.usage,
            finish=reply.finish,
            reply_id=reply_id,
            reply_model=reply.model if fits_a_label(reply.model) else "",
            observations=observations,
            target=target,
            sample=sample,
            sample_skipped=_unfit(prompt, "no_model") if drawn and not target else "",
            shape=shape,
            tokens=read + (reply.usage.output if reply.usage else (len(reply.text) + len(reply.reasoning)) // 4),
            is_streamed=prompt.stream,
            sizes=sizes,
        )

    def _sliced(self, observations: list[Observation], model: str, value: str, now: float) -> list[Observation]:
        """The checks of the reply again, under the value of the request's slice header."""
        checks = [seen for seen in observations if seen.signal.startswith("reply_")]
        label = self._tenants.label(model, value, now, faulty=any(seen.value for seen in checks))
        return [seen._replace(slice=label) for seen in checks] if label else []

    def _unknown_route(self, exchange: Exchange) -> Inspection:
        known = recognise(exchange.target)
        return Inspection(
            known.route if known else other_route(exchange.target),
            UNKNOWN,
            error=_error(exchange, None),
            unobserved="unknown_route",
            sample_skipped="unknown_route" if self._drawn(exchange) else "",
        )

    def _unjudged(self, exchange: Exchange, dialect: Dialect, bodies: _Bodies) -> Inspection:
        """An exchange that is counted, but that failed, wasn't read whole, asks nothing or has no label of its own."""
        prompt, reply = bodies.prompt, bodies.reply
        error = _error(exchange, reply)
        model = self._model(exchange, prompt, reply)
        failed = error or not _answered(exchange)
        skipped = "failed" if failed else bodies.unobserved or _unfit(prompt, "other_model")
        shape = None
        # A server that fails only some requests says 500. One that breaks off may have crashed, and isn't asked again.
        if prompt and exchange.status == 500 and exchange.ending == "complete" and not exchange.skip:
            shape = shape_of(
                prompt, Reply(), prompt_tokens(prompt, Reply()), "", _api(probe_path(exchange.target), dialect)
            )
        return Inspection(
            dialect.route,
            model,
            dialect.name,
            error,
            bodies.unobserved,
            bodies.first_token,
            usage=reply.usage if reply else None,
            finish=reply.finish if reply and not error else "unknown",
            reply_id=_reply_id(reply) if reply else "",
            sample_skipped=skipped if self._drawn(exchange) else "",
            shape=shape,
            asked=prompt.model[:MAX_MODEL_LENGTH] if prompt and error else "",
            is_streamed=bool(prompt and prompt.stream),
        )

    def _read(self, exchange: Exchange, dialect: Dialect) -> _Bodies:
        absent = "shed" if exchange.shed else "too_large"
        prompt = None
        try:
            if exchange.request is None:
                return _Bodies(unobserved=absent if exchange.shed or _answered(exchange) else "")
            prompt = parse_request(dialect, exchange.request, exchange.request_encoding)
            if not _answered(exchange):
                return _Bodies(prompt)
            if exchange.reply is None:
                return _Bodies(prompt, unobserved=absent)
            reply, first = parse_reply(
                dialect, exchange.reply, exchange.reply_type, exchange.reply_encoding, prompt.max_tokens
            )
        except UnreadableError as error:
            return _Bodies(prompt, unobserved=error.reason)
        except Exception as error:
            self._failed("parse", error)
            return _Bodies(prompt, unobserved="failure")
        timed = first is not None and first < len(exchange.arrivals)
        return _Bodies(prompt, reply, exchange.arrivals[first or 0] if timed else None)

    def _model(self, exchange: Exchange, prompt: Prompt | None, reply: Reply | None) -> str:
        # A deployment's name comes before the reply's, so that its failures and successes share a label.
        name = (prompt.model if prompt else "") or deployment(exchange.target) or (reply.model if reply else "")
        return self._models.label(name, answered=_answered(exchange) and (reply is None or reply.error is None))

    def _measure(self, turn: InspectedTurn) -> dict[str, CheckResult]:
        findings: dict[str, CheckResult] = {}
        try:
            tokens = prompt_tokens(turn.prompt, turn.reply)
            findings["prompt_tokens"] = tokens, f"A prompt of {tokens} tokens" if tokens >= _NOTABLE_TOKENS else ""
        except Exception as error:
            self._failed("prompt_tokens", error)
        try:
            digits, steps = measure_sums(turn.prompt.last_user_text)
            multiplies = f"Asked to multiply a {digits}-digit number" if digits >= _NOTABLE_DIGITS else ""
            findings["prompt_digits"] = digits, multiplies
            findings["prompt_steps"] = (
                steps,
                f"Asked for {steps} steps of arithmetic" if steps >= _NOTABLE_STEPS else "",
            )
        except Exception as error:
            self._failed("prompt_sums", error)
        return findings | self._judge(turn)

    def _judge(self, turn: InspectedTurn) -> dict[str, CheckResult]:
        findings: dict[str, CheckResult] = {}
        # Checks stop at a limit of CPU time, which one full collection would use up.
        gc.disable()
        try:
            for signal, check in self._checks.items():
                try:
                    if finding := check(turn):
                        findings[signal] = finding
                except Exception as error:
                    self._failed(signal, error)
        finally:
            gc.enable()
        return findings

    def _target(self, model: str, dialect: Dialect, exchange: Exchange, prompt: Prompt) -> Target:
        """Most requests repeat the last one's target, and comparing is cheaper than building."""
        fields = (model, dialect.name, probe_path(exchange.target), exchange.key_header, prompt.reasoning)
        last = self._last_target
        if last is None or last[0] != fields:
            last = self._last_target = fields, Target(*fields)
        return last[1]

    def _drawn(self, exchange: Exchange) -> bool:
        return not exchange.skip and self._rng.random() < self._sampling.rate

    def _sample(self, exchange: Exchange, target: Target, sizes: Sizes, prompt: Prompt, reply: Reply) -> Sample:
        try:
            lent = lend(exchange, target, prompt, reply) if self._sampling.content == "text" else None
        except WithheldError as error:
            lent = None
            self._on_withheld(str(error))
        return Sample(
            target, sizes, exchange.started + exchange.duration, lent, reply if lent else None, exchange.trace
        )

    def _offer(self, borrower: Callable[[Offer], object], offer: Offer) -> None:
        """Unless the operator has set a rate, each takes as many as it needs."""
        try:
            if "rate" not in self._sampling.model_fields_set or self._drawn(offer.exchange):
                borrower(offer)
        except Exception as error:
            self._failed("borrow", error)

    def _failed(self, stage: str, error: Exception) -> None:
        if self._on_failure:
            self._on_failure(stage, error)


def _dialect(exchange: Exchange) -> Dialect | None:
    return recognise(exchange.target) if exchange.method == "POST" else None


def _api(path: str, dialect: Dialect) -> str:
    """A probe in another API takes that API's usual route, and never a caller's own."""
    return dialect.name if path == dialect.route else ""


def _answered(exchange: Exchange) -> bool:
    return 200 <= exchange.status < 300


def _error(exchange: Exchange, reply: Reply | None) -> str:
    if exchange.ending != "complete":
        return exchange.ending
    if exchange.status >= 400:
        return "status_5xx" if exchange.status >= 500 else "status_4xx"
    return "error_in_reply" if reply and reply.error is not None else ""


def _unfit(prompt: Prompt | None, otherwise: str) -> str:
    """Why a request that was answered well is no sample."""
    return "load_or_unload" if prompt and (prompt.asks_nothing or prompt.unloads) else otherwise


def _reply_id(reply: Reply) -> str:
    """An id is shown and exported, so it must look like one."""
    return reply.id if _REPLY_ID.fullmatch(reply.id) else ""


def _example(note: str, reply_id: str, now: float) -> Example:
    return Example(now, note=f"{note} (reply {reply_id})" if reply_id else note)
