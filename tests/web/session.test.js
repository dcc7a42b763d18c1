// Retries, inputs and recovery, on a fake clock.
import assert from "node:assert/strict";
import test from "node:test";
import { connect } from "../../client/js/jostle.js";
import { fakeDaemon } from "./fakes.js";

const codeOf = (promise) => promise.then(() => "ok", (error) => error.code);

test("an unanswered command is retried with its ref, and in the end times out", async (t) => {
  const daemon = await fakeDaemon(t);
  const answered = daemon.client.command("spawn");
  await daemon.clock.pass(1500);
  daemon.replies.spawn = () => ({ id: 4 });
  await daemon.clock.pass(1000);
  assert.equal((await answered).id, 4);
  assert.equal(daemon.sent("spawn").length, 3);
  assert.equal(new Set(daemon.sent("spawn").map(({ ref }) => ref)).size, 1);

  const outcome = codeOf(daemon.client.command("remove"));
  await daemon.clock.pass(16_000);
  assert.equal(await outcome, "timeout");
});

test("no more commands are in flight than the daemon remembers", async (t) => {
  const daemon = await fakeDaemon(t);
  const outcomes = Array.from({ length: 100 }, () => codeOf(daemon.client.command("spawn")));
  assert.equal(daemon.sent("spawn").length, 64);
  daemon.replies.spawn = () => ({});
  await daemon.clock.pass(1100);
  assert.deepEqual([...new Set(await Promise.all(outcomes))], ["ok"]);
});

test("inputs go on change, and otherwise four times a second", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat();
  daemon.inputs.length = 0;
  for (let frame = 0; frame < 100; frame++) {
    await daemon.clock.pass(10);
    client.push([5, 0]);
  }
  assert.equal(daemon.inputs.length, 4);
  assert.equal(new Set(daemon.inputs.map(({ serial }) => serial)).size, 1);

  await daemon.clock.pass(100);
  daemon.snapshot({ tick: 66 });
  daemon.inputs.length = 0;
  for (let x = 1; x <= 50; x++) client.pull([x, 0]);
  await daemon.clock.pass(20);
  assert.equal(daemon.inputs.length, 2, "a burst is sent as its first and its last");
  assert.equal(daemon.inputs[1].ack, 2);
  assert.equal(Buffer.from(daemon.inputs[1].bytes.slice(-16)).readDoubleLE(), 50);
});

test("bad forces throw", async (t) => {
  const client = await (await fakeDaemon(t)).seat();
  for (const force of [[NaN, 0], [1], "fast", "1@", 5, undefined])
    assert.throws(() => client.push(force), { code: "bad_request" });
  assert.throws(() => client.push([1, 0], "nobody"), { code: "not_found" });
  for (let id = 1; id <= 64; id++) client.push([1, 0], id);
  assert.throws(() => client.push([1, 0], 65), { code: "full" });
});

test("a minute without timers, as in a background tab, keeps acks and seat", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat();
  daemon.clock.timersRun = false;
  for (let n = 1; n <= 600; n++) {
    await daemon.clock.pass(100);
    daemon.snapshot({ tick: 6 * n });
    assert.ok(daemon.n - daemon.inputs.at(-1).ack <= 3);
  }
  daemon.clock.timersRun = true;
  await daemon.clock.pass(100);
  assert.equal(daemon.sent("join").length, 1);
  assert.ok(Math.abs(client.world().tick - 3600) < 6);
});

test("a quiet stream is resumed, and a silent socket replaced", async (t) => {
  const daemon = await fakeDaemon(t);
  const view = { follow: "me", radius: 9 };
  await daemon.seat({ tick: 0 }, { rate: 20, events: ["contact"], view });
  await daemon.clock.pass(2200);
  const { resume, room, rate, events, view: again } = daemon.sent("join")[1];
  assert.deepEqual([resume, room, rate, events, again], ["secret", "fake", 20, ["contact"], view]);
  assert.equal(daemon.sockets.length, 1);
  daemon.replies = {};
  await daemon.clock.pass(9000);
  assert.equal(daemon.sockets.length, 2);
  assert.equal(daemon.client.status, "reconnecting");
});

test("repeated events are dropped, until a new epoch", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat();
  const seen = [];
  const stop = client.on("message", ({ seq }) => seen.push(seq));
  const events = (...seqs) => seqs.map((seq) => ({ seq, event: "message" }));
  daemon.snapshot({ tick: 3, events: events(1, 2) });
  daemon.snapshot({ tick: 6, events: events(1, 2, 5) });
  daemon.snapshot({ tick: 9, epoch: 2, events: events(1) });
  stop();
  daemon.snapshot({ tick: 12, epoch: 2, events: events(2) });
  assert.deepEqual(seen, [1, 2, 5, 1]);
});

test("addresses", async (t) => {
  const daemon = await fakeDaemon(t);
  const cases = {
    "localhost:9": "ws://localhost:9/ws",
    "https://localhost/games/one/?room=a#b": "wss://localhost/games/one/ws",
    "ws://localhost:9/ws": "ws://localhost:9/ws",
  };
  for (const [url, expected] of Object.entries(cases)) {
    (await connect({ url })).close();
    assert.equal(daemon.sockets.at(-1).url, expected);
  }
  await assert.rejects(connect({ url: "tcp://localhost:9" }), { code: "bad_request" });
});
