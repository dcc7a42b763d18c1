// The client against a real daemon.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import test from "node:test";
import * as jostle from "../../client/js/jostle.js";
import { Holds } from "../../client/js/jostle/holds.js";
import { atEnd, freePorts, ROOT, scratchFolder, startDaemon, startRelay, until } from "./daemon.js";

const ARENA = {
  size: [100, 60],
  max_blow: 5,
  movers: [{ name: "crate", at: [80, 30], damping: 2, color: "#102030", data: { worth: 3 } }],
  player: { at: [10, 30], damping: 2, max_force: 50 },
};

async function seated(t, scene = ARENA, options = {}) {
  const daemon = await startDaemon(t, [scene]);
  const relay = await startRelay(t, daemon);
  const client = await daemon.client({ url: relay.url });
  const you = await client.join({ name: "Ann", ...options });
  return { daemon, relay, client, you, admin: await daemon.admin() };
}

test("the module exports only its frozen API", () => {
  assert.deepEqual(Object.keys(jostle), ["JostleError", "connect"]);
});

test("connecting to a closed port rejects", async () => {
  const [port] = await freePorts(1);
  await assert.rejects(jostle.connect({ url: `127.0.0.1:${port}` }), { code: "disconnected" });
});

test("a join gives a world, its looks and its geometry", async (t) => {
  const { client, you } = await seated(t);
  assert.equal(client.status, "joined");
  assert.deepEqual([you.room, you.seat, client.geometry.size], ["scene", 0, [100, 60]]);
  const world = client.world();
  assert.deepEqual([world.me.id, world.me.owner], [you.mover, you.player]);
  const { x, color, data, shared } = world.find("crate");
  assert.deepEqual([x, color, data, shared], [80, "#102030", { worth: 3 }, true]);
});

test("forecasts keep to the daemon's bits in a crowd, for far fewer bytes", async (t) => {
  const crowd = { count: 500, speed: 9, mass: [1, 3], bounce: 0.5, spin: true, damping: 0.1 };
  const daemon = await startDaemon(t, [{ size: [60, 20], movers: [crowd] }], ["--paused"]);
  const [admin, ...clients] = [await daemon.admin(), await daemon.client(), await daemon.client()];
  const inputs = t.mock.method(Holds.prototype, "encode").mock;
  // Angles are not forecast, and would cost both clients the same.
  for (const [index, client] of clients.entries())
    await client.join({ role: "spectator", rate: 60, forecast: index === 0, shapes: false });
  const motion = (client) => client.latest().movers.map(({ x, y, vx, vy }) => [x, y, vx, vy]);
  for (let tick = 3; tick <= 180; tick += 3) {
    await admin.command("step", { ticks: 3 });
    await until(() => clients.every((client) => client.latest().tick === tick));
    assert.deepEqual(motion(clients[0]), motion(clients[1]));
  }
  // Not the daemon's count of keyframes, since it sends its own to a client whose acks are late.
  const acks = inputs.calls.map((call) => call.arguments[0]).filter(({ n }) => n);
  assert.deepEqual([...new Set(acks.map(({ needsKeyframe }) => needsKeyframe))], [false]);
  assert.ok(clients[0].stats.bytesReceived < 0.7 * clients[1].stats.bytesReceived);
});

test("refusals carry a code and a message", async (t) => {
  const { client, admin } = await seated(t);
  assert.deepEqual([client.daemon.admin, admin.daemon.admin], [false, true]);
  await assert.rejects(client.command("pause"), { code: "forbidden" });
  await assert.rejects(admin.command("get", { mover: "crat" }), {
    name: "JostleError",
    code: "not_found",
    message: /crat/,
  });
  await assert.rejects(admin.join({ room: "nowhere" }), { code: "not_found" });
  await assert.rejects(client.say("x".repeat(5000)), { code: "too_large" });
  await assert.rejects(client.say("x".repeat(70_000)), { code: "too_large" });
  client.close();
  await assert.rejects(client.command("rooms"), { code: "closed" });
  await until(async () => (await admin.command("players")).count === 0);
});

test("a password is needed, and a full room takes spectators", async (t) => {
  const daemon = await startDaemon(t, [{ ...ARENA, max_players: 1 }], ["--password", "sesame"]);
  await assert.rejects((await daemon.client()).join(), { code: "forbidden" });
  await (await daemon.client({ password: "sesame" })).join();
  const late = await daemon.client({ password: "sesame" });
  await assert.rejects(late.join(), { code: "full" });
  assert.equal((await late.join({ role: "spectator" })).seat, undefined);
});

test("push, pull and blow are held until they are ended", async (t) => {
  const { client, admin } = await seated(t);
  const held = async () => (await admin.command("pushes")).pushes;
  client.push("10@90");
  client.pull([70, 20], "crate");
  client.blow([1, 0]);
  await until(async () => (await held()).length === 3);
  await until(() => client.world().me.y > 31 && Math.abs(client.world().find(1).y - 20) < 0.1);
  client.push([0, 0]);
  client.pull(null, "crate");
  client.blow(null);
  await until(async () => (await held()).length === 0);
});

test("state, messages and geometry follow the room", async (t) => {
  const { client, admin } = await seated(t);
  const heard = [];
  client.on("message", ({ name, data }) => heard.push([name, data]));
  client.on("state", (state) => heard.push(state));
  await client.say("héllo");
  await until(() => heard.length === 1);
  await admin.command("state", { key: "score", value: [1, 0] });
  await admin.command("spawn", { wall: { name: "door", points: [[1, 1], [2, 2]] } });
  await until(() => client.geometry.walls[0]?.name === "door" && heard.length === 2);
  assert.deepEqual(heard, [["Ann", "héllo"], { score: [1, 0] }]);
});

test("a busy stream of many parts ends on the daemon's numbers", async (t) => {
  const movers = [{ count: 6000, radius: [0.2, 0.4], speed: 8, damping: 0.1 }];
  const { client, admin } = await seated(t, { size: [200, 200], movers });
  await until(() => client.stats.snapshots > 20);
  const { tick } = await admin.command("pause");
  await until(() => client.latest().paused && client.world().tick === tick);
  const truth = (await admin.command("get")).movers;
  const drawn = client.world().movers;
  assert.deepEqual([truth.length, drawn.length], [6000, 6000]);
  for (const [index, { id, at }] of truth.entries()) {
    assert.equal(drawn[index].id, id);
    assert.ok(Math.hypot(drawn[index].x - at[0], drawn[index].y - at[1]) < 1 / 512);
  }
  await client.view({ box: [0, 0, 20, 20] });
  await until(() => client.latest().movers.length < 1000);
  await client.view();
  await until(() => client.latest().movers.length === 6000);
});

test("a cut link resumes the seat and its forces, and loses no event", async (t) => {
  const { client, admin, relay, you } = await seated(t);
  const heard = [];
  const statuses = [];
  client.on("message", ({ data }) => heard.push(data));
  client.on("status", (status) => statuses.push(status));
  client.push([0, 1]);
  await admin.command("tell", { data: 1 });
  relay.isUp = false;
  relay.cut();
  await until(() => client.status === "reconnecting");
  await admin.command("tell", { data: 2 });
  await admin.command("release");
  const said = client.say(3);
  relay.isUp = true;
  await said;
  await until(() => heard.includes(3));
  assert.deepEqual(heard, [1, 2, 3]);
  assert.deepEqual(statuses.slice(0, 2), ["reconnecting", "joined"]);
  assert.deepEqual(client.you, you);
  await until(async () => (await admin.command("pushes")).pushes.length === 1);
});

test("a seat outlasts a restart of the daemon with --data", async (t) => {
  const flags = ["--data", scratchFolder(t)];
  const first = await startDaemon(t, ["cradle"], flags);
  const client = await first.client();
  const you = await client.join();
  const { epoch } = client.latest();
  const heard = [];
  client.on("message", ({ data }) => heard.push(data));
  await client.say("before");
  await until(() => heard.length);
  await first.stop();
  await startDaemon(t, ["cradle"], flags, first.ports);
  await until(() => client.status === "joined" && client.latest().epoch !== epoch);
  assert.deepEqual(client.you, you);
  await client.say("after");
  await until(() => heard.includes("after"));
});

test("a seat that has lapsed is taken afresh", async (t) => {
  const { client, admin, relay, you } = await seated(t, { ...ARENA, grace: 1 });
  relay.isUp = false;
  relay.cut();
  await until(async () => (await admin.command("players")).count === 0);
  relay.isUp = true;
  await until(() => client.you.player !== you.player && client.world().me);
  assert.equal((await admin.command("players")).players[0].name, "Ann");
});

test("a client whose seat is taken over or evicted stays out", async (t) => {
  const { daemon, client, admin, you } = await seated(t);
  const reasons = [];
  const heir = await daemon.client();
  for (const each of [client, heir])
    each.on("status", (status, reason) => status === "connected" && reasons.push(reason));
  for (let x = 1; x <= 5; x++) {
    client.push([x, 0]);
    await until(async () => (await admin.command("pushes")).pushes[0]?.force[0] === x);
  }
  assert.equal((await heir.join({ resume: you.resume })).mover, you.mover);
  await until(() => reasons.length === 1);
  heir.push([0, 7]);
  await until(async () => (await admin.command("pushes")).pushes[0]?.force[1] === 7);
  await admin.command("evict", { player: you.player });
  await until(() => reasons.length === 2);
  assert.deepEqual(reasons, ["replaced", "evicted"]);
  assert.deepEqual([client.you, heir.you, heir.world().movers], [undefined, undefined, []]);
});

test("joining another room gives up the first seat", async (t) => {
  const { client, admin } = await seated(t);
  await admin.command("open", { room: "cradle" });
  assert.equal((await client.join({ room: "cradle" })).room, "cradle");
  assert.equal(client.geometry.links.length, 5);
  assert.deepEqual((await admin.command("rooms")).rooms.map(({ players }) => players), [0, 1]);
});

test("a held push carries over a reset", async (t) => {
  const { client, admin } = await seated(t);
  client.push([0, 3]);
  await until(() => client.latest().me.vy > 0);
  let hasStarted = false;
  client.on("start", () => (hasStarted = true));
  await admin.command("reset");
  await until(() => hasStarted);
  await until(async () => (await admin.command("pushes")).pushes[0]?.mover === client.you.mover);
});

test("a value that cannot be sent as it is is refused at once", async (t) => {
  const { client } = await seated(t);
  const circle = {};
  circle.self = circle;
  const deep = Array.from({ length: 40 }).reduce((inner) => [inner], 0);
  const values = [
    "a\0b", { "\0": 1 }, "\ud800", 1e19, -(2 ** 63), NaN, [Infinity], [undefined], 1n, new Map(),
    new Float32Array(1), { f() {} }, circle, deep, new Date(NaN), Object(NaN), new Blob(["a"]),
  ];
  for (const value of values)
    await assert.rejects(client.say(value), { code: "bad_request", message: /cannot be sent/ });
  await assert.rejects(client.join({ name: "a\0" }), { code: "bad_request" });
  await client.join();
  const [heard, shared] = [[], [1]];
  client.on("message", ({ data }) => heard.push(data));
  await client.say([1e21, 2 ** 53, "😀", shared, shared, { skipped: undefined }]);
  await until(() => heard.length);
  assert.deepEqual(heard, [[1e21, 2 ** 53, "😀", [1], [1], {}]]);
});

test("a slip in the API is warned of, or does what was meant", async (t) => {
  const warnings = t.mock.method(console, "warn", () => {}).mock;
  const daemon = await startDaemon(t, [ARENA]);
  const client = await jostle.connect(daemon.url.replace("http", "ws"));
  atEnd(t, () => client.close());
  await client.join({ nmae: "Ann" });
  client.on("contcat", () => {});
  let contacts = 0;
  client.on("contact", () => contacts++);
  client.push([-50, 0]);
  await until(() => contacts);
  await client.join({ events: ["join"] });
  const texts = warnings.calls.map((call) => call.arguments[0]);
  assert.equal(texts.length, 3);
  [/no option "nmae"/, /"contcat"/, /"contact" has a listener/].forEach((words, index) =>
    assert.match(texts[index], words));
});

test("a force is let go by the name that it was given, though the owner changed", async (t) => {
  const { client, admin, you } = await seated(t);
  const count = async () => (await admin.command("pushes")).pushes.length;
  client.push([1, 0], "crate");
  await admin.command("remove", { mover: you.mover });
  await admin.command("set", { mover: "crate", owner: you.player });
  await until(async () => client.you.mover === 1 && (await count()) === 1);
  client.push(null, "crate");
  await until(async () => (await count()) === 0);
});

test("a new name outlasts the seat", async (t) => {
  const { client, admin, relay } = await seated(t, { ...ARENA, grace: 1 });
  const reasons = [];
  client.on("status", (_, reason) => reasons.push(reason));
  await client.rename("Anna");
  relay.isUp = false;
  relay.cut();
  await until(async () => (await admin.command("players")).count === 0);
  relay.isUp = true;
  await until(() => reasons.includes("new_seat"));
  assert.equal((await admin.command("players")).players[0].name, "Anna");
});

test("Node exits after close() on a link that has gone dead", async (t) => {
  const daemon = await startDaemon(t, [ARENA]);
  const relay = await startRelay(t, daemon);
  const script = `
    const client = await (await import("${ROOT}client/js/jostle.js")).connect("${relay.url}");
    await client.join();
    console.log("joined");
    process.stdin.on("end", () => client.close()).resume();`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", script]);
  atEnd(t, () => child.kill());
  await once(child.stdout, "data");
  relay.silence();
  child.stdin.end();
  await until(() => child.exitCode === 0);
});
