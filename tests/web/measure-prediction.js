// Prints the tables of docs/prediction.md: what a player sees through a proxy that delays.
// node tests/web/measure-prediction.js [pushing] [shots] [cost]
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";
import { inViewer, startBrowser, whenJoined } from "./browser.js";
import { seededRandom, startDaemon, startRelay, until, withScope } from "./daemon.js";

const FRAME = 1000 / 60;
const [RESTING, PLAYING] = [120, 900]; // frames

// The player chases "thing", in a room whose edges are its walls.
const PLAYER = { at: [4, 7], radius: 1, mass: 5, damping: 3, max_force: 200, bounce: 0.5 };
const BALL = { name: "thing", at: [12, 7], radius: 1, mass: 2, bounce: 0.6, damping: 0.8 };
const CRATE = { shape: { box: [2, 2] }, mass: 4, bounce: 0, friction: 0.5, damping: 1.5 };
const room = (keys) => ({ size: [24, 14], player: PLAYER, ...keys });
const SCENES = {
  ball: room({ movers: [BALL] }),
  crates: room({
    movers: [
      { ...CRATE, name: "thing", at: [10, 7] },
      { ...CRATE, count: 8, area: [12, 2, 22, 12] },
    ],
  }),
  rope: room({
    movers: [BALL, { ...BALL, name: "middle", at: [15, 7], radius: 0.4, mass: 1 }],
    links: [{ type: "rope", a: "thing", b: "middle" }, { type: "rope", a: "middle", b: [17, 7] }],
  }),
  door: room({
    movers: [{ ...CRATE, name: "thing", at: [12, 9], shape: { box: [0.3, 5] } }],
    links: [{ type: "hinge", a: "thing", b: [12, 6.5] }],
  }),
  platform: room({
    gravity: [0, -20],
    movers: [
      { name: "thing", at: [8, 3], shape: { box: [14, 0.5] }, fixed: true, velocity: [0.4, 0.3] },
    ],
    player: {
      at: [6, 4.3], radius: 1, mass: 5, max_force: 200,
      control: { type: "walker", speed: 4, jump: 1.5 },
    },
  }),
  "ball, two players": room({
    movers: [{ ...BALL, mass: 8, damping: 2 }],
    player: [PLAYER, { ...PLAYER, at: [20, 7.5] }],
  }),
};

// Each makes the function that gives a one-way delay.
const LINKS = {
  "150 ms": () => () => 75,
  "300 ms": () => () => 150,
  "150 ms, 40 of jitter": (random = seededRandom(1)) => () => 65 + 20 * random(),
  "150 ms, a 1 s stall": (start = performance.now() + 8000) => () => {
    const left = start + 1000 - performance.now();
    return 75 + (left > 0 && left < 1000 ? left : 0);
  },
};

const percentile = (values, share) =>
  values.toSorted((a, b) => a - b)[Math.floor(values.length * share)];
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

async function eachFrame(count, body) {
  for (let frame = 0, start = performance.now(); frame < count; frame++) {
    await sleep(start + frame * FRAME - performance.now());
    body(frame);
  }
}

async function joinThrough(t, daemon, delay, options) {
  const client = await daemon.client({ url: (await startRelay(t, daemon, delay)).url });
  await client.join(options);
  return client;
}

// The mover is a disc or a box.
function gapTo(mover, point) {
  if (!mover.shape) return distance(mover, point) - mover.radius;
  const [x, y] = [point.x - mover.x, point.y - mover.y];
  const [cos, sin] = [Math.cos(mover.angle), Math.sin(mover.angle)];
  const own = [x * cos + y * sin, y * cos - x * sin];
  const beyond = own.map((along, axis) => Math.abs(along) - mover.shape.box[axis] / 2);
  return Math.hypot(...beyond.map((each) => Math.max(each, 0))) + Math.min(Math.max(...beyond), 0);
}

function depthOf(world, [width, height]) {
  const { me } = world;
  const gaps = world.movers.map((mover) => (mover === me ? Infinity : gapTo(mover, me)));
  return me.radius - Math.min(me.radius, me.x, me.y, width - me.x, height - me.y, ...gaps);
}

// How far a frame has the thing from wherever it really was within half a second of then.
function offPath(frame, truth) {
  const path = truth.filter(({ at }) => Math.abs(at - frame.at) < 500);
  return Math.min(...path.slice(1).map((to, index) => {
    const from = path[index];
    const [x, y] = [to.x - from.x, to.y - from.y];
    const along = ((frame.x - from.x) * x + (frame.y - from.y) * y) / (x * x + y * y || 1);
    const share = Math.min(Math.max(along, 0), 1);
    return distance(frame, { x: from.x + share * x, y: from.y + share * y });
  }));
}

async function play(client, scene) {
  const frames = [];
  const random = seededRandom(client.you.player);
  await eachFrame(RESTING + PLAYING, (frame) => {
    const world = client.world();
    const [{ me }, thing] = [world, world.find("thing")];
    if (frame < RESTING) return;
    const own = { x: me.x - (thing.fixed ? thing.x : 0), y: thing.fixed ? 0 : me.y };
    const depth = depthOf(world, scene.size);
    frames.push({ at: performance.now(), x: thing.x, y: thing.y, own, depth });
    if (frame % 6) return;
    const way = Math.atan2(thing.y - me.y, thing.x - me.x) + 1.5 * (random() - 0.5);
    if (thing.fixed) client.push([frame % 120 < 60 ? 200 : -200, frame % 90 === 0 ? 200 : 0]);
    else client.push(random() < 0.2 ? null : [200 * Math.cos(way), 200 * Math.sin(way)]);
  });
  return frames;
}

async function measurePushing(t, scene, link, predict = true) {
  const daemon = await startDaemon(t, [scene]);
  const observer = await daemon.client();
  await observer.join({ role: "spectator", rate: 60 });
  const truth = [];
  observer.on("snapshot", () =>
    truth.push({ at: performance.now(), ...observer.latest().find("thing") }));
  const players = [];
  while (players.length < [scene.player].flat().length)
    players.push(await joinThrough(t, daemon, link(), { predict }));
  const [frames] = await Promise.all(players.map((player) => play(player, scene)));
  await sleep(500);
  return {
    wait: frames.findIndex(({ own }) => distance(own, frames[0].own) > 0.02),
    depth: percentile(frames.map(({ depth }) => depth), 0.99),
    off: percentile(frames.map((frame) => offPath(frame, truth)), 0.95),
    bytes: players[0].stats.bytesReceived,
  };
}

async function pushing() {
  const columns = [...Object.keys(LINKS), "150 ms, not predicted", "Bytes"];
  console.log(`| | ${columns.join(" | ")} |\n|---|${"---|".repeat(columns.length)}`);
  for (const [name, scene] of Object.entries(SCENES)) {
    await withScope(async (t) => {
      const runs = await Promise.all([
        ...Object.values(LINKS).map((link) => measurePushing(t, scene, link)),
        measurePushing(t, scene, LINKS["150 ms"], false),
      ]);
      const cells = runs.map(({ wait, depth, off }) =>
        `${wait}, ${depth.toFixed(2)}, ${off.toFixed(2)}`);
      const bytes = (runs[0].bytes / runs.at(-1).bytes).toFixed(2);
      console.log(`| ${name} | ${cells.join(" | ")} | ${bytes}× |`);
    });
  }
}

// A referee judges each shot both by what the shooter saw, and by the world as the shot arrives.
async function measureShots(t, predict) {
  const target = { name: "target", at: [14, 3], velocity: [0, 9], bounce: 1, predict };
  const keys = { size: [24, 14], actions: ["fire"], rewind: 0.5, movers: [target] };
  const daemon = await startDaemon(t, [{ ...keys, player: { at: [predict ? 11.5 : 4, 7] } }]);
  const referee = await daemon.admin();
  await referee.join({ role: "spectator", events: ["input"] });
  const shooter = await joinThrough(t, daemon, () => 75);
  const shots = [];
  referee.on("input", ({ pressed, aim, seen, player, mover, tick }) => {
    const { x, y } = referee.latest().find(mover);
    const ray = [[x, y], [2 * aim[0] - x, 2 * aim[1] - y]];
    const hits = async (when) =>
      Boolean((await referee.command("query", { ray, ignore: mover, ...when })).hit?.mover);
    if (pressed.length) shots.push(Promise.all([hits({ tick: seen, player }), hits({ tick })]));
  });
  await eachFrame(RESTING + 60 * 11, (frame) => {
    const { x, y } = shooter.world().find("target");
    if (frame >= RESTING) shooter.input({ buttons: frame % 11 ? [] : ["fire"], aim: [x, y] });
  });
  await until(() => shots.length === 60);
  const results = await Promise.all(shots);
  const [rewound, plain] = [0, 1].map((way) => results.filter((hit) => hit[way]).length);
  const where = predict ? "near, and predicted" : "far";
  console.log(`Of 60 shots at a target that is ${where}: ${rewound} hit, or ${plain} unrewound`);
}

const shots = () =>
  withScope((t) => Promise.all([false, true].map((predict) => measureShots(t, predict))));

const MOLECULE = { radius: 0.35, speed: 3, bounce: 1, friction: 0 };
const CROWDS = {
  "200 discs": { size: [22, 14], movers: [{ ...MOLECULE, count: 200 }] },
  "200 crates in a pile": {
    size: [12, 30],
    gravity: [0, -9.8],
    movers: [{
      ...CRATE, damping: 0, mass: 1, shape: { box: [0.6, 0.6] }, count: 200, area: [0, 3, 12, 30],
    }],
  },
  "10,000 discs": { size: [170, 110], movers: [{ ...MOLECULE, count: 10_000 }] },
};

// Runs in the page: times each call of world() for ten seconds, as the player goes to and fro.
async function timeFrames(viewer) {
  const { client } = viewer;
  const [world, times, counts] = [client.world.bind(client), [], []];
  client.world = () => {
    const start = performance.now();
    const result = world();
    times.push(performance.now() - start);
    counts.push(result.movers.filter(({ predicted }) => predicted).length);
    viewer.keyPush = [Math.sign(Math.sin(start / 300)), 0];
    return result;
  };
  await new Promise((resolve) => setTimeout(resolve, 10_000));
  return { times, counts };
}

async function measureCost(t, crowd, query) {
  const player = { ...PLAYER, at: [4, 1.2], mass: 3 };
  const daemon = await startDaemon(t, [{ ...crowd, player }]);
  const page = await (await startBrowser(t))((await startRelay(t, daemon, () => 75)).url + query);
  await whenJoined(page);
  await sleep(4000);
  const drawing = await inViewer(page, timeFrames);
  await page.evaluate(() => (document.getElementById("stage").style.display = "none"));
  const { times, counts } = await inViewer(page, timeFrames);
  const mean = times.reduce((sum, each) => sum + each) / times.length;
  const [bare, drawn] = [times, drawing.times].map(({ length }) => Math.round(length / 10));
  return [percentile(counts, 0.5), `${mean.toFixed(1)} ms, ${bare}, ${drawn}`];
}

async function cost() {
  console.log("| | Movers predicted | Predicting | Not predicting |\n|---|---|---|---|");
  for (const [name, crowd] of Object.entries(CROWDS)) {
    let on, off;
    await withScope(async (t) => (on = await measureCost(t, crowd, "")));
    await withScope(async (t) => (off = await measureCost(t, crowd, "?predict=off")));
    console.log(`| ${name} | ${on[0]} | ${on[1]} | ${off[1]} |`);
  }
  await withScope(async (t) => {
    const reply = await fetch(`${(await startDaemon(t, [{}])).url}predictor.wasm`);
    console.log(`The module is ${gzipSync(await reply.arrayBuffer()).length} bytes gzipped`);
  });
}

const parts = { pushing, shots, cost };
for (const name of process.argv[2] ? process.argv.slice(2) : Object.keys(parts))
  await parts[name]();
