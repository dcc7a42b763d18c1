// Runs the daemon's predictor, which is WebAssembly, and lays its poses over the interpolated
// world. client/predict/module.c is the other side.
import { indexOfId } from "./helpers.js";
import { wrapped } from "./turns.js";

/** @import {Frame} from "./tiles.js" */
/** @import {Contact, Geometry, World} from "./types.js" */

/**
 * @typedef {object} Exports
 * @property {WebAssembly.Memory} memory
 * @property {() => void} _initialize
 * @property {() => number} version
 * @property {() => void} restart
 * @property {(length: number) => number} bytes
 * @property {(count: number) => number} samples
 * @property {(now: number) => void} take_snapshot
 * @property {(now: number) => number} stamp
 * @property {(now: number) => number} wants_input
 * @property {(seen: number, now: number) => number} predict
 */

const VERSION = 1;
const [HEAD_NUMBERS, COOLDOWNS, MOVER_NUMBERS, CONTACT_NUMBERS, SAMPLE_WORDS] = [3, 9, 10, 7, 9];
const EDGES = ["left", "right", "bottom", "top"];

// The engine calls the system only to say why it aborts.
const SYSTEM = new Proxy({}, {
  get: () => () => {
    throw new Error("the engine stopped");
  },
});

/** @param {Float64Array} numbers @param {Geometry | undefined} geometry @returns {Contact} */
function contactOf([kind, id, x, y, normalX, normalY, impulse], geometry) {
  const wall = () => geometry?.walls[indexOfId(geometry.walls, id)]?.name ?? id;
  const other = kind === 0 ? { other: id } : kind === 1 ? { wall: wall() } : { edge: EDGES[id] };
  return { ...other, at: [x, y], normal: [normalX, normalY], impulse };
}

/** Its times are in milliseconds. Once it has failed it does nothing, and `status` says why. */
export class Predictor {
  status = "not begun";
  /** @type {Exports | undefined} */ #module;
  #loading = new AbortController();

  /** @param {string} socketUrl */
  async load(socketUrl) {
    this.status = "loading";
    try {
      const url = socketUrl.replace(/^ws/, "http").replace(/ws$/, "predictor.wasm");
      const reply = await fetch(url, { signal: this.#loading.signal });
      if (!reply.ok) throw new Error(`${url} gave ${reply.status}`);
      const imports = { wasi_snapshot_preview1: SYSTEM };
      const { instance } = await WebAssembly.instantiate(await reply.arrayBuffer(), imports);
      const module = /** @type {Exports} */ (/** @type {unknown} */ (instance.exports));
      if (module.version() !== VERSION) throw new Error("it is for another release of this client");
      module._initialize();
      module.restart();
      [this.#module, this.status] = [module, "on"];
    } catch (error) {
      this.status = `cannot load the predictor: ${/** @type {Error} */ (error).message}`;
    }
  }

  close() {
    this.#loading.abort();
  }

  /** @template T @param {(module: Exports) => T} work @returns {T | undefined} */
  #run(work) {
    try {
      return this.#module && work(this.#module);
    } catch (error) {
      this.#module = undefined;
      this.status = `the predictor failed: ${/** @type {Error} */ (error).message}`;
      return undefined;
    }
  }

  /**
   * The memory may grow in any call, so its buffer is read last.
   * @param {Exports} module @param {Uint8Array} bytes
   */
  static #give(module, bytes) {
    const address = module.bytes(bytes.length);
    new Uint8Array(module.memory.buffer, address, bytes.length).set(bytes);
  }

  /** For each new stream. */
  restart() {
    this.#run((module) => module.restart());
  }

  /** @param {Uint8Array} payload @param {Frame} frame @param {number} at */
  take(payload, { entries, turns }, at) {
    this.#run((module) => {
      const address = module.samples(entries.length);
      const words = new Int32Array(module.memory.buffer, address, SAMPLE_WORDS * entries.length);
      const singles = new Float32Array(words.buffer, address, words.length);
      let index = 0;
      for (const entry of entries) {
        const turn = turns.size ? turns.get(entry.id) : undefined;
        words[index++] = entry.id;
        words[index++] = entry.x;
        words[index++] = entry.y;
        words[index++] = entry.vx;
        words[index++] = entry.vy;
        words[index++] = turn?.angle ?? 0;
        words[index++] = turn?.omega ?? 0;
        words[index++] = entry.teleports;
        singles[index++] = entry.radius;
      }
      Predictor.#give(module, payload);
      module.take_snapshot(at / 1000);
    });
  }

  /** Returns the input to send. @param {Uint8Array} input @param {number} at */
  stamp(input, at) {
    return this.#run((module) => {
      Predictor.#give(module, input);
      const length = module.stamp(at / 1000);
      return new Uint8Array(module.memory.buffer, module.bytes(0), length).slice();
    }) ?? input;
  }

  /** @param {number} at */
  wantsInput(at) {
    return Boolean(this.#run((module) => module.wants_input(at / 1000)));
  }

  /**
   * @param {World} world As interpolated.
   * @param {Geometry | undefined} geometry @param {number} at
   */
  apply(world, geometry, at) {
    this.#run((module) => {
      const address = module.predict(world.tick, at / 1000);
      const numbers = new Float64Array(module.memory.buffer, address);
      const [tick, movers, contacts] = numbers;
      world.ahead = tick || world.tick;
      for (const [index, action] of (geometry?.actions ?? []).entries())
        world.cooldowns[action] = numbers[HEAD_NUMBERS + index];
      let index = HEAD_NUMBERS + COOLDOWNS;
      for (let left = movers; left; left--, index += MOVER_NUMBERS) {
        const mover = world.find(numbers[index]);
        if (!mover) continue;
        const share = numbers[index + 8];
        mover.teleports = numbers[index + 1];
        mover.x += (numbers[index + 2] - mover.x) * share;
        mover.y += (numbers[index + 3] - mover.y) * share;
        mover.vx += (numbers[index + 4] - mover.vx) * share;
        mover.vy += (numbers[index + 5] - mover.vy) * share;
        mover.angle = wrapped(mover.angle + wrapped(numbers[index + 6] - mover.angle) * share);
        mover.omega += (numbers[index + 7] - mover.omega) * share;
        mover.predicted = numbers[index + 9] !== 0;
      }
      for (let left = contacts; left; left--, index += CONTACT_NUMBERS)
        world.contacts.push(contactOf(numbers.subarray(index, index + CONTACT_NUMBERS), geometry));
    });
  }
}
