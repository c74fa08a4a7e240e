"""Made-up users for the demo."""

import asyncio
import contextlib
from itertools import cycle

import aiohttp

from sentinel.demo.solvers.perturbation import REVIEW_PROMPTS

_PROMPTS = (
    *REVIEW_PROMPTS,
    "What is 48 * 17?",
    "Summarise this in one line: the depot moved to the east road, and deliveries now leave at seven.",
    "Suggest a name for a bakery that opens at night.",
)


async def send_traffic(url: str, model: str, gap: float = 0.05) -> None:
    """Until cancelled. Every other request streams."""
    async with aiohttp.ClientSession() as session:
        for text, stream in zip(cycle(_PROMPTS), cycle((False, True))):
            body = {"model": model, "messages": [{"role": "user", "content": text}], "stream": stream, "temperature": 0}
            with contextlib.suppress(aiohttp.ClientError):
                async with session.post(f"{url}/v1/chat/completions", json=body) as response:
                    await response.read()
            await asyncio.sleep(gap)
