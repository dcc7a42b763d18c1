// The decoder, held to the C codec's vectors and fed malformed bytes.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import test from "node:test";
import { assertSameShape, seededRandom } from "./daemon.js";
import { code, fakeDaemon, keyframe, packBits, varint } from "./fakes.js";

const vectors = JSON.parse(readFileSync(new URL("../fixtures/vectors.json", import.meta.url)));
const bytesOf = (hex) => Uint8Array.from(Buffer.from(hex, "hex"));
const messages = vectors.stream.flatMap((step) => step.messages).map(bytesOf);

function assertHolds(client, step) {
  const world = client.latest();
  const held = world.movers.map(({ id, x, y, vx, vy, radius, name = "" }) =>
    [id, x * 512, y * 512, vx * 32, vy * 32, radius, name]);
  const wanted = step.movers.map((row) => [...row.slice(0, 5), Math.fround(row[5]), row[6]]);
  assert.equal(world.tick, step.tick, step.about);
  assert.deepEqual(held, wanted, step.about);
  const turns = new Map(step.turns?.map(([id, ...turn]) => [id, turn]));
  for (const mover of world.movers) {
    const [angle, omega, shape] = turns.get(mover.id) ?? [0, 0];
    const shares = [angle / 16384 - (angle > 8192 ? 1 : 0), omega / 1024];
    assert.deepEqual([mover.angle, mover.omega], shares.map((n) => n * 2 * Math.PI), step.about);
    assertSameShape(mover.shape, shape);
  }
}

for (const name of ["stream", "forecasts", "heap", "turns"]) {
  test(`each step of the ${name} gives the daemon's numbers`, async (t) => {
    const daemon = await fakeDaemon(t);
    const events = [];
    daemon.client.on("event", (event) => events.push(event));
    const client = await daemon.seat(bytesOf(vectors[name][0].messages[0]));
    for (const [index, step] of vectors[name].entries()) {
      if (index) step.messages.map(bytesOf).forEach(daemon.deliver);
      assertHolds(client, step);
      assert.deepEqual(client.state, step.state, step.about);
      assert.deepEqual(events.splice(0), step.events, step.about);
    }
  });
}

for (const name of ["input", "levers"]) {
  test(`an input has the bytes of the vector "${name}"`, async (t) => {
    const { ack, serial, holds, message } = vectors[name];
    const daemon = await fakeDaemon(t);
    const client = await daemon.seat();
    daemon.deliver(keyframe(ack, { tick: 0 }));
    const hold = async ([kind, mover, x, y, ...lever]) => {
      await daemon.clock.pass(20);
      const how = lever.length ? { point: lever.slice(0, 2) } : {};
      if (lever[2]) how.torque = lever[2];
      client[["push", "pull", "blow"][kind]]([x, y], mover || undefined, how);
    };
    while (daemon.inputs.at(-1).serial < serial - holds.length)
      await hold([0, 0, daemon.inputs.length, 0]);
    for (const force of holds) await hold(force);
    assert.equal(Buffer.from(daemon.inputs.at(-1).bytes).toString("hex"), message);
  });
}

test("a force that the daemon would not read is refused at once", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat();
  assert.throws(() => client.push([8e8, 8e8]), { code: "bad_request", message: /1e9/ });
  assert.throws(() => client.blow("2e9@0"), { code: "bad_request" });
  assert.throws(() => client.pull([0, -20_001]), { code: "bad_request", message: /20,000/ });
  for (const how of [{ point: [0, 501] }, { torque: -2e12 }, { torque: NaN }])
    assert.throws(() => client.push([0, 0], undefined, how), { code: "bad_request" });
  assert.throws(() => client.push([1, 0], 2 ** 32), { code: "not_found" });
  const { serial } = daemon.inputs.at(-1);
  client.push("1e9@33");
  await daemon.clock.pass(20);
  assert.equal(daemon.inputs.at(-1).serial, serial + 1);
});

test("after a lost part it acks, asks for a keyframe and drops the rest", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(messages[0]);
  daemon.deliver(messages[2]);
  assertHolds(client, vectors.stream[0]);
  assert.equal(daemon.inputs.at(-1).wantsKeyframe, true);
  assert.equal(daemon.inputs.at(-1).ack, 3);

  const payload = keyframe(4, { tick: 9, movers: [{ id: 7 }] }).subarray(4);
  daemon.deliver(Uint8Array.of(2, 4, 0, 2, ...payload.subarray(0, 5)));
  await daemon.clock.pass(300);
  assert.equal(daemon.inputs.at(-1).wantsKeyframe, false, "half a payload may be the keyframe");
  daemon.deliver(Uint8Array.of(2, 4, 1, 2, ...payload.subarray(5)));
  assert.deepEqual(client.latest().movers.map(({ id }) => id), [7]);
});

test("n wraps, and unknown messages are ignored", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat();
  const renumbered = (n, part) => Uint8Array.of(2, ...varint(n), ...part.subarray(2));
  daemon.deliver(renumbered(2 ** 32 - 1, messages[0]));
  for (const body of [Uint8Array.of(99, 1), new Uint8Array(0), { type: "news" }, null, [1]])
    daemon.deliver(body);
  daemon.deliver(renumbered(0, messages[1]));
  assertHolds(client, vectors.stream[1]);
});

test("huge counts in a few bytes are refused", async (t) => {
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(messages[0]);
  const huge = code(2 ** 32 - 1, 0);
  const codes = [huge, `11${huge}`, `111${huge}`, `111${code(200_000, 0)}`, "0".repeat(4000)];
  for (const [index, text] of codes.entries())
    daemon.deliver(keyframe(2 + index, { tick: 99, tileCode: packBits(text) }));
  daemon.deliver(Uint8Array.of(2, 9, 0, ...varint(2 ** 40)));
  daemon.deliver(Uint8Array.of(2, ...new Array(1000).fill(255)));
  assertHolds(client, vectors.stream[0]);
});

test("a shape is scaled, but for its angles and whatever is not a number", async (t) => {
  const shape = Buffer.from(JSON.stringify({ box: [2, 4], angle: 1, note: "new", hole: true }));
  const bits = (bytes) => [...bytes].map((byte) => byte.toString(2).padStart(8, "0")).join("");
  const unturned = `1${bits([0])}${code(1, 0)}${code(6, 3)}${"0".repeat(14)}${code(0, 6)}`;
  const oneMetre = bits([0x3f, 0x80, 0, 0]);
  const turns = packBits(unturned + code(1, 1) + oneMetre + code(shape.length, 6) + bits(shape));
  const tiles = keyframe(1, { tick: 0, movers: [{ id: 7 }] });
  const daemon = await fakeDaemon(t);
  const client = await daemon.seat(
    Uint8Array.of(...tiles, 7, turns.length + 2, 0, turns.length, ...turns));
  assert.deepEqual(client.latest().find(7).shape,
    { box: [1, 2], angle: 1, note: "new", hole: true });
});

for (const [name, rounds] of [["stream", 2000], ["forecasts", 300], ["turns", 500]]) {
  test(`damage to the ${name} never hangs or throws, and a keyframe mends it`, async (t) => {
    const whole = vectors[name].flatMap((step) => step.messages).map(bytesOf);
    const daemon = await fakeDaemon(t);
    const client = await daemon.seat(whole[0]);
    const random = seededRandom(1);
    const below = (count) => Math.floor(random() * count);
    for (let round = 0; round < rounds; round++) {
      const victim = below(whole.length);
      for (const [index, message] of whole.entries()) {
        let bytes = message.slice();
        if (index === victim && round % 4 === 0) bytes = bytes.subarray(0, below(bytes.length));
        else if (index === victim)
          for (let n = below(4); n >= 0; n--) bytes[below(bytes.length)] = below(256);
        daemon.deliver(bytes);
      }
      client.world();
      daemon.deliver(whole[0]);
      assertHolds(client, vectors[name][0]);
    }
  });
}
