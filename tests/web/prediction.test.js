// The predictor as WebAssembly, and the controls of the page, against a real daemon.
import assert from "node:assert/strict";
import test from "node:test";
import { gzipSync } from "node:zlib";
import { inViewer, onPage, visit } from "./browser.js";
import { atEnd, startDaemon, startRelay, until } from "./daemon.js";

const RINK = {
  size: [24, 14],
  actions: ["kick"],
  movers: [{ name: "ball", at: [8, 7], radius: 1, damping: 3 }],
  player: {
    at: [4, 7], radius: 1, mass: 5, damping: 3, max_force: 200,
    moves: { kick: { type: "kick", impulse: 1, cooldown: 60 } },
  },
};

async function joinLagged(t, options) {
  const daemon = await startDaemon(t, [RINK]);
  const client = await daemon.client({ url: (await startRelay(t, daemon, () => 75)).url });
  await client.join(options);
  return { client, daemon };
}

test("world() runs ahead, and tells of a contact and a cooldown", async (t) => {
  const { client } = await joinLagged(t);
  await until(() => client.world().me.predicted);
  assert.equal(client.stats.prediction, "on");
  client.input({ buttons: ["kick"] });
  await until(() => client.world().cooldowns.kick > 0);
  // It goes to and fro, since a busy machine can draw too seldom to see a contact begin.
  const world = await until(() => {
    const drawn = client.world();
    client.push([drawn.time % 2 < 1.5 ? 200 : -200, 0]);
    return drawn.contacts.some(({ other }) => other === drawn.find("ball").id) && drawn;
  });
  assert.ok(world.ahead > world.tick + 6);
  assert.throws(() => client.input({ buttons: ["jump"] }), { code: "bad_request" });
});

test("the module is under 120 KB gzipped", async (t) => {
  const reply = await fetch(`${(await startDaemon(t, [RINK])).url}predictor.wasm`);
  const { length } = gzipSync(await reply.arrayBuffer());
  assert.ok(reply.ok && length < 120_000, `${length} bytes`);
});

test("an event is given by the first world that shows it", async (t) => {
  const { client, daemon } = await joinLagged(t);
  const admin = await daemon.admin();
  const shown = [];
  await until(async () => {
    await admin.command("tell", { data: "now" });
    const { events, tick } = client.world();
    assert.ok(events.every(({ data, tick: when }) => !data || when <= tick));
    return shown.push(...events.map(({ seq }) => seq)) > 20;
  });
  assert.equal(new Set(shown).size, shown.length);
});

test("a client that cannot or may not predict interpolates, and says why", async (t) => {
  const { fetch } = globalThis;
  atEnd(t, () => (globalThis.fetch = fetch));
  globalThis.fetch = async () => new Response("no module");
  const { client } = await joinLagged(t);
  client.push([200, 0]);
  await until(() => client.world().me.x > 5 && /cannot load/.test(client.stats.prediction));
  assert.equal(client.world().me.predicted, false);
  await client.join({ predict: false });
  assert.match(client.stats.prediction, /predict: false/);
});

test("the page predicts, and takes a click, a held key and a gamepad as buttons", async (t) => {
  const { page, admin } = await visit(t, [{ ...RINK, aim: true, actions: ["kick", "wave"] }]);
  await admin.join({ role: "spectator", events: ["input"] });
  const inputs = [];
  admin.on("input", (input) => inputs.push(input));
  const next = () => until(() => inputs.shift());
  await until(() => inViewer(page, ({ world }) => world.me.predicted));

  await page.mouse.click(...(await onPage(page, [20, 3])));
  const { pressed, moved, aim } = await next();
  assert.deepEqual([pressed, moved, aim.map(Math.round)], [["kick"], ["kick"], [20, 3]]);
  assert.deepEqual((await next()).released, ["kick"]);
  await page.waitForSelector("#actions button:not([style*=' 0%'])");

  await page.keyboard.down("2");
  assert.deepEqual((await next()).buttons, ["wave"]);
  await page.keyboard.up("2");
  assert.deepEqual((await next()).buttons, []);

  await page.evaluate(() => {
    const pad = { axes: [0, -1, 1, 0], buttons: [{ pressed: false }, { pressed: true }] };
    navigator.getGamepads = () => [null, pad];
  });
  const fromPad = await next();
  assert.deepEqual([fromPad.pressed, Math.round(fromPad.aim[0])], [["wave"], 12]);
  await until(async () => (await admin.command("pushes")).pushes[0]?.force[1] === 200);
});
