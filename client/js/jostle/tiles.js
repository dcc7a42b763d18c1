// The plain code of a tile, and the readers that it is built on. docs/binary-stream.md gives it to
// the bit.
import { clamp, fromUtf8, isObject } from "./helpers.js";

/** @import {Turn} from "./turns.js" */
/** @import {Fields, Mover} from "./types.js" */

/**
 * A mover as a tile holds it, in the stream's units. Only its motion and hint ever change.
 * @typedef {{id: number, x: number, y: number, vx: number, vy: number, teleports: number,
 *   radius: number, look: Fields, hint: number[] | undefined, isGone: boolean,
 *   drawn: Mover | undefined}} Entry
 */
/**
 * @typedef {{epoch: number, geometry: number, rate: number, stride: number, paused: boolean,
 *   players: number, player: number, seat: number, mover: number, speed: number}} Context
 */
/**
 * One snapshot. `motion` has x, y, vx and vy for each of `entries`, which are in order of id.
 * @typedef {{tick: number, span: number, serial: number, context: Context, entries: Entry[],
 *   motion: Int32Array, turns: Map<number, Turn>}} Frame
 */

export const METRE = 512;
export const METRE_A_SECOND = 32;
export const MESSAGE = { input: 1, part: 2 };
export const SECTION = {
  clock: 1, context: 2, state: 3, events: 4, tiles: 5, forecasts: 6, turns: 7,
};
export const TILES_A_SIDE = 64;
export const MAX_MOVERS = 250_000;
export const MAX_RADIUS = 500;
export const MAX_PARTS = 16384;
export const MAX_PART_BYTES = 32 * 1024;
const MAX_LOOK_BYTES = 8192;
const MAX_LOOK_AGE = 16;
const single = new DataView(new ArrayBuffer(4));

/** @param {unknown} condition @returns {asserts condition} */
export function check(condition) {
  if (!condition) throw new RangeError("malformed snapshot");
}

/** @param {number} value */
export const signed = (value) => (value >>> 1) ^ -(value & 1);

/** @param {Uint8Array} bytes */
export function parseObject(bytes) {
  const value = JSON.parse(fromUtf8.decode(bytes));
  check(isObject(value));
  return value;
}

// Both readers throw at the end of their bytes, which bounds every loop that reads.
export class ByteReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array | undefined} bytes */
  constructor(bytes) {
    check(bytes);
    this.#bytes = bytes;
  }

  get left() {
    return this.#bytes.length - this.#at;
  }

  byte() {
    check(this.left > 0);
    return this.#bytes[this.#at++];
  }

  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      check(scale < 128 ** 8);
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** @param {number} size */
  take(size) {
    check(size <= this.left);
    return this.#bytes.subarray(this.#at, (this.#at += size));
  }

  sized() {
    return this.take(this.varint());
  }
}

export class BitReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  bit() {
    const at = this.#at++;
    check(at >>> 3 < this.#bytes.length);
    return (this.#bytes[at >>> 3] >> (7 - (at & 7))) & 1;
  }

  /** @param {number} count */
  bits(count) {
    let value = 0;
    for (let index = 0; index < count; index++) value = value * 2 + this.bit();
    return value;
  }

  /** Exp-Golomb. @param {number} order */
  code(order) {
    let width = order;
    while (!this.bit()) check(++width <= 32);
    const value = (width < 32 ? (1 << width) >>> 0 : 2 ** 32) - ((1 << order) >>> 0);
    const sum = value + this.bits(width);
    check(sum < 2 ** 32);
    return sum;
  }
}

/** @param {BitReader} reader */
export function readSingle(reader) {
  single.setUint32(0, reader.bits(32));
  return single.getFloat32(0);
}

/** @param {BitReader} reader @param {Entry[]} list */
export function readRemovals(reader, list) {
  const count = reader.code(0);
  for (let removed = 0, index = 0; removed < count; removed++) {
    index += reader.code(3);
    check(index < list.length);
    list[index++].isGone = true;
  }
  return count ? list.filter((entry) => !entry.isGone) : list;
}

/** @param {BitReader} reader @param {Entry[]} list @param {number} travel */
export function readMotion(reader, list, travel) {
  const slowing = reader.code(0);
  const corrections = reader.code(0);
  check(slowing < 256);
  const runOrder = corrections && reader.bits(4);
  const velocityOrder = corrections && reader.bits(4);
  const positionBias = corrections && reader.bits(4);
  /** @param {number} change */
  const positionOrder = (change) => clamp(32 - Math.clz32(change) + positionBias - 8, 0, 31);
  let index = 0;
  /** @type {(cvx: number, cvy: number, cx: number, cy: number) => void} */
  const advance = (cvx, cvy, cx, cy) => {
    const entry = list[index++];
    const { vx, vy } = entry;
    entry.hint = undefined;
    entry.vx = (vx - Math.floor((vx * slowing + 128) / 256) + signed(cvx)) | 0;
    entry.vy = (vy - Math.floor((vy * slowing + 128) / 256) + signed(cvy)) | 0;
    entry.x = (entry.x + Math.floor(((vx + entry.vx) * travel + 32768) / 65536) + signed(cx)) | 0;
    entry.y = (entry.y + Math.floor(((vy + entry.vy) * travel + 32768) / 65536) + signed(cy)) | 0;
  };
  for (let done = 0; done < corrections; done++) {
    const corrected = index + reader.code(runOrder);
    check(corrected < list.length);
    while (index < corrected) advance(0, 0, 0, 0);
    const hasVelocity = reader.bit();
    if (hasVelocity && reader.bit()) {
      const cvx = reader.code(velocityOrder);
      const cvy = reader.code(velocityOrder);
      advance(cvx, cvy, reader.code(positionOrder(cvx)), reader.code(positionOrder(cvy)));
    } else {
      const velocity = hasVelocity ? reader.bits(3) + 1 : 0;
      const position = hasVelocity && reader.bit() ? 0 : reader.bits(3) + 1;
      advance((velocity / 3) | 0, velocity % 3, (position / 3) | 0, position % 3);
    }
  }
  while (index < list.length) advance(0, 0, 0, 0);
}

/** @param {BitReader} reader @param {Fields[]} looks Those that were new in this code. */
function readLook(reader, looks) {
  const age = reader.code(1);
  check(age <= Math.min(looks.length, MAX_LOOK_AGE));
  if (age) return looks[looks.length - age];
  const size = reader.code(2);
  check(size <= MAX_LOOK_BYTES);
  const bytes = new Uint8Array(size).map(() => reader.bits(8));
  looks.push(size ? parseObject(bytes) : {});
  return looks[looks.length - 1];
}

/** @param {BitReader} reader @param {number} room How many more movers may be added. */
export function readAdditions(reader, room) {
  const count = reader.code(0);
  check(count <= room);
  const idOrder = count && reader.bits(5);
  /** @type {Entry[]} */ const added = [];
  /** @type {Fields[]} */ const looks = [];
  for (let id = 0, x = 0, y = 0, radius = 0; added.length < count; ) {
    id += reader.code(idOrder) + 1;
    x = (x + signed(reader.code(13))) | 0;
    y = (y + signed(reader.code(13))) | 0;
    const vx = signed(reader.code(7));
    const vy = signed(reader.code(7));
    const teleports = reader.code(0);
    if (reader.bit()) radius = readSingle(reader);
    check(radius > 0 && radius <= MAX_RADIUS);
    const look = readLook(reader, looks);
    const local = { hint: undefined, isGone: false, drawn: undefined };
    added.push({ id, x, y, vx, vy, teleports, radius, look, ...local });
  }
  return added;
}
