// Angles, shapes, forces at a point and changes of geometry, against a real daemon.
import assert from "node:assert/strict";
import test from "node:test";
import { isDeepStrictEqual } from "node:util";
import { assertSameShape, startDaemon, startRelay, until } from "./daemon.js";

const TURN = 2 * Math.PI;
const ELL = [{ box: [3, 1], angle: 0.3 }, { capsule: [2, 0.4], at: [1, 1] }];
const YARD = {
  size: [100, 60],
  movers: [
    { name: "ell", at: [20, 20], omega: -4, shape: ELL },
    { name: "plank", at: [50, 50], shape: { box: [4, 1] } },
    { count: 9, shape: { box: [2, 1] }, radius: [0.5, 2], speed: 9, area: [60, 0, 100, 30] },
  ],
  walls: [{ name: "shelf", points: [[0, 5], [9, 5]] }],
  links: [{ name: "pin", type: "hinge", a: "ell", b: [20, 20] }],
  player: { at: [10, 50] },
};

async function seated(t, scene = YARD, flags = ["--paused"]) {
  const daemon = await startDaemon(t, [scene], flags);
  const relay = await startRelay(t, daemon);
  const client = await daemon.client({ url: relay.url });
  await client.join();
  return { daemon, relay, client, admin: await daemon.admin() };
}

const apart = (a, b) => Math.abs(a - b - TURN * Math.round((a - b) / TURN));

test("angles and shapes are those of get, unless they are turned off", async (t) => {
  const { daemon, client, admin } = await seated(t);
  const plain = await daemon.client();
  await plain.join({ role: "spectator", shapes: false });
  for (const keys of [{ omega: 9 }, { radius: 5 }, { shape: { circle: 1 } }, { shape: null }]) {
    await admin.command("set", { mover: "ell", ...keys });
    const { tick } = await admin.command("step", { ticks: 20 });
    await until(() => [client.world(), plain.latest()].every((world) => world.tick >= tick));
    const { movers } = await admin.command("get");
    for (const world of [client.latest(), client.world()]) {
      for (const { id, angle, omega, shape } of movers) {
        assert.ok(apart(world.find(id).angle, angle) < TURN / 16384);
        assert.ok(Math.abs(world.find(id).omega - omega) < TURN / 1024);
        assertSameShape(world.find(id).shape, shape);
      }
    }
    assert.ok(plain.latest().movers.every(({ angle, omega, shape }) => !(angle || omega || shape)));
  }
});

test("a spin of more than a turn a snapshot is drawn at its true angle", async (t) => {
  const top = { at: [9, 9], shape: { box: [1, 1] }, omega: 150 };
  const { client } = await seated(t, { movers: [top] }, []);
  await client.join({ rate: 20 });
  const ticks = new Set();
  client.on("snapshot", () => ticks.add(client.latest().tick));
  let drawn = 0;
  await until(() => {
    const { tick, movers: [{ angle }] } = client.world();
    // On a busy machine the stream may run dry, or skip.
    if (![...ticks].some((from) => from < tick && tick < from + 3 && ticks.has(from + 3))) return;
    assert.ok(apart(angle, (tick / 60) * top.omega) < 0.01, `${angle} at tick ${tick}`);
    return ++drawn === 20;
  });
});

test("points and torques are held, outlast a broken link, and end", async (t) => {
  const { client, admin, relay } = await seated(t);
  const holds = (...wanted) => until(async () => {
    const { pushes } = await admin.command("pushes");
    const held = pushes.map(({ to, force, point, torque }) => [to ?? force, point, torque]);
    return isDeepStrictEqual(held, wanted);
  });
  const stepPlank = async () => {
    await admin.command("step", { ticks: 1 });
    return (await admin.command("get", { mover: "plank" })).movers[0];
  };
  client.push([0, 3], "plank", { point: [2, 0], torque: -1 });
  await holds([[0, 3], [2, 0], -1]);
  assert.ok(Math.abs((await stepPlank()).torques.push - 5) < 0.01);
  client.push([0, 3], "plank", { point: [1, 0], torque: -1 });
  await holds([[0, 3], [1, 0], -1]);
  client.push([0, 0], "plank", { torque: 4 });
  await holds([[0, 0], undefined, 4]);
  const statuses = [];
  client.on("status", (status) => statuses.push(status));
  relay.cut();
  await until(() => statuses.includes("joined"));
  await holds([[0, 0], undefined, 4]);
  client.push([0, 0], "plank");
  await holds();
  client.pull([52, 40], "plank", { point: [2, 0] });
  await holds([[52, 40], [2, 0], undefined]);
  assert.ok((await stepPlank()).torques.push < 0);
  client.pull(null, "plank");
  await holds();
});

test("the geometry follows its changes, and shares the lists that had none", async (t) => {
  const { client, admin } = await seated(t);
  const change = async (...commands) => {
    for (const [op, fields] of commands) await admin.command(op, fields);
    const whole = await admin.command("geometry");
    await until(() => client.geometry.geometry === whole.geometry);
    const bare = (reply) => ({ ...reply, ref: undefined, tick: undefined });
    assert.deepEqual(bare(client.geometry), bare(whole));
  };
  const { links } = client.geometry;
  await change(
    ["spawn", { wall: { name: "bowl", arc: [30, 30, 5, 3, 6] } }],
    ["spawn", { zone: { name: "pond", box: [0, 0, 5, 5], drag: 1 } }],
    ["set", { wall: "shelf", one_way: [0, 1] }],
  );
  assert.equal(client.geometry.links, links);
  await change(["set", { link: "pin", limits: [-1, 1] }], ["remove", { wall: "shelf" }]);
  await change(["set", { drag: 0.5 }], ["remove", { mover: "ell" }]);
  assert.deepEqual([client.geometry.links, client.geometry.drag], [[], 0.5]);
  await change(["spawn", { link: { type: "rod", a: "plank", b: [50, 55], breaks_at: 1 } }]);
  await change(["impulse", { mover: "plank", impulse: [0, -50] }], ["step", { ticks: 2 }]);
  assert.deepEqual(client.geometry.links, []);
  await change(["reset"]);
  assert.deepEqual(client.geometry.walls.map(({ name }) => name), ["shelf"]);
});
