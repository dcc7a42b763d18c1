// Finding a match: the client, the viewer's front page, a new game's page and the PixiJS example.
import assert from "node:assert/strict";
import { cpSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { build } from "esbuild";
import { onPage, PHONE, shows, startBrowser, typeInto, whenJoined } from "./browser.js";
import { ROOT, runProgram, scratchFolder, startDaemon, startRelay, until } from "./daemon.js";

const DUEL = { max_players: 2, matches: { params: { mode: ["calm", "wild"] } }, player: {} };

const playersOf = async (admin, room) => (await admin.command("players", { room })).players;
const speedOf = async (admin, room, mover) =>
  (await admin.command("get", { room, mover })).movers[0].velocity;

const colourAt = async (page, point) =>
  page.evaluate(([x, y]) => {
    const stage = document.getElementById("stage");
    const { left, top } = stage.getBoundingClientRect();
    return stage.getContext("2d").getImageData(x - left, y - top, 1, 1).data.slice(0, 3).join();
  }, await onPage(page, point));

test("a client comes back to its private match, and a second one is the same user", async (t) => {
  const daemon = await startDaemon(t, [DUEL]);
  const relay = await startRelay(t, daemon);
  const ada = await daemon.client({ url: relay.url });
  const seat = await ada.join({ scene: "scene", private: true, params: { mode: "wild" } });
  // It dials again at once, so it could be back between two looks at its status.
  const statuses = [];
  ada.on("status", (status) => statuses.push(status));
  relay.cut();
  await until(() => statuses.includes("joined"));
  assert.equal(statuses[0], "reconnecting");
  assert.deepEqual([ada.you.room, ada.you.player], [seat.room, seat.player]);
  const twin = await daemon.client({ identity: ada.identity });
  const { user, params } = await twin.join({ code: seat.code });
  assert.deepEqual([user, params], [seat.user, { mode: "wild" }]);
  const forger = await daemon.client({ identity: `${ada.identity}A` });
  await assert.rejects(forger.join({ scene: "scene" }), { code: "forbidden" });
});

test("the front page finds a match, makes a private one, and shows the board", async (t) => {
  const daemon = await startDaemon(t, [DUEL]);
  const [open, admin] = [await startBrowser(t), await daemon.admin()];
  const [ann, bob] = [await open(daemon.url), await open(daemon.url, PHONE)];
  for (const page of [ann, bob]) await page.selectOption("#lobby-params select", '"wild"');
  await typeInto(ann, "#lobby-name", "<b>Ann");
  const first = await whenJoined(ann);
  await bob.tap("text=Play now");
  assert.deepEqual([(await whenJoined(bob)).room, first.params], [first.room, { mode: "wild" }]);

  await admin.command("tally", { room: first.room, board: "wins", player: first.player, add: 7 });
  await ann.click("#matches");
  await shows(ann, "#lobby-rows .you", "1<b>Ann7");
  await ann.click("#lobby-private");
  const code = await until(() => ann.textContent("#invite-code"));
  const { room, user } = await whenJoined(ann);
  assert.equal(user, first.user);
  await ann.reload();
  assert.equal((await whenJoined(ann)).room, room);

  const cy = await open(`${daemon.url}viewer/?code=AAAAAA`);
  await shows(cy, "#lobby-error", "code");
  await typeInto(cy, "#lobby-code", ` ${code.toLowerCase()}`);
  assert.equal((await whenJoined(cy)).room, room);
  assert.equal((await playersOf(admin, room)).length, 2);
});

test("the viewer draws sprites and a background, and does without a missing one", async (t) => {
  const site = scratchFolder(t);
  const picture = (left, right) =>
    '<svg xmlns="http://www.w3.org/2000/svg" width="20" height="20">' +
    `<path d="M0 0h10v20H0" fill="${left}"/><path d="M10 0h10v20H10" fill="${right}"/></svg>`;
  writeFileSync(path.join(site, "a #1.svg"), picture("#f00", "#00f"));
  writeFileSync(path.join(site, "floor.svg"), picture("#040", "#044"));
  const box = { shape: { box: [12, 12] }, sprite: "a #1.svg" };
  const movers = [{ ...box, at: [20, 30] }, { ...box, at: [50, 30], angle: Math.PI },
    { at: [80, 30], radius: 6, sprite: "missing.png", color: "#ffffff" }];
  const daemon = await startDaemon(t, [{ background: "floor.svg", movers }], ["--www", site]);
  const page = await (await startBrowser(t))(`${daemon.url}viewer/`);
  await whenJoined(page);
  const wanted = [[[17, 30], "255,0,0"], [[23, 30], "0,0,255"], [[47, 30], "0,0,255"],
    [[33, 13], "0,68,0"], [[93, 13], "0,68,68"]];
  for (const [point, colour] of wanted)
    await until(async () => (await colourAt(page, point)) === colour);
  assert.notEqual(await colourAt(page, [80, 32]), "0,68,68");
});

test("a new game's page seats two friends by a link, and keys move them", async (t) => {
  const game = path.join(scratchFolder(t), "rush");
  const writer = runProgram(t, "jostle", ["new", game]);
  await until(() => writer.hasEnded);
  const daemon = await startDaemon(t, [`${game}/game.yaml`], ["--www", `${game}/site`]);
  const [open, admin] = [await startBrowser(t), await daemon.admin()];
  const ann = await open(daemon.url);
  await ann.fill("#name", "Ann");
  await until(() => ann.evaluate(() => document.getElementById("private").onclick !== null));
  await ann.click("#private");
  await shows(ann, "#invite", "Code");
  const bob = await open(await ann.getAttribute("#invite", "href"));
  await shows(bob, "#scores", "Ann");
  const { name: room } = (await admin.command("rooms")).rooms.find(({ players }) => players);
  await bob.keyboard.down("ArrowLeft");
  const { mover } = (await playersOf(admin, room))[1];
  await until(async () => (await speedOf(admin, room, mover))[0] < -1);

  // Its maker has the same seat after a refresh, and another match on asking for one.
  const invitation = await ann.textContent("#invite");
  await ann.reload();
  await shows(ann, "#invite", invitation);
  assert.equal((await playersOf(admin, room)).length, 2);
  await ann.goto(daemon.url);
  await until(() => ann.evaluate(() => document.getElementById("private").onclick !== null));
  await ann.click("#private");
  await shows(ann, "#invite", "Code");
  assert.notEqual(await ann.textContent("#invite"), invitation);
});

test("a new game's page draws what is added, and shows mistakes and outages", async (t) => {
  const game = path.join(scratchFolder(t), "game");
  const writer = runProgram(t, "jostle", ["new", game]);
  await until(() => writer.hasEnded);
  writeFileSync(`${game}/game.yaml`, `
    size: [48, 27]
    matches: {}
    rules: game.lua
    player: {at: [40, 4]}
    zones: [{box: [0, 0, 4, 4], color: "#0000ff"}]
    walls: [{points: [[10, 0], [10, 9]], color: "#00ff00"}]
    movers:
      - {at: [20, 20], angle: 1.5708, shape: {box: [8, 1]}, color: "#ff0000"}
      - {at: [30, 10], shape: {capsule: [4, 0.5]}, color: "#ffff00"}
    links: [{type: rope, a: 2, b: [30, 20], point_a: [2, 0], color: "#00ffff"}]`);
  const daemon = await startDaemon(t, [`${game}/game.yaml`], ["--www", `${game}/site`, "--watch"]);
  const page = await (await startBrowser(t))(`${daemon.url}?play`);
  const colorsAt = (...points) => page.evaluate((all) => all.map(([x, y]) => {
    const pen = document.querySelector("canvas").getContext("2d");
    return [...pen.getImageData(30 * x, 30 * (27 - y), 1, 1).data.slice(0, 3)].join();
  }), points);
  await until(async () => (await colorsAt([20, 20]))[0] === "255,0,0");
  assert.deepEqual(await colorsAt([20, 23], [23, 20], [32.3, 10], [31, 15], [10, 5], [2, 2]),
    ["255,0,0", "0,0,0", "255,255,0", "0,255,255", "0,255,0", "0,0,255"]);

  writeFileSync(`${game}/game.lua`, "function on_start(");
  await shows(page, "#mistake", "game.lua");
  assert.equal(await page.isVisible("#offline"), false);
  await daemon.kill();
  await page.waitForSelector("#offline");
});

test("the PixiJS example plays football", async (t) => {
  const [example, site] = [path.join(ROOT, "docs/examples/pixi"), scratchFolder(t)];
  cpSync(path.join(example, "site/index.html"), path.join(site, "index.html"));
  await build({
    entryPoints: [path.join(example, "main.ts")], outdir: site, bundle: true, format: "esm",
    external: ["node:*"], alias: { jostle: path.join(ROOT, "client/js/jostle.js") },
  });
  const daemon = await startDaemon(t, ["football"], ["--www", site]);
  const admin = await daemon.admin();
  const page = await (await startBrowser(t))(daemon.url, { viewport: { width: 320, height: 200 } });
  await until(async () => (await page.title()) === "0 : 0");
  const [{ mover }] = await playersOf(admin, "football");
  const height = async () => (await admin.command("get", { mover })).movers[0].at[1];
  const start = await height();
  // The page listens for keys only once its join is done, which may be after the title is set.
  await until(async () => (await page.keyboard.down("ArrowUp"), (await height()) > start + 1));
});
