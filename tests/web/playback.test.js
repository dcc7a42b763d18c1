// Interpolation, on a fake clock. The fake room runs at 60 Hz and sends at 20 Hz.
import assert from "node:assert/strict";
import test from "node:test";
import { seededRandom } from "./daemon.js";
import { fakeDaemon } from "./fakes.js";

const FRAME = 10;
const INTERVAL = 50;

function assertNear(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, `${actual} is not near ${expected}`);
}

// Streams for a while, and returns what each frame drew of mover 1.
async function play(daemon, ms, fieldsOf, lateness = () => 0) {
  const drawn = [];
  daemon.sentAt ??= daemon.clock.now;
  for (let passed = 0; passed < ms; passed += FRAME) {
    await daemon.clock.pass(FRAME);
    while (daemon.clock.now >= daemon.sentAt + INTERVAL + (daemon.late ??= lateness())) {
      daemon.sentAt += INTERVAL;
      daemon.late = undefined;
      daemon.snapshot(fieldsOf(daemon.n));
    }
    const world = daemon.client.world();
    drawn.push({ tick: world.tick, ...world.find(1) });
  }
  return drawn;
}

const cruising = (n) => ({ tick: 3 * n, movers: [{ id: 1, x: n / 2, vx: 10 }] });
const stepsOf = (drawn) => drawn.slice(1).map(({ x }, index) => x - drawn[index].x);

test("a steady stream is drawn evenly, about one snapshot behind", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(cruising(0));
  const drawn = (await play(daemon, 2000, cruising)).slice(50);
  for (const step of stepsOf(drawn)) assertNear(step, 0.1, 0.002);
  assertNear(client.stats.delay, INTERVAL, 10);
  assertNear(client.latest().tick - client.world().tick, 3.5, 0.5);
});

test("the delay grows with jitter and shrinks after it, and the clock only slews", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(cruising(0));
  const random = seededRandom(2);
  await play(daemon, 3000, cruising, () => 120 * random());
  const rough = await play(daemon, 3000, cruising, () => 120 * random());
  assert.ok(client.stats.delay > INTERVAL + 80);
  const calming = await play(daemon, 5000, cruising);
  assertNear(client.stats.delay, INTERVAL, 10);
  for (const step of stepsOf([...rough, ...calming])) assertNear(step, 0.1, 0.0201);
});

for (const [name, change] of [["teleport", { teleports: 1 }], ["new epoch", { epoch: 2 }]]) {
  test(`nothing is drawn on the way across a ${name}`, async (t) => {
    const daemon = await fakeDaemon(t);
    const fieldsOf = (n) => {
      const [x, { epoch, teleports }] = n < 10 ? [1, {}] : [90, change];
      return { tick: 3 * n, epoch, movers: [{ id: 1, x, teleports }] };
    };
    await daemon.seat(fieldsOf(0));
    const drawn = await play(daemon, 1000, fieldsOf);
    assert.deepEqual([...new Set(drawn.map(({ x }) => x))], [1, 90]);
  });
}

test("a pause comes to rest on its tick, and shows edits and steps", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(cruising(0));
  await play(daemon, 500, cruising);
  const paused = (tick, x) => () => ({ tick, paused: true, movers: [{ id: 1, x, vx: 10 }] });
  for (const [tick, x] of [[33, 5.5], [33, 20], [34, 21], [600, 70]]) {
    const last = (await play(daemon, 300, paused(tick, x))).at(-1);
    assert.deepEqual([last.tick, last.x, client.world().paused], [tick, x, true]);
  }
});

test("a replay's speed sets the clock's pace", async (t) => {
  const daemon = await fakeDaemon(t);
  const fast = (n) => ({ tick: 12 * n, span: 12, speed: 4, movers: [{ id: 1, x: 2 * n, vx: 10 }] });
  await daemon.seat(fast(0));
  for (const step of stepsOf((await play(daemon, 1500, fast)).slice(50)))
    assertNear(step, 0.4, 0.01);
});

test("a mover stands still before the span, and stops soon if the stream does", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat({ tick: 0, movers: [{ id: 1, x: 0 }] });
  await daemon.clock.pass(500);
  daemon.snapshot({ tick: 30, span: 3, movers: [{ id: 1, x: 0.5, vx: 10 }] });
  assert.equal(client.world().find(1).x, 0);
  await daemon.clock.pass(1000);
  assertNear(client.world().find(1).x, 1, 0.001);
});
