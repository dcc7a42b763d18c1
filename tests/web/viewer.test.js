// The viewer and the example page, in real Chromium.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import http from "node:http";
import net from "node:net";
import path from "node:path";
import test from "node:test";
import {
  inViewer, onPage, PHONE, shows, startBrowser, typeInto, visit, whenJoined,
} from "./browser.js";
import {
  atEnd, listen, ROOT, runProgram, scratchFolder, startDaemon, TOKEN, until,
} from "./daemon.js";

const YARD = {
  size: [60, 40],
  max_blow: 5,
  actions: ["wave", "bow"],
  about: "A yard.",
  movers: [{ name: "crate", at: [40, 20], radius: 3, mass: 7, damping: 3 }],
  player: { at: [10, 20], radius: 2, damping: 3, max_force: 20 },
};

const pushesOf = async (admin) => (await admin.command("pushes")).pushes;
const moverOf = async (admin, mover) => (await admin.command("get", { mover })).movers[0];

test("two pages and a nanomsg client share a goal, and a reload keeps its mallet", async (t) => {
  const { daemon, open, admin, page: ann, you } = await visit(t, ["hockey"], "?name=Ann");
  const bob = await open(`${daemon.url}?name=Bob`);
  const bobs = await whenJoined(bob);
  assert.deepEqual([you.seat, bobs.seat], [0, 1]);
  const watcher = runProgram(t, "jostle", ["--server", daemon.server, "watch", "--json"]);
  await until(async () => (await admin.command("players")).count === 3);
  await shows(bob, "#players", "Ann");

  // Bob stands aside, and Ann drives the puck straight ahead.
  await bob.keyboard.down("ArrowUp");
  await until(async () => (await moverOf(admin, bobs.mover)).at[1] > 30);
  await shows(ann, "#players", "pushes 620 N");
  await ann.keyboard.down("d");
  await until(() => admin.command("get").then(({ state }) => state.score[0] > 0));
  await admin.command("pause");
  await ann.keyboard.up("d");
  const { score } = (await admin.command("get")).state;
  for (const page of [ann, bob]) await shows(page, "#scores .numbers", score.join(""));
  await until(() => watcher.output.includes(`"score":${JSON.stringify(score)}`));

  await ann.reload();
  assert.deepEqual(await whenJoined(ann), you);
  await admin.command("resume");
  await ann.keyboard.down("s");
  await until(async () => (await moverOf(admin, you.mover)).at[1] < 10);

  // A window opened from Ann's gets a copy of her storage, as a duplicated tab does.
  const [twin] = await Promise.all([
    ann.waitForEvent("popup"),
    ann.evaluate(() => void window.open(location.href)),
  ]);
  await twin.waitForURL(/name=Ann/);
  assert.equal((await whenJoined(twin)).seat, undefined);
  await shows(twin, "#status", "Watching");
  assert.deepEqual(await whenJoined(ann), you);
});

test("hostile names stay text", async (t) => {
  const hostile = '<img src=x onerror="document.title=1"><b>';
  const scene = { ...YARD, about: hostile, actions: [hostile.slice(0, 20)] };
  const query = `?name=${encodeURIComponent(hostile)}&room=${encodeURIComponent(hostile)}`;
  const { page, admin } = await visit(t, [scene], query);
  await admin.join({ name: hostile });
  await admin.say(hostile);
  await admin.command("tell", { data: hostile });
  await admin.command("state", { key: "<b>", value: [[hostile, { a: hostile }], [null]] });
  await admin.command("set", { mover: "crate", label: hostile });
  await page.mouse.click(...(await onPage(page, [40, 20])));
  for (const id of ["#players", "#messages", "#banner", "#scores", "#about", "#subject"])
    await shows(page, id, hostile);
  await shows(page, "#actions", "<img");
  assert.equal(await page.locator("b, img:not(h1 img)").count(), 0);
});

test("the mouse selects, drags and blows, and the keys act", async (t) => {
  const { page, admin } = await visit(t, [YARD]);
  await page.mouse.move(...(await onPage(page, [40, 20])));
  await page.mouse.down();
  await page.mouse.move(...(await onPage(page, [45, 30])), { steps: 4 });
  await until(async () => Math.abs((await moverOf(admin, "crate")).at[1] - 30) < 0.5);
  await shows(page, "#players", "pulls crate");
  await page.mouse.up();
  await shows(page, "#figures", "7.00 kg");

  await page.mouse.down({ button: "right" });
  await page.mouse.move(...(await onPage(page, [25, 30])), { steps: 4 });
  await shows(page, "#forces", "wind5.00 N at 180°");
  await page.mouse.up({ button: "right" });
  await until(async () => (await pushesOf(admin)).length === 0);

  const said = [];
  admin.on("message", ({ data }) => said.push(data));
  admin.on("chat", ({ text }) => said.push(`chat ${text}`));
  await admin.join({ role: "spectator" });
  for (const key of ["Space", "2", "3"]) await page.keyboard.press(key);
  await page.click("#actions button");
  // A press waits for the tick that it was made for, so chat could overtake it.
  await until(() => said.length === 3);
  await page.keyboard.press("Enter");
  await page.keyboard.type("wasd 1\n");
  await page.keyboard.type("\n/say psst\n");
  await until(() => said.length === 5);
  assert.deepEqual(said, ["wave", "bow", "wave", "chat wasd 1", "psst"]);

  const scale = await inViewer(page, ({ camera }) => camera.scale);
  await page.mouse.move(400, 400);
  await page.mouse.wheel(0, -500);
  await until(async () => (await inViewer(page, ({ camera }) => camera.scale)) > 2 * scale);
  await page.click("#lag", { position: { x: 110, y: 10 } });
  await until(() => inViewer(page, ({ client }) => client.stats.latency >= 300));
});

// Whether the stage is red at a point of the room.
const isRed = (page, point) => inViewer(page, ({ camera }, [x, y]) => {
  const pen = document.getElementById("stage").getContext("2d");
  const [red, green] = pen.getImageData(camera.screenX(x), camera.screenY(y), 1, 1).data;
  return red > 4 * green;
}, point);

test("shapes, links and walls are drawn as they are, until they are removed", async (t) => {
  const color = "#ff0000";
  const points = [[0, 0], [12, 0], [12, 3], [3, 3], [3, 12], [0, 12]];
  const { page, admin } = await visit(t, [{
    ...YARD,
    movers: [...YARD.movers, { at: [20, 3], angle: Math.PI / 2, shape: { points }, color }],
    links: [{ name: "rod", type: "rod", a: "crate", b: [20, 20], color }],
    walls: [{ name: "bowl", arc: [45, 10, 5, Math.PI, 2 * Math.PI], color }],
  }]);
  const [arms, rod, bowl] = [[[9, 4.5], [18.5, 14]], [28, 20], [45, 5]];
  for (const point of [...arms, rod, bowl]) await until(() => isRed(page, point));
  const [betweenArms, overBowl] = [[14, 9], [45, 15]];
  for (const point of [betweenArms, overBowl]) assert.equal(await isRed(page, point), false);

  await admin.command("remove", { link: "rod" });
  await until(async () => !(await isRed(page, rod)));
  assert.ok(await isRed(page, bowl));
  await admin.command("remove", { wall: "bowl" });
  await until(async () => !(await isRed(page, bowl)));
});

test("a drag holds the point clicked, and the diagram shows its torque", async (t) => {
  // Fixed, as the sofa is until two pull at it.
  const movers = [
    { at: [40, 20], angle: Math.PI / 2, shape: { box: [12, 4] }, fixed: true },
    { at: [22, 20], radius: 5, spin: true },
  ];
  const { page, admin } = await visit(t, [{ ...YARD, movers }]);
  const drag = async (mover, from, to, point) => {
    await page.mouse.move(...(await onPage(page, from)));
    await page.mouse.down();
    await page.mouse.move(...(await onPage(page, to)), { steps: 2 });
    const pull = await until(async () =>
      (await pushesOf(admin)).find((push) => push.mover === mover && push.point));
    assert.deepEqual(pull.point.map(Math.round), point);
  };
  await drag(1, [41, 25], [50, 25], [5, -1]);
  await admin.command("set", { mover: 1, fixed: false, mass: 1000, max_force: 10 });
  await until(async () => /push torque[\d.]+ N·m ↻/.test(await page.textContent("#forces")));
  await page.mouse.up();
  await drag(2, [25, 22], [25, 30], [3, 2]);
});

test("on a phone it fits, and the stick pushes while a second finger acts", async (t) => {
  const { page, admin } = await visit(t, [YARD], `#token=${TOKEN}`, PHONE);
  await page.locator("#actions button").first().waitFor();
  for (const control of await page.locator("header > :visible, main button:visible").all()) {
    const { x, width } = await control.boundingBox();
    assert.ok(x >= 0 && x + width <= PHONE.viewport.width);
  }
  const touches = await page.context().newCDPSession(page);
  const touch = (type, touchPoints) =>
    touches.send("Input.dispatchTouchEvent", { type, touchPoints });
  const stick = await page.locator("#stick").boundingBox();
  const thumb = { id: 1, x: stick.x + stick.width / 2, y: stick.y + 5 };
  await touch("touchStart", [thumb]);
  await until(async () => (await pushesOf(admin))[0]?.force[1] > 19);
  const action = await page.locator("#actions button").first().boundingBox();
  await touch("touchStart", [thumb, { id: 2, x: action.x + 30, y: action.y + 20 }]);
  await shows(page, "#messages", "wave");
  await touch("touchEnd", []);
  await until(async () => (await pushesOf(admin)).length === 0);
});

test("the token leaves the address bar, and gives pause, step and reset", async (t) => {
  const query = "?room=scene";
  const { page, open, daemon, admin } = await visit(t, ["gas", YARD], `${query}#token=${TOKEN}`);
  assert.equal(page.url(), daemon.url + query);
  const read = () => admin.command("get", { room: "scene" });
  await page.click("#pause");
  await shows(page, "#status", "paused");
  const { tick } = await read();
  await page.click("#step");
  await until(async () => (await read()).tick === tick + 1);
  await admin.command("remove", { room: "scene", mover: "crate" });
  await page.click("#reset");
  await until(async () => (await read()).count === 2);
  await page.click("#rooms");
  for (const key of ["ArrowUp", "Enter"]) await page.keyboard.press(key);
  await shows(page, "#frame-rate", "1001 movers");

  await shows(await open(`${daemon.url}#token=${"x".repeat(300)}`), "#messages", "was refused");
  const guest = await open(`${daemon.url}#token=stale`);
  await shows(guest, "#messages", "token was refused");
  const { player } = await whenJoined(guest);
  await shows(guest, "#status", "Playing");
  assert.equal(await guest.isVisible("#pause"), false);
  await admin.command("evict", { player });
  await guest.click("#retry");
  assert.ok((await whenJoined(guest)).player > player);
});

test("a password is asked for until it is right, behind a proxy's path", async (t) => {
  const daemon = await startDaemon(t, [YARD], ["--password", "sesame"]);
  const proxy = net.createServer((near) => {
    const far = net.connect(daemon.ports[1], "127.0.0.1");
    near.on("data", (bytes) => {
      const text = bytes.toString("latin1").replace(/^GET \/(?!play\/)/, "GET /outside/");
      far.write(text.replace(/^GET \/play\//, "GET /"), "latin1");
    });
    far.pipe(near);
    near.on("error", () => far.destroy()).on("close", () => far.destroy());
    far.on("error", () => near.destroy());
  });
  atEnd(t, () => proxy.close());
  const page = await (await startBrowser(t))(`http://127.0.0.1:${await listen(proxy)}/play/`);
  for (const guess of ["barley", "barley".repeat(50)]) {
    await typeInto(page, "#password", guess);
    await shows(page, "#gate-error", "not it");
  }
  await typeInto(page, "#password", "sesame");
  await shows(page, "#status", "Playing");

  await daemon.stop();
  await startDaemon(t, [YARD], ["--password", "rye"], daemon.ports);
  await shows(page, "#gate-error", "The password has changed.");
});

test("a replay's timeline pauses, seeks, steps and changes speed", async (t) => {
  const file = path.join(scratchFolder(t), "yard.rec");
  const movers = [{ name: "crate", at: [5, 20], radius: 3, velocity: [1, 0] }];
  const recorder = await startDaemon(t, [{ ...YARD, movers }], ["--paused", "--record", file]);
  const director = await recorder.admin();
  await director.command("step", { ticks: 1500 });
  await director.command("tell", { data: "Half time" });
  await director.command("step", { ticks: 1500 });
  await recorder.stop();

  const daemon = await startDaemon(t, [], ["--replay", file]);
  const page = await (await startBrowser(t))(`${daemon.url}#token=${TOKEN}`);
  assert.equal((await whenJoined(page)).seat, undefined);
  await page.click("#replay-pause");
  await shows(page, "#status", "Replay, paused");
  // On a busy machine it has played for longer than one press goes back.
  await until(async () => {
    await page.keyboard.press("ArrowLeft");
    return inViewer(page, ({ world }) => world.tick === 0);
  });
  await shows(page, "#clock", "0:00.0 / 0:50.0");
  for (const clock of ["0:02.5", "0:05.0", "0:07.5", "0:10.0"]) {
    await page.keyboard.press("ArrowRight");
    await shows(page, "#clock", `${clock} / 0:50.0`);
  }
  assert.equal(await inViewer(page, ({ world }) => world.find("crate").x), 15);
  assert.doesNotMatch(await page.innerText(".keys"), /push|blow|grab/);
  await page.click("#replay-step");
  await until(async () => (await page.inputValue("#seek")) === "601");
  await page.mouse.click(...(await onPage(page, [15, 20])));
  await shows(page, "#figures", "speed1.00 m/s");

  const chooseSpeed = async (...keys) => {
    await page.click("#speed");
    for (const key of [...keys, "Enter"]) await page.keyboard.press(key);
  };
  await chooseSpeed("End");
  await until(() => inViewer(page, ({ world }) => world.speed === 16));
  await page.click("#replay-pause");
  await shows(page, "#clock", "0:50.0 / 0:50.0");
  await shows(page, "#status", "paused");
  await shows(page, "#messages", "Half time");
  await chooseSpeed("Home", "ArrowDown", "ArrowDown", "ArrowDown");
  await page.keyboard.press("Space");
  await until(() => inViewer(page, ({ world }) => !world.paused && world.tick < 2400));
  assert.doesNotMatch(await page.textContent("#messages"), /Half time/);

  const slider = await page.locator("#seek").boundingBox();
  await page.mouse.move(slider.x + slider.width / 2, slider.y + 10);
  await page.mouse.down();
  await until(() => inViewer(page, ({ world }) => world.paused && world.tick > 1400));
  await page.mouse.up();
  await until(() => inViewer(page, ({ world }) => !world.paused));
});

test("after a seek, the roster has that moment's players in their movers' colours", async (t) => {
  const file = path.join(scratchFolder(t), "yard.rec");
  const scene = { ...YARD, player: { ...YARD.player, color: "#ff4040" } };
  const recorder = await startDaemon(t, [scene], ["--paused", "--record", file]);
  const director = await recorder.admin();
  const { player, mover } = await (await recorder.client()).join({ name: "Ann" });
  await director.command("step", { ticks: 20 });
  await (await recorder.client()).join({ name: "Bob" });
  await director.command("step", { ticks: 20 });
  await director.command("remove", { mover });
  await director.command("spawn", { at: [30, 30], owner: player, color: "#00ff00" });
  await director.command("step", { ticks: 20 });
  await recorder.stop();

  const daemon = await startDaemon(t, [], ["--replay", file, "--paused"]);
  const page = await (await startBrowser(t))(`${daemon.url}#token=${TOKEN}`);
  await whenJoined(page);
  // It counts redrawings, and does not wait: even a stale list is fetched again in the end.
  const rosterAt = (tick) => inViewer(page, async (viewer, tick) => {
    const list = document.getElementById("players");
    const redrawn = () => new Promise((resolve) =>
      new MutationObserver(resolve).observe(list, { childList: true }));
    await viewer.client.command("seek", { tick });
    while (viewer.world.tick !== tick) await new Promise(requestAnimationFrame);
    await redrawn();
    await redrawn();
    return [...list.children].map((row) => `${row.textContent} ${row.firstChild.style.background}`);
  }, tick);
  await shows(page, "#players", "Ann");
  const [red, green] = ["rgb(255, 64, 64)", "rgb(0, 255, 0)"];
  assert.deepEqual(await rosterAt(50), [`Ann ${green}`, `Bob ${red}`]);
  assert.deepEqual(await rosterAt(10), [`Ann ${red}`]);
  assert.deepEqual(await rosterAt(30), [`Ann ${red}`, `Bob ${red}`]);
});

test("the example page plays from another origin, and is the one in the docs", async (t) => {
  const source = readFileSync(path.join(ROOT, "docs/examples/game.html"), "utf8");
  assert.ok(source.split("\n").length <= 40);
  assert.ok(readFileSync(path.join(ROOT, "docs/javascript.md"), "utf8").includes(source));
  const daemon = await startDaemon(t, ["hockey"]);
  const html = source.replace("http://127.0.0.1:7701/", daemon.url);
  assert.notEqual(html, source);
  const site = http.createServer((_, out) => out.setHeader("Content-Type", "text/html").end(html));
  atEnd(t, () => site.close());
  const page = await (await startBrowser(t))(`http://127.0.0.1:${await listen(site)}/`);
  await shows(page, "h1", "0 : 0");

  const isRedAt = (x, y) =>
    page.evaluate(([column, row]) => {
      const pen = document.querySelector("canvas").getContext("2d");
      const [red, green] = pen.getImageData(column, row, 1, 1).data;
      return red > 2 * green;
    }, [15 * x, 540 - 15 * y]);
  await until(() => isRedAt(10, 18));
  await page.keyboard.down("ArrowUp");
  await until(() => isRedAt(10, 33.8));

  await (await daemon.client()).join();
  const third = await page.context().newPage();
  await third.goto(page.url());
  await shows(third, "h1", "0 : 0");
});
