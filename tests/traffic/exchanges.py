import json
from random import Random

from sentinel.core.live import Exchange
from sentinel.core.settings import Sampling
from sentinel.traffic.inspector import Inspector


def reraise(stage, error):
    raise error


def inspector(rate=1.0, content="text", on_failure=reraise):
    return Inspector(Sampling(rate=rate, content=content), Random(1), on_failure)


def chat(prompt="Hello", answer="Hi there.", *, finish="stop", usage=None, calls=(), reply_id="chatcmpl-1", **request):
    request = {"model": "m", "messages": [{"role": "user", "content": prompt}], **request}
    message = {"role": "assistant", "content": answer}
    if calls:
        message["tool_calls"] = [{"type": "function", "function": {"name": n, "arguments": a}} for n, a in calls]
    reply = {"id": reply_id, "model": "served", "choices": [{"message": message, "finish_reason": finish}]}
    if usage:
        reply["usage"] = {"prompt_tokens": usage[0], "completion_tokens": usage[1]}
    body, chunks = json.dumps(request).encode(), [json.dumps(reply).encode()]
    return Exchange("POST", "/v1/chat/completions", 200, "complete", 100.0, 2.0, body, chunks)


def with_reasoning(exchange, reasoning):
    reply = json.loads(exchange.reply[0])
    reply["choices"][0]["message"]["reasoning_content"] = reasoning
    return exchange._replace(reply=[json.dumps(reply).encode()])


def observed(signal, exchange):
    return next((seen for seen in inspector().inspect(exchange).observations if seen.signal == signal), None)


def value(signal, exchange):
    """None where the check doesn't apply."""
    seen = observed(signal, exchange)
    return seen and seen.value
