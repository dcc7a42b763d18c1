// The forces and buttons that the player holds, and the binary inputs that carry them.
import { JostleError } from "./error.js";
import { isAfter } from "./helpers.js";
import { MESSAGE } from "./tiles.js";

/** @import {Point} from "./types.js" */

/** @typedef {{id?: number, name?: string}} Target */

/** @typedef {[number, number, number]} Lever The x and y of a force's point, and its torque. */

export const FORCE = { push: 0, pull: 1, blow: 2 };
const MAX_HELD = 64;
const MAX_FORCE = 1e9 * (1 + 1e-12);
const MAX_COORDINATE = 20_000;
const MAX_LEVER = [500, 500, 1e12];
const EXTRA_BUTTONS = 2;
const TICK_FRACTIONS = 256;

export class Holds {
  serial = 0;
  isUnsent = false;
  /** A bit for each action, and the aim. Undefined until `input` is called. */
  /** @type {{bits: number, aim: Point | undefined} | undefined} */ buttons;
  // `mover` is 0 for the player's own. `id` and `name` are how the program named it, if it did.
  /** @type {Map<string, {kind: number, mover: number, value: Point, lever: Lever} & Target>} */
  #held = new Map();

  /**
   * @param {number} kind @param {Target} target @param {Point | undefined} value
   * @param {number | undefined} own The player's mover. @param {Lever} lever
   */
  set(kind, { id, name }, value, own, lever) {
    const mover = id === undefined || id === own ? 0 : id;
    const key = `${kind}:${mover}`;
    const old = this.#held.get(key);
    // A force that is out of range is refused here. The daemon would drop each input that had it,
    // and the acks in those inputs too.
    if (value && kind === FORCE.pull && value.some((part) => Math.abs(part) > MAX_COORDINATE))
      throw new JostleError("bad_request", "a pull's point is within 20,000 m on each axis");
    if (value && Math.hypot(...value) > MAX_FORCE)
      throw new JostleError("bad_request", "a force is at most 1e9 N");
    if (!lever.every((part, index) => Math.abs(part) <= MAX_LEVER[index]))
      throw new JostleError("bad_request", "a point is within 500 m, and a torque 1e12 N·m");
    // The same mover may be held under another key, from before it changed owner.
    this.#drop((held, other) =>
      held.kind === kind && other !== key && (held.id ?? own) === (id ?? own));
    if (String(old && [old.value, old.lever]) === String(value && [value, lever])) return;
    if (!old && this.#held.size >= MAX_HELD)
      throw new JostleError("full", `a client holds at most ${MAX_HELD} forces`);
    if (value) this.#held.set(key, { kind, mover, value, lever, id, name });
    else this.#held.delete(key);
    this.renew();
  }

  /** For a mover that has gone out of view. @param {number} kind @param {string} name */
  releaseNamed(kind, name) {
    this.#drop((held) => held.kind === kind && held.name === name);
  }

  /** @param {(held: {kind: number} & Target, key: string) => boolean} isChosen */
  #drop(isChosen) {
    for (const [key, held] of this.#held) {
      if (!isChosen(held, key)) continue;
      this.#held.delete(key);
      this.renew();
    }
  }

  /** @param {number} bits @param {Point | undefined} aim */
  setButtons(bits, aim) {
    if (bits === (this.buttons?.bits ?? 0) && String(aim) === String(this.buttons?.aim)) return;
    this.buttons = { bits, aim };
    this.renew();
  }

  clear() {
    this.#held.clear();
    this.buttons = undefined;
    this.renew();
  }

  /**
   * A seat taken over from another page may have seen later serials than this one has made.
   * Returns whether it had.
   * @param {number} serial From a snapshot.
   */
  catchUp(serial) {
    const isBehind = isAfter(serial, this.serial);
    if (isBehind) this.serial = (serial + 1) >>> 0;
    return isBehind;
  }

  /** Makes the forces a new input. Changes between two sendings share a serial. */
  renew() {
    if (!this.isUnsent) this.serial = (this.serial + 1) >>> 0;
    this.isUnsent = true;
  }

  /**
   * @param {{needsKeyframe: boolean, n: number, parts: number}} stream
   * @param {number} seen The tick that the screen shows.
   */
  encode({ needsKeyframe, n, parts }, seen = 0) {
    const bytes = [MESSAGE.input, needsKeyframe ? 1 : 0];
    /** @param {number} value */
    const varint = (value) => {
      for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) | 0x80);
      bytes.push(value);
    };
    [n, parts, this.serial, this.#held.size].forEach(varint);
    const view = new DataView(new ArrayBuffer(8));
    /** @param {number} value */
    const double = (value) => {
      view.setFloat64(0, value, true);
      bytes.push(...new Uint8Array(view.buffer));
    };
    const held = [...this.#held.values()];
    for (const { kind, mover, value } of held) {
      bytes.push(kind);
      varint(mover);
      value.forEach(double);
    }
    const offCentre = [...held.entries()].filter(([, { lever }]) => lever.some(Boolean));
    if (offCentre.length || this.buttons) varint(offCentre.length);
    for (const [index, { lever }] of offCentre) {
      varint(index);
      lever.forEach(double);
    }
    if (this.buttons) {
      const start = bytes.push(EXTRA_BUTTONS, 0);
      [this.buttons.bits, Math.round(seen * TICK_FRACTIONS)].forEach(varint);
      this.buttons.aim?.forEach(double);
      bytes[start - 1] = bytes.length - start;
    }
    return Uint8Array.from(bytes);
  }
}
