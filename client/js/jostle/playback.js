// Turns snapshots, as they arrive, into a smooth world a little in the past.
import { clamp, indexOfId, quantile } from "./helpers.js";
import { METRE, METRE_A_SECOND } from "./tiles.js";
import { blendTurn, orient } from "./turns.js";

/** @import {Context, Entry, Frame} from "./tiles.js" */
/** @import {Mover, World} from "./types.js" */

const ARRIVALS_WINDOW = 3000;
const MAX_FRAMES = 256;
const DELAY_MARGIN = 8;
const MAX_JITTER = 1000;
const SLEW_TIME = 400;
const MAX_SLEW = 0.2; // of the clock's pace
const JUMP_ERROR = 500;
const MAX_EXTRAPOLATION = 50;

/** Ticks a millisecond. @param {Context} context */
const paceOf = ({ rate, speed }) => (rate * speed) / 1000;

/** The time between snapshots. @param {Context} context */
export const intervalOf = ({ stride, rate, speed }) =>
  (1000 * stride) / (rate * Math.min(speed, 1));

/** @param {Entry} entry @returns {Mover} */
export function newMover({ id, radius, teleports, look }) {
  const { name, kind, label, color, owner, data, sprite } = look;
  return {
    id, x: NaN, y: NaN, vx: NaN, vy: NaN, radius, teleports, name, kind, label, color, owner, data,
    sprite, angle: 0, omega: 0, shape: undefined, predicted: false,
    shared: look.shared !== false, fixed: Boolean(look.fixed), sensor: Boolean(look.sensor),
  };
}

/**
 * Puts a mover where a frame has it, or where it would coast to.
 * @param {Mover} mover @param {Frame} frame @param {number} index @param {number} seconds
 */
export function pose(mover, { motion, entries, turns }, index, seconds) {
  mover.vx = motion[4 * index + 2] / METRE_A_SECOND;
  mover.vy = motion[4 * index + 3] / METRE_A_SECOND;
  mover.x = motion[4 * index] / METRE + mover.vx * seconds;
  mover.y = motion[4 * index + 1] / METRE + mover.vy * seconds;
  mover.teleports = entries[index].teleports;
  mover.predicted = false;
  return orient(mover, turns.size ? turns.get(mover.id) : undefined, seconds);
}

/**
 * @param {Frame | undefined} frame @param {number} tick @param {Mover[]} movers
 * @returns {World}
 */
export function newWorld(frame, tick, movers) {
  const { rate = 1, epoch = 0, paused = false, speed = 1, players = 0, mover = 0 } =
    frame?.context ?? {};
  /** @type {World["find"]} */
  const find = (key) =>
    typeof key === "number" ? movers[indexOfId(movers, key)] : movers.find((m) => m.name === key);
  return {
    tick, time: tick / rate, epoch, paused, speed, players, movers, me: find(mover), find,
    ahead: tick, cooldowns: Object.create(null), contacts: [], events: [],
  };
}

/** Keeps recent frames, and a clock that runs just far enough behind them. */
export class Playback {
  /** @type {Frame[]} */ #frames = [];
  // A snapshot's offset is its time of arrival less its time in the room. The smallest offset
  // belongs to the one that was delayed least.
  /** @type {{at: number, offset: number}[]} */ #arrivals = [];
  #quickestOffset = 0;
  jitter = 0;
  delay = 0;
  #tick = NaN;
  #advancedAt = 0;

  /** @returns {Frame | undefined} */
  get newest() {
    return this.#frames[this.#frames.length - 1];
  }

  /** @param {Frame} frame @param {number} at */
  add(frame, at) {
    this.#advance(at);
    const last = this.newest;
    const { context } = frame;
    if (!last || last.context.epoch !== context.epoch || frame.tick < last.tick) {
      this.#frames = [];
      this.#tick = NaN;
    } else if (frame.tick === last.tick) {
      frame.span = last.span;
      this.#frames.pop();
    }
    if (Number.isNaN(this.#tick) || last?.context.paused) this.forgetArrivals();
    this.#frames.push(frame);
    if (this.#frames.length > MAX_FRAMES) this.#frames.shift();

    this.#arrivals = this.#arrivals.filter((old) => at - old.at < ARRIVALS_WINDOW);
    this.#arrivals = this.#arrivals.slice(-MAX_FRAMES);
    this.#arrivals.push({ at, offset: at - frame.tick / paceOf(context) });
    const offsets = this.#arrivals.map(({ offset }) => offset);
    this.#quickestOffset = Math.min(...offsets);
    this.jitter = Math.min(quantile(offsets, 0.97) - this.#quickestOffset, MAX_JITTER);
    this.delay = intervalOf(context) + this.jitter + DELAY_MARGIN;
  }

  forgetArrivals() {
    this.#arrivals = [];
  }

  /** @param {number} at */
  sample(at) {
    this.#advance(at);
    const [from, to] = this.#frames;
    if (!from) return newWorld(undefined, 0, []);
    const tick = Math.max(this.#tick, from.tick);
    const overdue = Math.min(tick - from.tick, (MAX_EXTRAPOLATION * from.context.rate) / 1000);
    const coasting = to ? 0 : overdue / from.context.rate;
    const movers = from.entries.map((entry, index) =>
      pose((entry.drawn ??= newMover(entry)), from, index, coasting),
    );
    if (to) {
      const start = Math.max(from.tick, to.tick - to.span);
      const span = to.tick - start;
      if (tick > start) Playback.#blend(movers, to, (tick - start) / span, span / to.context.rate);
    }
    const world = newWorld(this.newest, tick, movers);
    // A new mover of one's own is not yet among those that are drawn.
    if (this.newest?.context.mover) world.me ??= world.find(from.context.mover);
    return world;
  }

  /** @param {Mover[]} movers @param {Frame} to @param {number} share @param {number} seconds */
  static #blend(movers, { entries, motion, turns }, share, seconds) {
    let index = 0;
    for (const mover of movers) {
      while (index < entries.length && entries[index].id < mover.id) index++;
      const entry = entries[index];
      if (entry?.id !== mover.id || entry.teleports !== mover.teleports) continue;
      mover.x += (motion[4 * index] / METRE - mover.x) * share;
      mover.y += (motion[4 * index + 1] / METRE - mover.y) * share;
      mover.vx += (motion[4 * index + 2] / METRE_A_SECOND - mover.vx) * share;
      mover.vy += (motion[4 * index + 3] / METRE_A_SECOND - mover.vy) * share;
      if (turns.size) blendTurn(mover, turns.get(mover.id), share, seconds);
    }
  }

  /** @param {number} at */
  #advance(at) {
    const elapsed = at - this.#advancedAt;
    this.#advancedAt = at;
    const { newest } = this;
    if (!newest) return;
    const { paused } = newest.context;
    const pace = paceOf(newest.context);
    const target = paused ? newest.tick : (at - this.#quickestOffset - this.delay) * pace;
    this.#tick = Math.min(this.#tick + elapsed * pace, paused ? target : Infinity);
    const error = (target - this.#tick) / pace;
    const slew = paused ? 0 : clamp(error / SLEW_TIME, -MAX_SLEW, MAX_SLEW);
    if (Math.abs(error) < JUMP_ERROR) this.#tick += slew * Math.min(elapsed, SLEW_TIME) * pace;
    else this.#tick = target;
    while (this.#frames[1]?.tick <= this.#tick) this.#frames.shift();
  }
}
