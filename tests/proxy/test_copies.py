import pytest

from sentinel.relay.proxy.copies import CopyBudget
from tests.proxy.rig import CHAT, END, STREAM_HEAD, chunk, head, message, ok, post


async def test_an_exchange_holds_both_bodies_and_no_key(rig):
    client, endpoint, _ = await rig.open(post(b"ask", CHAT + "?a=b", ["X-Api-Key: SECRET", "Content-Encoding: br"]))
    endpoint.send(STREAM_HEAD + chunk(b"one"))
    await client.reader.readuntil(b"one")
    endpoint.send(chunk(b"two") + END)
    got = await rig.exchange()
    assert got[:4] == ("POST", CHAT + "?a=b", 200, "complete")
    assert (got.request, got.reply, got.skip, got.shed) == (b"ask", [b"one", b"two"], False, False)
    assert (got.key_header, got.request_encoding, got.reply_type) == ("x-api-key", "br", "text/event-stream")
    assert 0 < got.arrivals[0] < got.arrivals[1] <= got.duration
    assert "SECRET" not in repr(got)


@pytest.mark.parametrize(("header", "kept"), [("x-tenant", "a" * 64), ("X-Team", ""), (None, "")])
async def test_the_slice_header_is_relayed_whole_and_noted_cut_short(unstarted, header, kept):
    rig = await unstarted.start(slice_header=header)
    seen, _ = await rig.round_trip(post(headers=["X-Tenant: " + "a" * 500]), ok())
    assert (seen.values("x-tenant"), (await rig.exchange()).slice) == (["a" * 500], kept)


@pytest.mark.parametrize("sent", [post(target="/v1/embeddings"), message(f"PUT {CHAT} HTTP/1.1", b"{}", ["Host: a"])])
async def test_only_posts_on_known_routes_are_copied(rig, sent):
    await rig.round_trip(sent, ok())
    got = await rig.exchange()
    assert (got.status, got.request, got.reply) == (200, None, None)


@pytest.mark.parametrize("header", ["X-Sentinel-Skip: ", "x-sentinel-probe: context"])
async def test_a_request_can_ask_not_to_be_sampled(rig, header):
    await rig.round_trip(post(headers=[header]), ok())
    assert (await rig.exchange()).skip


async def test_a_10_mb_prompt_is_copied(rig):
    await rig.round_trip(post(b"x" * 10_000_000), ok())
    assert len((await rig.exchange()).request) == 10_000_000


BIG = b"x" * 2000


@pytest.mark.parametrize(
    ("sent", "reply", "copied"),
    [
        (post(BIG), ok(), None),
        (head(CHAT, "POST", ["Transfer-Encoding: chunked"]) + chunk(BIG) + END, ok(), None),
        (post(b"{}"), ok(BIG), b"{}"),
        (post(b"{}"), STREAM_HEAD + chunk(BIG) + END, b"{}"),
    ],
    ids=["request", "chunked request", "reply", "chunked reply"],
)
async def test_a_body_past_the_cap_is_relayed_but_not_copied(unstarted, sent, reply, copied):
    budget = CopyBudget(per_body=1000, free=10_000)
    rig = await unstarted.start(budget=budget)
    assert BIG in [got.body for got in await rig.round_trip(sent, reply)]
    got = await rig.exchange()
    assert (got.request, got.reply, got.shed, budget.free) == (copied, None, False, 10_000)


async def test_copies_are_shed_while_others_hold_the_memory(unstarted):
    budget = CopyBudget(free=3000)
    rig = await unstarted.start(budget=budget)
    holder, _, _ = await rig.open(post(BIG))
    seen, _ = await rig.round_trip(post(BIG), ok())
    holder.writer.close()
    await rig.exchange(1)
    await rig.round_trip(post(BIG), ok())
    await rig.exchange(2)
    assert [(got.request, got.shed) for got in rig.exchanges] == [(None, True), (BIG, False), (BIG, False)]
    assert (seen.body, budget.free) == (BIG, 3000)


async def test_a_client_that_hangs_up_on_done_has_the_whole_reply(rig):
    client, endpoint, _ = await rig.open(post())
    endpoint.send(STREAM_HEAD + chunk(b"data: {}\n\ndata: [DONE]\n\n"))
    await client.reader.readuntil(b"[DONE]")
    client.writer.close()
    assert (await rig.exchange()).ending == "complete"
