// Measures how far your own mover is drawn from where it ought to be. See docs/javascript.md.
import { setTimeout as sleep } from "node:timers/promises";
import { seededRandom, startDaemon, withScope } from "./daemon.js";

const LAG = 150;
const DURATION = 20_000;
const WARM_UP = 3000;
const RATE = 60;
// Sumo's wrestler and hockey's mallet, with nothing to run into; then the mallet with fences.
const OPEN = { size: [2000, 2000], snapshot_rate: 30 };
const MALLET = { radius: 2.2, mass: 4, damping: 7, max_force: 620 };
const CASES = [
  ["wrestler", { ...OPEN, player: { mass: 100, damping: 1.6, max_force: 1700 } }, 0],
  ["mallet", { ...OPEN, player: MALLET }, 0],
  ["mallet, 40 ms of jitter", { ...OPEN, player: MALLET }, 40],
  ["mallet in hockey", "hockey", 0],
];

// The daemon's own track of a mover, by the local time at which each tick ran.
function recordTruth(observer) {
  const snapshots = [];
  let offset = Infinity;
  observer.on("snapshot", () => {
    const world = observer.latest();
    offset = Math.min(offset, performance.now() - 1000 * world.time);
    snapshots.push(world);
  });
  return (id, at) => {
    const tick = ((at - offset) * RATE) / 1000;
    const index = snapshots.findIndex((world) => world.tick > tick);
    const [from, to] = [snapshots[index - 1], snapshots[index]];
    const share = (tick - from.tick) / (to.tick - from.tick);
    const [a, b] = [from.find(id), to.find(id)];
    return { x: a.x + (b.x - a.x) * share, y: a.y + (b.y - a.y) * share };
  };
}

async function measure(t, scene, jitter, predict) {
  const daemon = await startDaemon(t, [scene]);
  const [player, observer] = [await daemon.client(), await daemon.client()];
  player.simulate({ lag: LAG - jitter / 2, jitter });
  const { mover } = await player.join({ predict });
  await observer.join({ role: "spectator", rate: RATE });
  const truthAt = recordTruth(observer);
  const random = seededRandom(1);
  const drawn = [];
  const start = performance.now();
  for (let turnAt = 0; performance.now() - start < WARM_UP + DURATION; await sleep(1000 / RATE)) {
    const at = performance.now();
    if (at >= turnAt) {
      const key = Math.floor(random() * 9);
      player.push(key < 8 ? `10000@${45 * key}` : null);
      turnAt = at + 100 + 400 * random();
    }
    const { x, y, vx, vy } = player.world().me;
    if (at - start > WARM_UP) drawn.push({ at, x, y, speed: Math.hypot(vx, vy) });
  }
  await sleep(2 * LAG);
  const errors = drawn.map(({ at, x, y }) => {
    const truth = truthAt(mover, at + LAG / 2);
    return Math.hypot(truth.x - x, truth.y - y);
  });
  errors.sort((a, b) => a - b);
  const [median, p95] = [0.5, 0.95].map((share) => errors[Math.floor(share * errors.length)]);
  const speed = drawn.reduce((sum, each) => sum + each.speed, 0) / drawn.length;
  return { speed: speed.toFixed(1), errors: `${median.toFixed(2)} m, ${p95.toFixed(2)} m` };
}

console.log("| Mover | Mean speed | Predicted: median, p95 | Not predicted |\n|---|---|---|---|");
for (const [name, scene, jitter] of CASES) {
  await withScope(async (t) => {
    const [on, off] = await Promise.all([true, false].map((p) => measure(t, scene, jitter, p)));
    console.log(`| ${name} | ${on.speed} m/s | ${on.errors} | ${off.errors} |`);
  });
}
