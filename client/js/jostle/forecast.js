// The small solver that foresees a tile's movers. docs/forecasts.md gives it to the bit: every
// operation here, and their order, is part of the format.
import { clamp } from "./helpers.js";
import { check, METRE, METRE_A_SECOND } from "./tiles.js";

/** @import {Entry} from "./tiles.js" */

/**
 * @typedef {{ticks: number, rate: number, width: number, height: number, moversLeft: number}}
 *   ForecastParams
 */

export const MAX_FORECAST_MOVERS = 4096;
export const NO_HINT = [0, 0, 0, 0, 0, 0, 0, 0, 0];
const MAX_FORECAST_SUBSTEPS = 64;
const BUILD = { spins: 2, fixed: 3, sensor: 4 };
const EDGE_RADIUS = 2 ** 36;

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
export function forecast(params, list) {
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
