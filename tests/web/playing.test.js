// The viewer as people use it: with real keys and touches, on bad links, and while writing a game.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import {
  inViewer, onPage, PHONE, shows, startBrowser, typeInto, visit, whenJoined,
} from "./browser.js";
import { scratchFolder, startDaemon, startRelay, TOKEN, until } from "./daemon.js";

const FIELD = { size: [600, 600], follow: 10, player: { at: [300, 300], damping: 3 } };

const namesIn = async (admin) => (await admin.command("players")).players.map(({ name }) => name);
const modeOf = (page) => inViewer(page, ({ camera }) => camera.mode);
const pixelAt = (page, point) =>
  inViewer(page, ({ camera }, [x, y]) => {
    const pen = document.getElementById("stage").getContext("2d");
    return [...pen.getImageData(camera.screenX(x), camera.screenY(y), 1, 1).data];
  }, point);

test("two people type their names and talk, and the score stands", async (t) => {
  const { daemon, open, admin, page: ann, you } = await visit(t, ["hockey"]);
  const bob = await open(daemon.url);
  await whenJoined(bob);
  await admin.command("state", { key: "score", value: [3, 2] });
  await typeInto(ann, "#name", "Ann wasd");
  await bob.click("#name");
  await bob.keyboard.type("Bob");
  await bob.keyboard.press("Tab");
  await shows(bob, "#scores", "Ann wasd against Bob");
  await shows(bob, "#scores .numbers", "32");
  assert.deepEqual(await whenJoined(ann), you);

  await ann.keyboard.type("\nhello\n");
  await shows(bob, "#messages", "Ann wasd hello");
  await typeInto(bob, "#chat-text", "hi");
  await shows(ann, "#messages", "Bob hi");

  await typeInto(ann, "#name", "語".repeat(22));
  await shows(ann, "#messages", "too long");
  await until(async () => (await namesIn(admin))[0] === "語".repeat(21));
  await ann.reload();
  assert.deepEqual(await whenJoined(ann), you);

  await bob.close();
  await shows(ann, "#messages", "Bob is away");
  await shows(ann, "#players .away", "Bob");
});

test("the steering keys steer after the room list was opened and closed", async (t) => {
  const { page, admin, you } = await visit(t, ["boulder", "sumo", "gas"]);
  for (const key of ["s", "ArrowDown"]) {
    await page.click("#rooms");
    await page.keyboard.press("Escape");
    await page.keyboard.down(key);
    await until(async () => (await admin.command("pushes")).pushes[0]?.force[1] < 0);
    await page.keyboard.up(key);
    await until(async () => !(await admin.command("pushes")).pushes.length);
  }
  assert.deepEqual(await whenJoined(page), you);
});

test("a lost seat is told of, and no notice stays over a game that has resumed", async (t) => {
  const daemon = await startDaemon(t, [{ grace: 1, player: {} }, "gas"]);
  const [relay, admin] = [await startRelay(t, daemon), await daemon.admin()];
  const page = await (await startBrowser(t))(`${relay.url}?name=Ann`, PHONE);
  await whenJoined(page);
  relay.isUp = false;
  relay.cut();
  await shows(page, "#status", "Reconnecting");
  assert.ok((await page.locator("#status").boundingBox()).width > 100);
  await page.evaluate(async () => {
    (await import("./session.js")).showNotice("Cannot join", () => {});
  });
  await until(async () => !(await namesIn(admin)).length);
  relay.isUp = true;
  await shows(page, "#messages", "Your seat was lost");
  assert.equal(await page.isVisible("#notice"), false);
  assert.deepEqual(await namesIn(admin), ["Ann"]);
});

test("a seat that goes while the rooms are still being listed is told of", async (t) => {
  const { page, admin } = await visit(t, [FIELD, "gas"]);
  await inViewer(page, ({ client }) => {
    const command = client.command.bind(client);
    client.command = (op, fields) =>
      (op === "rooms" && client.you?.room === "gas" ? new Promise(() => {}) : command(op, fields));
  });
  await page.selectOption("#rooms", "gas");
  await until(async () => (await page.title()).startsWith("gas"));
  await admin.command("evict", { room: "gas", player: (await whenJoined(page)).player });
  await shows(page, "#notice-text", "An admin took your seat away.");
});

test("on a phone a spectator finds the freed seat, and their row in a long table", async (t) => {
  const daemon = await startDaemon(t, [{ max_players: 1, player: {} }]);
  const admin = await daemon.admin();
  await admin.join();
  const page = await (await startBrowser(t))(`${daemon.url}?name=row 25`, PHONE);
  await shows(page, "#status", "Watching");
  assert.ok((await page.locator("#status").boundingBox()).width > 100);
  assert.equal(await page.isVisible("#take-seat"), false);
  await admin.leave();
  await page.tap("#take-seat");
  await shows(page, "#status", "Playing");

  const value = Array.from({ length: 30 }, (_, row) => [`row ${row}`, 100 - row]);
  await admin.command("state", { key: "table", value });
  await shows(page, "#scores", "row 2575and 25 more");
  assert.ok(await page.isVisible("#scores tr.you"));
  await page.tap("#scores .more");
  await shows(page, "#scores", "row 2971");
  await page.press("#scores .more", "Enter");
  await shows(page, "#scores", "and 25 more");

  await page.tap("#details");
  await page.tap("#chat-text");
  await page.keyboard.type("from a phone\n");
  await page.locator("#messages li", { hasText: "from a phone" }).waitFor();
});

test("objects read as words, small masses have figures, and the goal comes back", async (t) => {
  const movers = [{ name: "ball", at: [20, 30], radius: 3, mass: 0.0027, color: "black" }];
  const scene = { about: "Win.", wind: [0.0004, 0], floor: 1, movers };
  const { page, admin } = await visit(t, [scene], `#token=${TOKEN}`);
  await admin.command("state", { key: "teams", value: { red: { goals: 2, ready: true } } });
  await admin.command("state", { key: "best", value: [{ goals: 2, name: "Ann" }] });
  await admin.command("tell", { data: { winner: "Ann", at: [1, 2] } });
  await shows(page, "#scores", "redgoals: 2, ready: yes");
  await shows(page, "#scores", "Anngoals: 2");
  await shows(page, "#messages", "winner: Ann, at: (1, 2)");
  await page.click("[data-key=teams]");
  await until(async () => !(await admin.command("get")).state.teams);

  assert.ok(Math.min(...(await pixelAt(page, [21.5, 31.5]))) > 55);
  await page.click("#pause");
  await page.click("#reset");
  await until(() => inViewer(page, ({ world }) => world.find("ball").id > 1));
  await page.mouse.click(...(await onPage(page, [20, 30])));
  await shows(page, "#figures", "2.70 g");
  await shows(page, "#forces", "wind400 µN at 0°");

  // A first press stops the timer that would hide it between a look and the next press.
  await page.keyboard.press("?");
  for (let press = 0; press < 2; press++) {
    const wasShown = await page.isVisible("#about");
    await page.keyboard.press("?");
    assert.equal(await page.isVisible("#about"), !wasShown);
  }
  await shows(page, "#goal", "Win.");
});

test("a zone's name is inside it, and clear of the others", async (t) => {
  const { page } = await visit(t, ["gas"]);
  const [ell, inner, outer] = await page.evaluate(async () => {
    const { Labels, spotsIn } = await import("./labels.js");
    const labels = new Labels({ scale: 10, screenX: (x) => 10 * x, screenY: (y) => 10 * y }, 14);
    const points = [[0, 0], [50, 0], [50, 8], [3, 8], [3, 30], [0, 30]];
    return [{ points }, { circle: [80, 20, 3] }, { circle: [80, 20, 9] }]
      .map((shape) => labels.place(spotsIn(shape), 40));
  });
  assert.ok(ell.y > 10 && ell.y < 70);
  assert.deepEqual(inner, { x: 800, y: 200 });
  assert.ok(Math.abs(outer.y - 200) >= 14 && Math.hypot(outer.x - 800, outer.y - 200) < 90);
});

test("a slip keeps the camera following, and a long drag offers the way back", async (t) => {
  const movers = [{ name: "near", at: [303, 302] }, { name: "far", at: [590, 302], fixed: true }];
  const links = [{ type: "spring", a: "near", b: "far", length: 1, stiffness: 0, color: "red" }];
  const { page } = await visit(t, [{ ...FIELD, movers, links }]);
  await until(() => inViewer(page, ({ client }) => client.stats.snapshots > 3));
  await until(() => inViewer(page, ({ world, camera }) => camera.scale > 20 && world.find("far")));
  for (const [distance, mode] of [[11, "follow"], [90, "free"]]) {
    await page.mouse.move(200, 600);
    await page.mouse.down();
    await page.mouse.move(200 + distance, 600, { steps: 3 });
    await page.mouse.up();
    assert.equal(await modeOf(page), mode);
  }
  await page.click("#follow-again");
  assert.equal(await modeOf(page), "follow");
});

test("under --watch the play URL shows a mistake, the all-clear and a new follow", async (t) => {
  const file = path.join(scratchFolder(t), "game.yaml");
  writeFileSync(file, "player: {}");
  const { page } = await visit(t, [file, "gas"], "", undefined, ["--watch"]);
  writeFileSync(file, "player: {texture: 1}");
  await shows(page, "#mistake", "game.yaml:1: a mover has no key");
  await page.reload();
  await shows(page, "#mistake", "area, speed; the old version stays");
  await page.selectOption("#rooms", "gas");
  await page.locator("#mistake").waitFor({ state: "hidden" });
  await page.selectOption("#rooms", "game");
  await page.locator("#mistake").waitFor();
  assert.equal(await modeOf(page), "fit");
  writeFileSync(file, "player: {}\nfollow: 9");
  await shows(page, "#messages", "The files load again.");
  assert.equal(await page.isVisible("#mistake"), false);
  await until(async () => (await modeOf(page)) === "follow");
});
