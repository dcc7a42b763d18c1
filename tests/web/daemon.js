// Runs the real programs for a test, on free loopback ports.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import path from "node:path";
import { Transform } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { connect } from "../../client/js/jostle.js";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const TOKEN = "test-token";
// Sanitizer builds on a busy machine are slow. Only a failing test waits this long.
export const PATIENCE = 60_000;
const BIN = path.resolve(ROOT, process.env.JOSTLE_BIN ?? "build/bin");

export async function until(condition) {
  for (const deadline = Date.now() + PATIENCE; Date.now() < deadline; await sleep(10)) {
    const value = await condition();
    if (value) return value;
  }
  throw new Error(`never came true: ${condition}`);
}

const cleanUps = new WeakMap();

// Undoes things in the reverse of the order in which they were set up.
export function atEnd(t, undo) {
  if (!cleanUps.has(t)) {
    cleanUps.set(t, []);
    t.after(async () => {
      const errors = [];
      for (const step of cleanUps.get(t).reverse())
        await Promise.resolve().then(step).catch((error) => errors.push(error));
      if (errors.length) throw errors[0];
    });
  }
  cleanUps.get(t).push(undo);
}

// Lets a script that is no test use these helpers.
export async function withScope(body) {
  let finish;
  try {
    await body({ after: (undo) => (finish = undo) });
  } finally {
    await finish?.();
  }
}

export function scratchFolder(t) {
  const folder = mkdtempSync(path.join(tmpdir(), "jostle-"));
  atEnd(t, () => rmSync(folder, { recursive: true }));
  return folder;
}

export async function listen(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return server.address().port;
}

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => net.createServer());
  const ports = await Promise.all(servers.map(listen));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

// The first of those names on the PATH, or among the tools that ./dev has unpacked.
export function findProgram(...names) {
  const folders = [...process.env.PATH.split(":"), path.join(ROOT, "build/tools/usr/bin")];
  const places = names.flatMap((name) => folders.map((folder) => path.join(folder, name)));
  const found = places.find(existsSync);
  assert.ok(found, `install ${names[0]}`);
  return found;
}

export function runProgram(t, name, args, env = process.env) {
  const child = spawn(path.resolve(BIN, name), args, { stdio: ["ignore", "pipe", "pipe"], env });
  const program = { output: "", hasEnded: false };
  const note = (text) => (program.output = (program.output + text).slice(-65536));
  child.stdout.on("data", note);
  child.stderr.on("data", note);
  child.on("error", note);
  const ended = new Promise((resolve) => child.on("close", resolve));
  ended.then(() => (program.hasEnded = true));
  program.stop = () => (child.kill(), ended);
  program.kill = () => ((program.wasKilled = true), child.kill("SIGKILL"), ended);
  atEnd(t, program.stop);
  return program;
}

// A scene is a built-in's name, or an object, which opens the room "scene".
export async function startDaemon(t, scenes, flags = [], ports = undefined) {
  const names = scenes.map((scene) => {
    if (typeof scene === "string") return scene;
    const file = path.join(scratchFolder(t), "scene.json");
    writeFileSync(file, JSON.stringify(scene));
    return file;
  });
  ports ??= await freePorts(2);
  const [server, web] = ports.map((port) => `127.0.0.1:${port}`);
  const url = `http://${web}/`;
  const args = [...names, "--listen", server, "--http", web, "--admin-token", TOKEN, ...flags];
  const program = runProgram(t, "jostled", args);
  await until(() => program.hasEnded || program.output.includes(url));
  if (program.hasEnded) throw new Error(`jostled did not start:\n${program.output}`);
  // A sanitizer reports through the exit status.
  atEnd(t, async () => {
    if ((await program.stop()) !== 0 && !program.wasKilled)
      throw new Error(`jostled failed:\n${program.output}`);
  });
  const client = async (options) => {
    const made = await connect({ url, ...options });
    atEnd(t, () => made.close());
    return made;
  };
  const { stop, kill } = program;
  return { url, server, ports, stop, kill, client, admin: () => client({ token: TOKEN }) };
}

// Returns the flags of a daemon in its cluster.
export async function startRedis(t) {
  const [port] = await freePorts(1);
  const settings = ["--bind", "127.0.0.1", "--port", port, "--dir", scratchFolder(t), "--save", ""];
  const program = runProgram(t, findProgram("redis-server"), settings);
  await until(() => program.output.includes("Ready to accept"));
  return ["--cluster", `redis://127.0.0.1:${port}`];
}

// A link to the web port that a test can cut, silence or delay. `delay` gives the milliseconds for
// which to hold each chunk, in each direction.
export async function startRelay(t, daemon, delay = undefined) {
  const sockets = new Set();
  const relay = { isUp: true, cut: () => sockets.forEach((socket) => socket.destroy()) };
  relay.silence = () => sockets.forEach((socket) => socket.unpipe().pause());
  const server = net.createServer({ allowHalfOpen: true }, (near) => {
    if (!relay.isUp) return near.destroy();
    const far = net.connect(daemon.ports[1], "127.0.0.1");
    for (const [from, to] of [[near, far], [far, near]]) {
      sockets.add(from.setNoDelay(true));
      from.on("error", () => to.destroy());
      from.on("close", () => (sockets.delete(from), delay || to.destroy()));
      (delay ? from.pipe(delayLine(delay)) : from).pipe(to);
    }
  });
  relay.url = `http://127.0.0.1:${await listen(server)}/`;
  atEnd(t, () => (relay.cut(), server.close()));
  return relay;
}

// Chunks keep their order, as on TCP.
function delayLine(delay) {
  let last = Promise.resolve();
  return new Transform({
    transform(chunk, _, next) {
      last = Promise.all([last, sleep(delay())]).then(() => this.push(chunk));
      next();
    },
    flush: (done) => last.then(() => done()),
  });
}

// The stream scales a shape by a ratio of singles, so its lengths are not exact.
export function assertSameShape(got, wanted) {
  if (typeof wanted === "number")
    return assert.ok(Math.abs(got - wanted) < 1e-5, `${got} is not ${wanted}`);
  if (!got || !wanted) return assert.equal(got, wanted);
  assert.deepEqual(Object.keys(got), Object.keys(wanted));
  for (const key of Object.keys(wanted)) assertSameShape(got[key], wanted[key]);
}

export function seededRandom(seed) {
  return () => (seed = (Math.imul(seed, 1664525) + 1013904223) >>> 0) / 2 ** 32;
}
