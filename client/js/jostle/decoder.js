// Puts snapshots together from their parts, and keeps the tiles that they change.
import { MAX_FORECAST_MOVERS } from "./forecast.js";
import { concatenate, fromUtf8, isObject } from "./helpers.js";
import { readForecastCode } from "./tile-forecast.js";
import {
  BitReader, ByteReader, check, MAX_MOVERS, MAX_PART_BYTES, MAX_PARTS, MESSAGE, parseObject,
  readAdditions, readMotion, readRemovals, SECTION, TILES_A_SIDE,
} from "./tiles.js";
import { readTurns } from "./turns.js";

/** @import {Turn} from "./turns.js" */
/** @import {Context, Entry, Frame} from "./tiles.js" */
/** @import {RoomEvent} from "./types.js" */

/** @param {Uint8Array} bytes @returns {Context} */
function readContext(bytes) {
  const reader = new ByteReader(bytes);
  const [epoch, geometry, rate, stride, paused, players, player, seatPlusOne, mover, hundredths] =
    Array.from({ length: 10 }, () => reader.varint());
  check(rate > 0 && hundredths > 0);
  const [seat, speed] = [seatPlusOne - 1, hundredths / 100];
  return { epoch, geometry, rate, stride, paused: !!paused, players, player, seat, mover, speed };
}

/** @param {Entry} a @param {Entry} b */
const byId = (a, b) => a.id - b.id;

/** Turns the parts of one stream into frames. */
export class Decoder {
  // The newest part, as an input acks it.
  n = 0;
  parts = 0;
  #isInStep = false;
  #partCount = 0;
  /** @type {Uint8Array[]} */ #assembled = [];
  /** @type {Map<number, Entry[]>} */ #tiles = new Map();
  /** @type {Entry[]} */ #entries = [];
  /** @type {Map<number, Turn[]>} */ #tileTurns = new Map();
  /** @type {Context | undefined} */ #context;

  get needsKeyframe() {
    return !this.#isInStep && this.#assembled.length === 0;
  }

  /** Returns a snapshot, if this message completes one. @param {Uint8Array} message */
  take(message) {
    if (message[0] !== MESSAGE.part) return undefined;
    try {
      const payload = this.#assemble(new ByteReader(message.subarray(1)));
      const snapshot = payload && this.#readPayload(new ByteReader(payload));
      return snapshot && { ...snapshot, payload };
    } catch {
      this.#isInStep = false;
      this.#assembled = [];
      return undefined;
    }
  }

  /** @param {ByteReader} reader */
  #assemble(reader) {
    const [n, part, count] = [reader.varint(), reader.varint(), reader.varint()];
    check(n < 2 ** 32 && part < count && count <= MAX_PARTS && reader.left <= MAX_PART_BYTES);
    const isExpected = this.#assembled.length
      ? n === this.n && part === this.#assembled.length && count === this.#partCount
      : n === (this.n + 1) >>> 0 && part === 0;
    [this.n, this.parts, this.#partCount] = [n, part + 1, count];
    if (!isExpected) {
      this.#isInStep = false;
      this.#assembled = [];
      if (part > 0) return undefined;
    }
    this.#assembled.push(reader.take(reader.left));
    return part + 1 === count ? concatenate(this.#assembled.splice(0)) : undefined;
  }

  /** @param {ByteReader} payload */
  #readPayload(payload) {
    /** @type {(Uint8Array | undefined)[]} */ const sections = [];
    while (payload.left) sections[payload.byte()] = payload.sized();
    const tiles = new ByteReader(sections[SECTION.tiles]);
    const isKeyframe = (tiles.byte() & 1) === 1;
    if (!isKeyframe && !this.#isInStep) return undefined;

    const clock = new ByteReader(sections[SECTION.clock]);
    const [tick, serial] = [clock.varint(), clock.varint()];
    const { [SECTION.context]: contextBytes, [SECTION.state]: stateBytes } = sections;
    const context = contextBytes ? readContext(contextBytes) : this.#context;
    const state = stateBytes && parseObject(stateBytes);
    const eventBytes = sections[SECTION.events];
    /** @type {RoomEvent[]} */
    const events = eventBytes ? JSON.parse(fromUtf8.decode(eventBytes)) : [];
    check(context && Array.isArray(events) && events.every(isObject));
    const span = tiles.varint();
    const travel = this.#readTiles(tiles, sections[SECTION.forecasts], isKeyframe, span);
    const turns = this.#readTurns(sections[SECTION.turns] ?? new Uint8Array(), travel);

    this.#context = context;
    this.#isInStep = true;
    const [entries, motion] = [this.#entries, this.#motion()];
    /** @type {Frame} */
    const frame = { tick, span, serial, context, entries, motion, turns };
    return { frame, state, events };
  }

  /**
   * @param {ByteReader} reader @param {Uint8Array | undefined} forecasts
   * @param {boolean} isKeyframe @param {number} span
   */
  #readTiles(reader, forecasts, isKeyframe, span) {
    const travel = reader.varint();
    check(travel <= 2 ** 24);
    const [left, bottom, right, top] = reader.take(4);
    if (isKeyframe) {
      this.#tiles.clear();
      this.#tileTurns.clear();
      this.#entries = [];
    }
    for (const [tile, list] of this.#tiles) {
      const column = (tile - 1) % TILES_A_SIDE;
      const row = Math.floor((tile - 1) / TILES_A_SIDE);
      if (tile === 0 || (column >= left && column <= right && row >= bottom && row <= top))
        continue;
      for (const entry of list) entry.isGone = true;
      this.#tiles.delete(tile);
      this.#tileTurns.delete(tile);
    }
    /** @type {Entry[]} */ const newcomers = [];
    this.#readCodes(reader, newcomers, (code, held, room) => {
      const bits = new BitReader(code);
      const list = readRemovals(bits, held);
      readMotion(bits, list, travel);
      return [list, readAdditions(bits, room)];
    });
    if (forecasts) {
      const codes = new ByteReader(forecasts);
      const [rate, width, height] = [codes.varint(), codes.varint(), codes.varint()];
      const params = { ticks: span, rate, width, height, moversLeft: MAX_FORECAST_MOVERS };
      this.#readCodes(codes, newcomers, (...tile) => readForecastCode(params, ...tile));
    }
    // Earlier frames share the old list. Sorting is quick, since most of it is in order.
    if (newcomers.length || this.#entries.some((entry) => entry.isGone))
      this.#entries = this.#entries.filter((entry) => !entry.isGone).concat(newcomers).sort(byId);
    check(this.#entries.length <= MAX_MOVERS);
    return travel;
  }

  /** Returns all the turns, by id. @param {Uint8Array} section @param {number} travel */
  #readTurns(section, travel) {
    const reader = new ByteReader(section);
    for (let tile = 0; reader.left; tile++) {
      tile += reader.varint();
      const [held = [], movers] = [this.#tileTurns.get(tile), this.#tiles.get(tile)];
      check(movers);
      const bits = new BitReader(reader.sized());
      this.#tileTurns.set(tile, readTurns(bits, held, travel, movers.length));
    }
    /** @type {Map<number, Turn>} */ const turns = new Map();
    for (const list of this.#tileTurns.values()) for (const turn of list) turns.set(turn.id, turn);
    check(turns.size <= MAX_MOVERS);
    return turns;
  }

  /**
   * @param {ByteReader} reader @param {Entry[]} newcomers
   * @param {(code: Uint8Array, held: Entry[], room: number) => [Entry[], Entry[]]} read
   *   Gives the movers that stay, and those that are added.
   */
  #readCodes(reader, newcomers, read) {
    for (let tile = 0; reader.left; tile++) {
      tile += reader.varint();
      check(tile <= TILES_A_SIDE ** 2);
      const held = this.#tiles.get(tile) ?? [];
      const [list, added] = read(reader.sized(), held, MAX_MOVERS - newcomers.length);
      for (const entry of added) newcomers.push(entry);
      this.#tiles.set(tile, added.length ? list.concat(added).sort(byId) : list);
    }
  }

  #motion() {
    const motion = new Int32Array(4 * this.#entries.length);
    let at = 0;
    for (const entry of this.#entries) {
      motion[at++] = entry.x;
      motion[at++] = entry.y;
      motion[at++] = entry.vx;
      motion[at++] = entry.vy;
    }
    return motion;
  }
}
