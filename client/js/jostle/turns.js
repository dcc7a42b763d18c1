// The code of a tile's angles and shapes. docs/binary-stream.md gives it to the bit.
import { fromUtf8, isObject } from "./helpers.js";
import { check, MAX_RADIUS, readSingle, signed } from "./tiles.js";

/** @import {BitReader} from "./tiles.js" */
/** @import {Mover, Part} from "./types.js" */

/**
 * A shape as it came, the mover's radius at that size, and its latest few other sizes.
 * @typedef {{value: Part | Part[], radius: number, sizes: Map<number, Part | Part[]>}} SentShape
 */
/**
 * In the stream's units. It never changes, so frames share it.
 * @typedef {{id: number, angle: number, omega: number, shape: SentShape | undefined}} Turn
 */

const ANGLE_BITS = 14;
const ANGLE_UNITS = 2 ** ANGLE_BITS;
const OMEGA_UNITS = 1024;
const MAX_OMEGA = 2 ** 25;
const MAX_SHAPE_BYTES = 128 * 1024;
const MAX_SHAPE_AGE = 16;
const MAX_SIZES = 4096;
const TURN = 2 * Math.PI;

/** @param {BitReader} reader @param {SentShape[]} shapes Those that were new in this code. */
function readShape(reader, shapes) {
  const code = reader.code(1);
  check(code <= Math.min(shapes.length, MAX_SHAPE_AGE) + 1);
  if (code !== 1) return code ? shapes[shapes.length - code + 1] : undefined;
  const [radius, size] = [readSingle(reader), reader.code(6)];
  check(radius >= 1e-3 && radius <= MAX_RADIUS && size <= MAX_SHAPE_BYTES);
  const value = JSON.parse(fromUtf8.decode(new Uint8Array(size).map(() => reader.bits(8))));
  check([value].flat().every(isObject));
  shapes.push({ value, radius, sizes: new Map() });
  return shapes[shapes.length - 1];
}

/**
 * Returns a tile's new list.
 * @param {BitReader} reader @param {Turn[]} held @param {number} travel
 * @param {number} most How many movers the tile has.
 */
export function readTurns(reader, held, travel, most) {
  const removed = new Set();
  for (let count = reader.code(0), index = 0; count > 0; count--) {
    index += reader.code(3);
    check(index < held.length);
    removed.add(held[index++]);
  }
  const [omegaOrder, angleOrder] = [reader.bits(4), reader.bits(4)];
  const turns = held.filter((turn) => !removed.has(turn)).map((turn) => {
    const isWrong = reader.bit();
    if (!isWrong && !turn.omega) return turn;
    const omega = turn.omega + (isWrong ? signed(reader.code(omegaOrder)) : 0);
    const guess = turn.angle + Math.floor(((turn.omega + omega) * travel + 32768) / 65536);
    const angle = (guess + (isWrong ? signed(reader.code(angleOrder)) : 0)) & (ANGLE_UNITS - 1);
    return { id: turn.id, angle, omega, shape: turn.shape };
  });
  const count = reader.code(0);
  check(turns.length + count <= most);
  /** @type {SentShape[]} */ const shapes = [];
  for (let id = 0, added = 0; added < count; added++) {
    id += reader.code(3) + 1;
    const [angle, omega] = [reader.bits(ANGLE_BITS), signed(reader.code(6))];
    turns.push({ id, angle, omega, shape: readShape(reader, shapes) });
  }
  check(turns.every(({ omega }) => Math.abs(omega) <= MAX_OMEGA));
  return count ? turns.sort((a, b) => a.id - b.id) : turns;
}

/** @param {any} value @param {number} scale @returns {any} */
function scaled(value, scale) {
  if (typeof value === "number") return value * scale;
  if (Array.isArray(value)) return value.map((item) => scaled(item, scale));
  if (!isObject(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, item]) =>
    [key, key === "angle" ? item : scaled(item, scale)]));
}

/** @param {SentShape} shape @param {number} radius */
function shapeAt({ value, radius: own, sizes }, radius) {
  if (radius === own) return value;
  if (sizes.size >= MAX_SIZES) sizes.clear();
  if (!sizes.has(radius)) sizes.set(radius, scaled(value, radius / own));
  return sizes.get(radius);
}

/** From −π to π, and half a turn is π as in the other clients. @param {number} angle */
export const wrapped = (angle) => angle - TURN * Math.ceil(angle / TURN - 0.5);

/** @param {Turn | undefined} turn */
function angleOf(turn) {
  const share = (turn?.angle ?? 0) / ANGLE_UNITS;
  return (share > 0.5 ? share - 1 : share) * TURN;
}

/** @param {Turn | undefined} turn */
const omegaOf = (turn) => ((turn?.omega ?? 0) * TURN) / OMEGA_UNITS;

/**
 * Gives a mover the shape and the turn that a frame has, or that it would spin on to.
 * @param {Mover} mover @param {Turn | undefined} turn @param {number} seconds
 */
export function orient(mover, turn, seconds) {
  if (!turn && !mover.angle && !mover.omega && !mover.shape) return mover;
  mover.omega = omegaOf(turn);
  mover.angle = wrapped(angleOf(turn) + mover.omega * seconds);
  mover.shape = turn?.shape && shapeAt(turn.shape, mover.radius);
  return mover;
}

/**
 * An angle comes modulo a turn, so the whole turns between two snapshots are told from its speed.
 * @param {Mover} mover @param {Turn | undefined} to @param {number} share
 * @param {number} seconds From the one snapshot to the other.
 */
export function blendTurn(mover, to, share, seconds) {
  const expected = ((mover.omega + omegaOf(to)) / 2) * seconds;
  const change = expected + wrapped(angleOf(to) - mover.angle - expected);
  mover.angle = wrapped(mover.angle + change * share);
  mover.omega += (omegaOf(to) - mover.omega) * share;
}
