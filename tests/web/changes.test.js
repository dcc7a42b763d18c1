// Hearing of changes: once and off, movers that come and go, keys of the state, and the roster.
import assert from "node:assert/strict";
import path from "node:path";
import test from "node:test";
import { scratchFolder, startDaemon, startRelay, until } from "./daemon.js";

const YARD = { movers: [{ name: "rock", at: [10, 10] }], player: { at: [50, 30] }, grace: 600 };

async function start(t) {
  const daemon = await startDaemon(t, [YARD]);
  return { daemon, admin: await daemon.admin(), client: await daemon.client() };
}

test("once hears one event, and off ends a listener", async (t) => {
  const { admin, client } = await start(t);
  const heard = [];
  const [first, second] = ["first", "second"].map((name) => ({ data }) => heard.push(name + data));
  client.once("message", first);
  client.on("message", second);
  await client.join();
  for (const data of [1, 2, 3]) {
    if (data === 3) client.off("message", second);
    const [event] = await Promise.all([client.once("message"), admin.command("tell", { data })]);
    assert.equal(event.data, data);
  }
  assert.deepEqual(heard, ["first1", "second1", "second2"]);
});

for (const draws of [false, true])
  test(`movers are added and removed, for one that ${draws ? "draws" : "reads"}`, async (t) => {
    const { admin, client } = await start(t);
    const shown = new Map();
    client.on("add", ({ id, name }) => (assert.ok(!shown.has(id)), shown.set(id, name ?? "me")));
    client.on("remove", ({ id }) => assert.ok(shown.delete(id)));
    const shows = (names) => until(() => {
      const ids = (draws ? client.world() : client.latest()).movers.map(({ id }) => id);
      assert.deepEqual([...shown.keys()].sort(), ids.sort());
      return [...shown.values()].sort().join(" ") === names;
    });
    await client.join();
    await shows("me rock");
    await admin.command("save", { name: "start" });
    await admin.command("spawn", { name: "ball", at: [20, 20] });
    await admin.command("remove", { mover: "rock" });
    await shows("ball me");
    const late = [];
    client.on("add", ({ name }) => late.push(name))();
    assert.deepEqual(late.sort(), ["ball", undefined]);
    // The crate gets the id that the ball had.
    await admin.command("pause");
    await admin.command("step", {
      before: [{ op: "restore", name: "start" }, { op: "spawn", name: "crate", at: [30, 30] }],
    });
    await admin.command("resume");
    await shows("crate me rock");
    await client.leave();
    assert.equal(shown.size, 0);
  });

test("one key of the state is followed", async (t) => {
  const { admin, client } = await start(t);
  await admin.command("state", { key: "score", value: [1, 0] });
  await client.join();
  const heard = [];
  client.onState("score", (value, old) => heard.push([value, old]));
  client.onState("constructor", (value) => heard.push(value));
  for (const [key, value] of [["other", 1], ["score", [2, 0]], ["score", null]])
    await Promise.all([client.once("state"), admin.command("state", { key, value })]);
  assert.deepEqual(heard, [[[1, 0], undefined], [[2, 0], [1, 0]], [undefined, [2, 0]]]);
});

test("the roster stays equal to the daemon's", async (t) => {
  const { daemon, admin, client: bob } = await start(t);
  const relay = await startRelay(t, daemon);
  const client = await daemon.client({ url: relay.url });
  const isCurrent = () => until(async () => {
    const { players } = await admin.command("players");
    const kept = JSON.parse(JSON.stringify([...client.players.values()]));
    return players.length === kept.length &&
      players.every((each, i) => Object.keys(each).every((key) => each[key] === kept[i][key]));
  });
  await bob.join({ name: "bob" });
  await client.join({ name: "ann", roster: true, events: ["message"] });
  assert.deepEqual([...client.players.values()].map(({ name }) => name), ["bob", "ann"]);
  const cy = await daemon.client();
  const changes = [() => cy.join({ role: "spectator" }), () => bob.rename("rob"),
    () => admin.command("team", { player: "rob", team: "red" }), () => admin.command("reset"),
    () => (relay.cut(), cy.leave())];
  for (const change of changes) {
    await Promise.all([client.once("players"), change()]);
    await isCurrent();
  }
});

test("a listener for the end of a contact gets those, and no beginnings", async (t) => {
  const { admin, client } = await start(t);
  const kinds = new Set();
  client.on("event", ({ event }) => kinds.add(event));
  const parted = client.once("separate");
  await client.join();
  await admin.command("set", { mover: "rock", velocity: [-50, 0] });
  assert.equal((await parted).edge, "left");
  assert.ok(!kinds.has("contact"));
});

test("players follows a seek in a replay", async (t) => {
  const file = path.join(scratchFolder(t), "room.rec");
  const recorder = await startDaemon(t, [{ player: {} }], ["--paused", "--record", file]);
  const director = await recorder.admin();
  for (const name of ["Ann", "Bob"]) {
    await (await recorder.client()).join({ name });
    await director.command("step", { ticks: 20 });
  }
  await recorder.stop();

  const client = await (await startDaemon(t, [], ["--replay", file, "--paused"])).admin();
  await client.join({ roster: true });
  const seated = () => [...client.players.values()].filter(({ role }) => role === "player");
  for (const [tick, names] of [[30, "Ann,Bob"], [10, "Ann"], [30, "Ann,Bob"]]) {
    await client.command("seek", { tick });
    await until(() => String(seated().map(({ name }) => name)) === names);
  }
});
