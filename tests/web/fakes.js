// A fake clock and a fake daemon, for what must not depend on real time.
import { connect } from "../../client/js/jostle.js";
import { atEnd } from "./daemon.js";

const settle = () => new Promise(setImmediate);

function replaceGlobals(t, values) {
  for (const [name, value] of Object.entries(values)) {
    const old = Object.getOwnPropertyDescriptor(globalThis, name);
    Object.defineProperty(globalThis, name, { value, configurable: true, writable: true });
    atEnd(t, () => (old ? Object.defineProperty(globalThis, name, old) : delete globalThis[name]));
  }
}

function fakeClock(t) {
  const timers = new Set();
  const clock = { now: 0, timersRun: true };
  const start = (repeats) => (run, wait) => {
    const timer = { run, due: clock.now + wait, period: repeats ? wait : 0 };
    timers.add(timer);
    return timer;
  };
  const stop = (timer) => timers.delete(timer);
  replaceGlobals(t, {
    performance: { now: () => clock.now },
    setTimeout: start(false),
    setInterval: start(true),
    clearTimeout: stop,
    clearInterval: stop,
  });
  clock.pass = async (ms) => {
    for (const end = clock.now + ms; clock.now < end; ) {
      clock.now = Math.min(clock.now + 1, end);
      const due = [...timers].filter((timer) => clock.timersRun && timer.due <= clock.now);
      for (const timer of due) {
        if (timer.period) timer.due = clock.now + timer.period;
        else timers.delete(timer);
        timer.run();
      }
      if (due.length) await settle();
    }
    await settle();
  };
  return clock;
}

export const varint = (value) =>
  value < 128 ? [value] : [(value % 128) | 128, ...varint(Math.floor(value / 128))];
const sized = (bytes) => [...varint(bytes.length), ...bytes];
const json = (value) => sized([...Buffer.from(JSON.stringify(value))]);
const bits = (value, count) => value.toString(2).padStart(count, "0");
const unsigned = (value) => (value < 0 ? -2 * value - 1 : 2 * value);

export function code(value, order) {
  const digits = (value + 2 ** order).toString(2);
  return "0".repeat(digits.length - 1 - order) + digits;
}

export const packBits = (text) => text.match(/.{1,8}/g).map((b) => parseInt(b.padEnd(8, "0"), 2));

// A tile's code that adds these movers, each with a radius of 0.5 m.
function additions(movers) {
  let text = `111${code(movers.length, 0)}${movers.length ? bits(0, 5) : ""}`;
  let last = { id: 0, x: 0, y: 0 };
  for (const { id, x = 50, y = 50, vx = 0, vy = 0, teleports = 0 } of movers) {
    const next = { id, x: Math.round(x * 512), y: Math.round(y * 512) };
    text += code(id - last.id - 1, 0);
    text += code(unsigned(next.x - last.x), 13) + code(unsigned(next.y - last.y), 13);
    text += code(unsigned(Math.round(vx * 32)), 7) + code(unsigned(Math.round(vy * 32)), 7);
    text += `${code(teleports, 0)}1${bits(0x3f000000, 32)}${code(0, 1)}${code(2, 2)}`;
    text += bits(0x7b7d, 16);
    last = next;
  }
  return packBits(text);
}

export function keyframe(n, fields) {
  const { tick, serial = 0, epoch = 1, geometry = 1, stride = 3, paused = false } = fields;
  const { speed = 1, mover = 0, span = stride, events = [], movers = [] } = fields;
  const context = [epoch, geometry, 60, stride, +paused, 1, 1, 1, mover, speed * 100];
  const tile = fields.tileCode ?? additions(movers);
  return Uint8Array.from([
    ...[2, ...varint(n), 0, 1],
    ...[1, ...sized([...varint(tick), ...varint(serial)])],
    ...[2, ...sized(context.flatMap(varint))],
    ...[4, ...json(events)],
    ...[5, ...sized([1, ...varint(span), 0, 0, 0, 63, 63, 0, ...sized(tile)])],
  ]);
}

function readInput(bytes) {
  let at = 2;
  const next = () => (bytes[at] < 128 ? bytes[at++] : bytes[at++] - 128 + 128 * next());
  return { wantsKeyframe: bytes[1] === 1, ack: next(), parts: next(), serial: next(), bytes };
}

// Connects a client to a daemon that answers from `replies`, or not at all where that gives none.
export async function fakeDaemon(t) {
  const clock = fakeClock(t);
  const daemon = { clock, commands: [], inputs: [], sockets: [], n: 0 };
  const medium = { gravity: [0, 0], wind: [0, 0], drag: 0, floor: 0, max_blow: 0 };
  daemon.geometry = { size: [1000, 1000], ...medium, walls: [], zones: [], links: [] };
  daemon.replies = {
    hello: () => ({ protocol: 1 }),
    join: () => ((daemon.n = 0), { room: "fake", player: 1, seat: 0, resume: "secret" }),
    geometry: () => daemon.geometry,
    leave: () => ({}),
  };
  daemon.deliver = (body) => {
    const data = body instanceof Uint8Array ? Uint8Array.from(body).buffer : JSON.stringify(body);
    daemon.sockets.at(-1).onmessage({ data });
  };
  daemon.snapshot = (fields) => daemon.deliver(keyframe(++daemon.n, fields));
  daemon.sent = (op) => daemon.commands.filter((command) => command.op === op);

  class FakeSocket {
    constructor(url) {
      this.url = url;
      daemon.sockets.push(this);
      queueMicrotask(() => this.onopen());
    }

    send(body) {
      if (typeof body !== "string") return daemon.inputs.push(readInput(body));
      const command = JSON.parse(body);
      daemon.commands.push(command);
      const reply = daemon.replies[command.op]?.(command);
      if (reply) queueMicrotask(() => daemon.deliver({ ok: true, ...reply, ref: command.ref }));
    }

    close() {}
  }
  replaceGlobals(t, { WebSocket: FakeSocket });
  daemon.client = await connect({ url: "127.0.0.1:1" });
  atEnd(t, () => daemon.client.close());

  // `first` is the stream's first part, or the fields of one.
  daemon.seat = async (first = { tick: 0 }, options = {}) => {
    const joined = daemon.client.join(options);
    await settle();
    if (first instanceof Uint8Array) daemon.deliver(first);
    else daemon.snapshot(first);
    await clock.pass(0);
    if (!daemon.client.geometry) await clock.pass(200);
    await joined;
    return daemon.client;
  };
  return daemon;
}
