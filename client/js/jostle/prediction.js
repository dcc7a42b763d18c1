// Draws the player's own mover where it will be when its inputs reach the daemon.
import { clamp, indexOfId, isAfter, limit } from "./helpers.js";
import { place } from "./playback.js";
import { METRE_A_SECOND } from "./tiles.js";

/** @import {Holds, Input} from "./holds.js" */
/** @import {Frame} from "./tiles.js" */
/** @import {Geometry, Medium, Mover, Point, Shape} from "./types.js" */

/** @typedef {{x: number, y: number, vx: number, vy: number}} Motion */
/**
 * @typedef {{id: number, mass: number, radius: number, damping: number, fixed: boolean,
 *   max_force?: number, max_speed?: number, shape?: object}} Traits
 */
/**
 * What a prediction starts from. An input made at `at` takes effect at the room's time `at` +
 * `lead`. `support` is the acceleration that contacts or links were last seen to give the mover.
 * @typedef {{frame: Frame, index: number, traits: Traits, geometry: Geometry, lead: number,
 *   support: Point}} Basis
 */

const FLOOR_GRAVITY = 9.8;
const PULL_RATE = 13; // 1/s
const PULL_BRAKING = 0.7;
const PREDICTION_STEP = 1 / 120; // s
const MAX_PREDICTION = 1.5; // s
const BLEND_TIME = 100;
const VELOCITY_NOISE = 3 / METRE_A_SECOND;

/** @param {Shape} shape @param {number} x @param {number} y */
function contains({ box, circle, points = [] }, x, y) {
  if (box) return x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];
  if (circle) return Math.hypot(x - circle[0], y - circle[1]) <= circle[2];
  let isInside = false;
  points.forEach(([ax, ay], index) => {
    const [bx, by] = points[(index + 1) % points.length];
    if (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)) isInside = !isInside;
  });
  return isInside;
}

/** @param {Geometry} geometry @param {Motion} motion @returns {Medium} */
function mediumAt(geometry, { x, y }) {
  /** @type {Medium} */ let medium = geometry;
  for (const zone of geometry.zones) {
    if (!contains(zone, x, y)) continue;
    // As in the engine, a zone that sets `floor` does not keep the static friction around it.
    const unset = zone.floor === undefined ? {} : { floor_static: undefined };
    medium = { ...medium, ...unset, ...zone };
  }
  return medium;
}

/**
 * A pull's acceleration: a critically damped spring, slowed to a speed that it can brake from.
 * @param {Motion} motion @param {Point} to @param {Point} ambient @param {number} most
 * @returns {Point}
 */
function pullTowards({ x, y, vx, vy }, to, ambient, most) {
  const [dx, dy] = [to[0] - x, to[1] - y];
  const spare = Math.max(most - Math.hypot(...ambient), 0.1 * most);
  const brakable = Math.sqrt(2 * PULL_BRAKING * spare * Math.hypot(dx, dy));
  const wanted = limit([(dx * PULL_RATE) / 2, (dy * PULL_RATE) / 2], brakable);
  const gain = 2 * PULL_RATE;
  return limit([(wanted[0] - vx) * gain - ambient[0], (wanted[1] - vy) * gain - ambient[1]], most);
}

/**
 * @param {Motion} motion @param {Partial<Input>} input @param {Medium} medium @param {Basis} basis
 * @returns {Point}
 */
function accelerationOf(motion, input, { gravity, wind }, { traits, geometry, support }) {
  const { mass } = traits;
  const { push = [0, 0], pull, blow = [0, 0] } = input;
  const most = (traits.max_force ?? Infinity) / mass;
  const gust = limit(blow, geometry.max_blow);
  const air = [wind[0] + gust[0], wind[1] + gust[1]];
  /** @type {Point} */
  const ambient = [gravity[0] + air[0] / mass, gravity[1] + air[1] / mass];
  const pulling = pull ? pullTowards(motion, pull, ambient, most) : [0, 0];
  const own = limit([push[0] / mass + pulling[0], push[1] / mass + pulling[1]], most);
  const [ax, ay] = [ambient[0] + own[0], ambient[1] + own[1]];
  // Assume that whatever held the mover back still does. Otherwise one at rest would be drawn
  // sinking into the ground.
  const into = -(ax * support[0] + ay * support[1]);
  const held = into > 0 ? Math.min(into / (support[0] ** 2 + support[1] ** 2), 1) : 0;
  return [ax + support[0] * held, ay + support[1] * held];
}

/**
 * Advances free motion by the daemon's force laws.
 * @param {Motion} motion @param {Partial<Input>} input @param {Basis} basis @param {number} seconds
 */
function fly(motion, input, basis, seconds) {
  const { mass, damping, max_speed: maxSpeed = Infinity } = basis.traits;
  for (let left = seconds; left > 0; left -= PREDICTION_STEP) {
    const step = Math.min(left, PREDICTION_STEP);
    const medium = mediumAt(basis.geometry, motion);
    const [ax, ay] = accelerationOf(motion, input, medium, basis);
    const speed = Math.hypot(motion.vx, motion.vy);
    const grip = Math.max(medium.floor_static ?? 0, medium.floor) * FLOOR_GRAVITY;
    if (speed === 0 && Math.hypot(ax, ay) <= grip) continue;
    const resistance = (damping + (medium.drag * speed) / mass) * step;
    const kept = Math.exp(-resistance);
    const driven = resistance > 1e-9 ? (step * (1 - kept)) / resistance : step;
    /** @type {Point} */
    const free = [motion.vx * kept + ax * driven, motion.vy * kept + ay * driven];
    const slowed = Math.hypot(...free) - medium.floor * FLOOR_GRAVITY * driven;
    const [vx, vy] = limit(free, clamp(slowed, 0, maxSpeed));
    motion.x += ((motion.vx + vx) * step) / 2;
    motion.y += ((motion.vy + vy) * step) / 2;
    [motion.vx, motion.vy] = [vx, vy];
  }
  return motion;
}

/** @param {Basis} basis @returns {Motion} */
const startOf = ({ frame, index }) => place({ x: 0, y: 0, vx: 0, vy: 0 }, frame, index, 0);

/** Shows the player's mover where it will be when an input made now reaches the daemon. */
export class Predictor {
  /** @type {Basis | undefined} */ #basis;
  // The corrections that have yet to blend in.
  /** @type {Point} */ #offset = [0, 0];
  #drawnAt = -Infinity;
  #life = "";
  #holds;

  /** @param {Holds} holds */
  constructor(holds) {
    this.#holds = holds;
  }

  /**
   * @param {Mover} me As interpolated; this moves it.
   * @param {Frame} frame @param {Traits | undefined} traits @param {Geometry} geometry
   * @param {number} lead @param {number} at
   */
  apply(me, frame, traits, geometry, lead, at) {
    const index = indexOfId(frame.entries, me.id);
    const life = `${frame.context.epoch}:${me.id}:${frame.entries[index]?.teleports}`;
    const isContinuous = life === this.#life;
    const old = isContinuous ? this.#basis : undefined;
    let basis = old;
    if (index < 0 || traits?.id !== me.id || traits.fixed || frame.context.paused) {
      basis = undefined;
    } else if (old?.frame !== frame) {
      basis = { frame, index, traits, geometry, lead, support: [0, 0] };
      if (old) basis.support = this.#supportBetween(old, basis);
    }
    const motion = basis ? this.#predict(basis, at) : me;
    const before = basis === old ? motion : old ? this.#predict(old, at) : me;
    const kept = isContinuous ? Math.exp((this.#drawnAt - at) / BLEND_TIME) : 0;
    const [dx, dy] = this.#offset;
    this.#offset = [(dx + before.x - motion.x) * kept, (dy + before.y - motion.y) * kept];
    [this.#basis, this.#life, this.#drawnAt] = [basis, life, at];
    [me.x, me.y] = [motion.x + this.#offset[0], motion.y + this.#offset[1]];
    [me.vx, me.vy] = [motion.vx, motion.vy];
  }

  /** @param {Frame} frame @returns {Partial<Input>} */
  #appliedIn({ serial }) {
    return this.#holds.history.find((input) => input.serial === serial) ?? {};
  }

  /** Replays the inputs that the frame has not seen. @param {Basis} basis @param {number} at */
  #predict(basis, at) {
    const { frame, lead, geometry, traits } = basis;
    const motion = startOf(basis);
    let time = frame.tick / frame.context.rate;
    const end = Math.min((at + lead) / 1000, time + MAX_PREDICTION);
    let held = this.#appliedIn(frame);
    for (const input of this.#holds.history) {
      if (!isAfter(input.serial, frame.serial)) continue;
      const start = Math.max(time, Math.min((input.at + lead) / 1000, end));
      fly(motion, held, basis, start - time);
      [time, held] = [start, input];
    }
    fly(motion, held, basis, end - time);
    if (geometry.edges !== "open" && !traits.shape) {
      motion.x = clamp(motion.x, traits.radius, geometry.size[0] - traits.radius);
      motion.y = clamp(motion.y, traits.radius, geometry.size[1] - traits.radius);
    }
    return motion;
  }

  /**
   * The acceleration between two frames that free motion does not explain.
   * @param {Basis} from @param {Basis} to @returns {Point}
   */
  #supportBetween(from, to) {
    const seconds = (to.frame.tick - from.frame.tick) / to.frame.context.rate;
    if (seconds <= 0 || seconds > MAX_PREDICTION) return from.support;
    // The input may have changed at any tick between the two snapshots, so take whichever explains
    // the motion best.
    const [early, late] = [from, to].map(({ frame }) =>
      fly(startOf(from), this.#appliedIn(frame), to, seconds),
    );
    const seen = startOf(to);
    const [rangeX, rangeY] = [late.vx - early.vx, late.vy - early.vy];
    const [missX, missY] = [seen.vx - early.vx, seen.vy - early.vy];
    const share = clamp((missX * rangeX + missY * rangeY) / (rangeX ** 2 + rangeY ** 2) || 0, 0, 1);
    const [x, y] = [missX - rangeX * share, missY - rangeY * share];
    return Math.hypot(x, y) > VELOCITY_NOISE ? [x / seconds, y / seconds] : [0, 0];
  }
}
