// The forecast code of a tile. docs/forecasts.md gives it to the bit.
import { clamp } from "./helpers.js";
import {
  BitReader, ByteReader, check, METRE, METRE_A_SECOND, readAdditions, readRemovals,
} from "./tiles.js";

/** @import {Entry} from "./tiles.js" */

// Every operation here, and their order, is part of the format.

/**
 * @typedef {{ticks: number, rate: number, width: number, height: number, moversLeft: number}}
 *   ForecastParams
 */
/** @typedef {[number, number]} Odds */

export const MAX_FORECAST_MOVERS = 4096;
const MAX_FORECAST_SUBSTEPS = 64;
const MAX_NUMBER_BITS = 30;
const BUILD = { spins: 2, fixed: 3, sensor: 4 };
const HINT = { build: 0, accelX: 6, rim: 8 };
const HINT_LIMITS = [4, 1983, 256, 32767, 32767, 32767, 32767, 32767, 32767];
const NO_HINT = HINT_LIMITS.map(() => 0);
const EDGE_RADIUS = 2 ** 36;

/** @returns {Odds} */
const newOdds = () => [1, 1];
/** Odds for a number's sign, and then for each bit of its length. */
const newSizes = () => Array.from({ length: MAX_NUMBER_BITS }, newOdds);

class RangeReader {
  #bytes;
  #at = 0;
  #range = 2 ** 32 - 1;
  #code = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    while (this.#at < 4) this.#shift();
  }

  #shift() {
    this.#code = ((this.#code << 8) | (this.#bytes[this.#at++] ?? 0)) >>> 0;
  }

  /** @param {Odds} odds */
  bit(odds) {
    const split = Math.floor(this.#range / (odds[0] + odds[1])) * odds[0];
    const bit = this.#code >= split ? 1 : 0;
    odds[bit] += 2;
    this.#code -= bit * split;
    this.#range = bit ? this.#range - split : split;
    for (; this.#range < 2 ** 24; this.#range *= 256) this.#shift();
    return bit;
  }

  /** @param {number} count */
  evenBits(count) {
    let value = 0;
    while (count--) value = value * 2 + this.bit(newOdds());
    return value;
  }

  /** @param {Odds} nonzero @param {Odds[]} sizes */
  number(nonzero, sizes) {
    if (!this.bit(nonzero)) return 0;
    const sign = this.bit(sizes[0]) ? -1 : 1;
    let length = 1;
    while (length < MAX_NUMBER_BITS && this.bit(sizes[length])) length++;
    return sign * ((1 << (length - 1)) + this.evenBits(length - 1));
  }
}

class Disc {
  /** @param {number} x @param {number} y @param {number} radius An edge, until it is dressed. */
  constructor(x, y, radius) {
    this.x = this.fromX = x;
    this.y = this.fromY = y;
    this.radius = this.reach = radius;
    this.vx = this.vy = this.rim = this.inverseMass = this.rimInverseMass = 0;
    this.kickX = this.kickY = this.kept = this.braking = 0;
    this.bounce = this.friction = Infinity;
    this.isSensor = this.wasTouched = false;
  }

  /** @param {Entry} entry @param {number} substep @param {number} seconds */
  dress({ vx, vy, hint = NO_HINT }, substep, seconds) {
    const [build, mass, bounce, friction, damping, floor, accelX, accelY, rim] = hint;
    const loss = ((damping / 256) * substep) / 2;
    this.vx = vx / METRE_A_SECOND;
    this.vy = vy / METRE_A_SECOND;
    this.rim = rim / METRE_A_SECOND;
    this.inverseMass = build === BUILD.fixed ? 0 : 1 / ((64 + (mass % 64)) * (1 << (mass >> 6)));
    this.rimInverseMass = build === BUILD.spins ? 2 * this.inverseMass : 0;
    this.kickX = (accelX / 4) * (substep / (1 + loss));
    this.kickY = (accelY / 4) * (substep / (1 + loss));
    this.kept = (1 - loss) / (1 + loss);
    this.braking = (floor / 4) * substep;
    this.bounce = bounce / 256;
    this.friction = friction / 256;
    this.reach = this.radius * 1.125 + this.speed() * seconds;
    this.isSensor = build === BUILD.sensor;
    return this;
  }

  speed() {
    return Math.sqrt(this.vx * this.vx + this.vy * this.vy);
  }

  kick() {
    this.vx = this.kickX + this.vx * this.kept;
    this.vy = this.kickY + this.vy * this.kept;
    this.rim *= this.kept;
    if (this.braking === 0) return;
    const speed = this.speed();
    const share = speed > this.braking ? 1 - this.braking / speed : 0;
    this.vx *= share;
    this.vy *= share;
  }

  /** @param {number} seconds */
  drift(seconds) {
    this.x += this.vx * seconds;
    this.y += this.vy * seconds;
  }

  /** @param {number} oldVx @param {number} oldVy @param {number} share @param {number} tick */
  bend(oldVx, oldVy, share, tick) {
    const [dx, dy] = [(this.vx - oldVx) * tick, (this.vy - oldVy) * tick];
    this.fromX -= dx * share;
    this.fromY -= dy * share;
    this.x += dx * (1 - share);
    this.y += dy * (1 - share);
  }
}

class DiscPair {
  /** @param {Disc} a @param {Disc} b */
  constructor(a, b) {
    this.a = a;
    this.b = b;
    this.bounce = Math.min(a.bounce, b.bounce);
    this.nx = this.ny = this.gap = this.normalImpulse = this.tangentImpulse = 0;
    this.rests = false;
  }

  measure(dx = this.b.x - this.a.x, dy = this.b.y - this.a.y) {
    const distance = Math.sqrt(dx * dx + dy * dy);
    this.nx = distance > 0 ? dx * (1 / distance) : 1;
    this.ny = distance > 0 ? dy * (1 / distance) : 0;
    this.gap = distance - (this.a.radius + this.b.radius);
  }

  parting() {
    return (this.b.vx - this.a.vx) * this.nx + (this.b.vy - this.a.vy) * this.ny;
  }

  beginTick() {
    this.measure();
    const isNear = this.gap < 0.04 * Math.min(this.a.radius, this.b.radius);
    this.rests = isNear && this.parting() * this.bounce > -0.1;
    if (!this.rests) this.normalImpulse = this.tangentImpulse = 0;
  }

  /** @param {number} normalImpulse @param {number} tangentImpulse */
  exchange(normalImpulse, tangentImpulse) {
    const { a, b, nx, ny } = this;
    const x = nx * normalImpulse - ny * tangentImpulse;
    const y = ny * normalImpulse + nx * tangentImpulse;
    a.vx -= x * a.inverseMass;
    a.vy -= y * a.inverseMass;
    b.vx += x * b.inverseMass;
    b.vy += y * b.inverseMass;
    a.rim -= tangentImpulse * a.rimInverseMass;
    b.rim -= tangentImpulse * b.rimInverseMass;
  }

  /** @param {number} wanted The speed at which they are to part. @param {boolean} hasFriction */
  solve(wanted, hasFriction) {
    const { a, b } = this;
    const inverseMass = a.inverseMass + b.inverseMass;
    const normalImpulse = Math.max(this.normalImpulse + (wanted - this.parting()) / inverseMass, 0);
    let { tangentImpulse } = this;
    if (hasFriction) {
      const slip = this.nx * (b.vy - a.vy) - this.ny * (b.vx - a.vx) - a.rim - b.rim;
      const most = Math.min(a.friction, b.friction) * normalImpulse;
      const tangentInverseMass = inverseMass + a.rimInverseMass + b.rimInverseMass;
      tangentImpulse = clamp(tangentImpulse - slip / tangentInverseMass, -most, most);
    }
    this.exchange(normalImpulse - this.normalImpulse, tangentImpulse - this.tangentImpulse);
    this.normalImpulse = normalImpulse;
    this.tangentImpulse = tangentImpulse;
    if (normalImpulse > 0) a.wasTouched = b.wasTouched = true;
  }

  /** @param {number} tick In seconds. */
  sweep(tick) {
    const { a, b } = this;
    const x = b.fromX - a.fromX;
    const y = b.fromY - a.fromY;
    const moveX = b.x - b.fromX - (a.x - a.fromX);
    const moveY = b.y - b.fromY - (a.y - a.fromY);
    const approach = -(x * moveX + y * moveY);
    const clearance = Math.max(x * x + y * y - squared(a.radius + b.radius), 0);
    const discriminant = squared(approach) - (moveX * moveX + moveY * moveY) * clearance;
    if (!(approach > 0 && discriminant >= 0)) return;
    const share = clearance / (approach + Math.sqrt(discriminant));
    if (share >= 1) return;
    const [avx, avy, bvx, bvy] = [a.vx, a.vy, b.vx, b.vy];
    this.measure(x + moveX * share, y + moveY * share);
    this.solve(-this.parting() * this.bounce, true);
    this.normalImpulse = this.tangentImpulse = 0;
    a.bend(avx, avy, share, tick);
    b.bend(bvx, bvy, share, tick);
  }
}

/** @param {number} value */
const squared = (value) => value * value;

/** @param {ForecastParams} params */
function edgesOf(params) {
  const [width, height] = [params.width / METRE, params.height / METRE];
  const centres = [
    [-EDGE_RADIUS, height / 2],
    [width + EDGE_RADIUS, height / 2],
    [width / 2, -EDGE_RADIUS],
    [width / 2, height + EDGE_RADIUS],
  ];
  return width ? centres.map(([x, y]) => new Disc(x, y, EDGE_RADIUS)) : [];
}

/** @param {Disc[]} discs @param {number} most */
function findPairs(discs, most) {
  const solid = discs.filter((disc) => !disc.isSensor);
  solid.sort((a, b) => a.x - a.reach - (b.x - b.reach));
  /** @type {DiscPair[]} */ const pairs = [];
  for (const [first, a] of solid.entries()) {
    for (let second = first + 1; second < solid.length && pairs.length < most; second++) {
      const b = solid[second];
      if (b.x - b.reach >= a.x + a.reach) break;
      const isNear = squared(b.x - a.x) + squared(b.y - a.y) < squared(a.reach + b.reach);
      if (isNear && a.inverseMass + b.inverseMass > 0) pairs.push(new DiscPair(a, b));
    }
  }
  return pairs;
}

/** @param {Disc[]} discs @param {DiscPair[]} pairs @param {number} rate @param {number} substeps */
function forecastTick(discs, pairs, rate, substeps) {
  const perSecond = rate * substeps;
  for (const pair of pairs) pair.beginTick();
  const resting = pairs.filter((pair) => pair.rests);
  for (const disc of discs) {
    disc.fromX = disc.x;
    disc.fromY = disc.y;
    disc.drift(0.5 / perSecond);
  }
  for (const pair of resting) pair.measure();
  for (let substep = 0; substep < substeps; substep++) {
    for (const disc of discs) disc.kick();
    for (const pair of resting) pair.exchange(pair.normalImpulse, pair.tangentImpulse);
    for (const pair of resting) pair.solve(-pair.gap * (pair.gap > 0 ? perSecond : 9), false);
    for (const disc of discs) disc.drift(1 / perSecond);
    for (const pair of resting) {
      pair.measure();
      pair.solve(-Math.max(pair.gap, 0) * perSecond, true);
    }
  }
  for (const disc of discs) disc.drift(-0.5 / perSecond);
  for (const pair of pairs) if (!pair.rests) pair.sweep(1 / rate);
}

/** Returns each mover as it is foreseen. @param {ForecastParams} params @param {Entry[]} list */
function forecast(params, list) {
  const { ticks, rate } = params;
  const substeps = Math.ceil(240 / rate);
  check(rate >= 10 && rate <= 1000 && ticks * substeps <= MAX_FORECAST_SUBSTEPS);
  check((params.moversLeft -= list.length) >= 0);
  const movers = list.map((entry) => {
    const disc = new Disc(entry.x / METRE, entry.y / METRE, entry.radius);
    return disc.dress(entry, 1 / (rate * substeps), ticks / rate);
  });
  const pairs = findPairs(movers.concat(edgesOf(params)), 4 * list.length);
  for (let tick = 0; tick < ticks; tick++) forecastTick(movers, pairs, rate, substeps);
  return movers;
}

/** @param {RangeReader} reader @param {Entry[]} list */
function readHints(reader, list) {
  const [differs, changes, sizes] = [newOdds(), NO_HINT.map(newOdds), NO_HINT.map(newSizes)];
  let hint = NO_HINT;
  for (const entry of list) {
    if (entry.hint?.[HINT.build]) hint = entry.hint;
    if (reader.bit(differs)) {
      hint = hint.map((old, which) => {
        const value = old + reader.number(changes[which], sizes[which]);
        const most = HINT_LIMITS[which];
        check(value <= most && value >= (which < HINT.accelX ? 0 : -most));
        return value;
      });
    }
    entry.hint = hint === entry.hint ? hint : hint.slice();
  }
}

/** @param {RangeReader} reader @param {Entry[]} list @param {ForecastParams} params */
function readCorrections(reader, list, params) {
  const byGrade = () => ({ misses: [newOdds(), newOdds()], sizes: newSizes() });
  const [velocities, positions] = [0, 1].map(() => Array.from({ length: 5 }, byGrade));
  const lever = (params.ticks * 8) / params.rate;
  let [grade, sum] = [0, 0];
  /** @param {typeof velocities} odds @param {number} foreseen */
  const read = (odds, foreseen) => {
    const guess = clamp(foreseen, -(2 ** 26), 2 ** 26);
    const nearest = Math.floor(guess + 0.5);
    const { misses, sizes } = odds[grade];
    const miss = reader.number(misses[Math.abs(guess - nearest) >= 0.25 ? 1 : 0], sizes);
    const size = Math.abs(miss);
    if (size >= 2) grade = Math.max(grade, size >= 12 ? 4 : size >= 4 ? 3 : 2);
    const value = (nearest + (guess < nearest ? -miss : miss)) | 0;
    sum = (sum * 31 + value) & 0xffff;
    return value;
  };
  for (const [index, disc] of forecast(params, list).entries()) {
    const entry = list[index];
    const [vx, vy] = [disc.vx * METRE_A_SECOND, disc.vy * METRE_A_SECOND];
    grade = disc.wasTouched ? 1 : 0;
    entry.vx = read(velocities, vx);
    entry.vy = read(velocities, vy);
    entry.x = read(positions, disc.x * METRE + (entry.vx - vx) * lever);
    entry.y = read(positions, disc.y * METRE + (entry.vy - vy) * lever);
    const most = HINT_LIMITS[HINT.rim];
    if (entry.hint)
      entry.hint[HINT.rim] = Math.floor(clamp(disc.rim * METRE_A_SECOND, -most, most) + 0.5);
  }
  check(reader.evenBits(16) === sum);
}

/**
 * @param {ForecastParams} params @param {Uint8Array} code @param {Entry[]} held
 * @param {number} room
 * @returns {[Entry[], Entry[]]} The movers that stay, and those that are added.
 */
export function readForecastCode(params, code, held, room) {
  const bytes = new ByteReader(code);
  const numbers = new RangeReader(bytes.sized());
  const bits = new BitReader(bytes.take(bytes.left));
  const list = readRemovals(bits, held);
  const added = readAdditions(bits, room);
  readHints(numbers, list.length ? list : added);
  if (list.length) readCorrections(numbers, list, params);
  return [list, added];
}
