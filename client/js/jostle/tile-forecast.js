// A tile's code as corrections to a forecast. docs/forecasts.md gives it to the bit.
import { forecast, NO_HINT } from "./forecast.js";
import { clamp } from "./helpers.js";
import {
  BitReader, ByteReader, check, METRE, METRE_A_SECOND, readAdditions, readRemovals,
} from "./tiles.js";

/** @import {ForecastParams} from "./forecast.js" */
/** @import {Entry} from "./tiles.js" */

/** @typedef {[number, number]} Odds */

const MAX_NUMBER_BITS = 30;
const HINT = { build: 0, accelX: 6, rim: 8 };
const HINT_LIMITS = [4, 1983, 256, 32767, 32767, 32767, 32767, 32767, 32767];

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
 * @param {number} room How many more movers may be added.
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
