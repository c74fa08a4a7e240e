"""The pipe's bounds and the supervisor, against a monitor that the test plays."""

import asyncio
import contextlib

import pytest

from sentinel.core.live import Exchange, Load
from sentinel.relay.link import RECORD_ROOM, Link
from sentinel.relay.pipe import Finish, Keep, Pipe, Refused, Update
from sentinel.relay.proxy.copies import CopyBudget
from sentinel.relay.supervisor import Supervisor
from tests.endpoint import eventually, quick_settings

FREE = 1 << 20


def exchange(body=b"{}", target="/v1/chat/completions"):
    return Exchange("POST", target, 200, "complete", 0.0, 0.1, body, [b"reply"])


class Played:
    """A monitor that answers only while it is `awake`."""

    def __init__(self):
        self.starts, self.taken, self.awake, self.refusals = [], [], asyncio.Event(), {}
        self.awake.set()
        self.budget = CopyBudget(free=FREE)
        self.link = Link(self.budget, Load)
        self.supervisor = Supervisor(quick_settings("http://127.0.0.1:1"), None, self.link, self.serve)

    async def serve(self, end):
        with contextlib.closing(await Pipe.open(end)) as pipe:
            self.starts.append(await pipe.receive())
            pipe.send(Keep("note", b"from monitor %d" % len(self.starts)))
            pipe.send(self.refusals.get(len(self.starts)))
            while True:
                message = await pipe.receive()
                await self.awake.wait()
                if isinstance(message, Update):
                    self.taken += map(Exchange._make, message.exchanges)
                self.finished = isinstance(message, Finish)
                pipe.send(None)


@pytest.fixture
async def played():
    played = Played()
    await played.supervisor.start(None)
    played.supervisor.opened.set()
    yield played
    played.awake.set()
    await played.supervisor.stop()


async def test_exchanges_arrive_whole_and_in_order_and_give_their_room_back(played):
    sent = [exchange(b"%d" % number * size) for number, size in enumerate([1, 100_000, 5, 400_000])]
    for each in sent:
        played.link.submit(each)
    assert played.budget.free < FREE - 500_000
    await eventually(lambda: played.budget.free == FREE)
    assert played.taken == sent


@pytest.mark.parametrize("large", [exchange(b"x" * 60_000), exchange(None, "/" + "x" * 60_000)], ids=["body", "path"])
async def test_what_waits_for_a_slow_monitor_is_bounded_and_the_rest_is_counted(played, large):
    played.awake.clear()
    for _ in range(1000):
        played.link.submit(large)
    assert -RECORD_ROOM <= played.budget.free < 0
    played.awake.set()
    await eventually(lambda: played.budget.free == FREE)
    assert len(played.taken) * 60_000 < FREE + RECORD_ROOM
    assert len(played.taken) + played.link.uncounted == 1000


async def test_a_frozen_monitor_is_replaced_and_the_next_gets_its_keepsakes_but_no_users_text(played, caplog):
    played.supervisor.frozen_after = 0.1
    played.awake.clear()
    await eventually(played.link.silence)
    played.link.submit(exchange(b"private"))
    await eventually(lambda: "gave no answer for 0.1 s, and was killed" in caplog.text)
    played.supervisor.frozen_after = 60
    played.link.submit(exchange(b"private"))
    played.awake.set()
    await eventually(lambda: len(played.taken) == 2)
    assert [(each.request, each.reply, each.shed) for each in played.taken] == [(None, None, True)] * 2
    assert [(start.is_first, start.kept) for start in played.starts] == [
        (True, {}),
        (False, {"note": b"from monitor 1"}),
    ]
    await eventually(lambda: played.budget.free == FREE)


async def test_a_later_monitor_that_refuses_to_start_is_only_tried_again(played, caplog):
    played.refusals[2] = Refused("key", "the key file is empty", None)
    played.supervisor.frozen_after = 0.1
    played.awake.clear()
    await eventually(lambda: "can't start: key: the key file is empty" in caplog.text)
    played.awake.set()
    await eventually(lambda: len(played.starts) == 3 and played.link.is_up)


async def test_stopping_hands_over_the_last_requests_and_then_has_the_monitor_save(played):
    played.link.submit(exchange())
    await played.supervisor.stop()
    assert (played.taken, played.finished) == ([exchange()], True)
