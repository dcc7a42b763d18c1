// Tells the program of movers that come and go, and of single keys of the state.

/** @import {Listeners} from "./listeners.js" */
/** @import {Fields, Mover, World} from "./types.js" */

/** @param {string} key */
export const kindOfKey = (key) => `state:${key}`;

/** @param {Listeners} listeners @param {Fields} old @param {Fields} state */
export function tellOfState(listeners, old, state) {
  for (const key of new Set([...Object.keys(old), ...Object.keys(state)])) {
    const [was, is] = [old, state].map((all) => (Object.hasOwn(all, key) ? all[key] : undefined));
    if (listeners.has(kindOfKey(key)) && JSON.stringify(was) !== JSON.stringify(is))
      listeners.emit(kindOfKey(key), is, was);
  }
}

export class Arrivals {
  #listeners;
  /** Each as it was when it came. @type {Map<number, Mover>} */ #known = new Map();
  #epoch = 0;

  /** @param {Listeners} listeners */
  constructor(listeners) {
    this.#listeners = listeners;
  }

  get areWanted() {
    return this.#listeners.has("add") || this.#listeners.has("remove");
  }

  get known() {
    return [...this.#known.values()];
  }

  /** In a new epoch, an id may be that of another mover. @param {World} world */
  update({ movers, epoch, find }) {
    if (!this.areWanted) return this.#known.clear();
    const isSameEpoch = epoch === this.#epoch;
    this.#epoch = epoch;
    this.#drop((id) => !isSameEpoch || !find(id));
    for (const mover of movers) {
      if (this.#known.has(mover.id)) continue;
      this.#known.set(mover.id, { ...mover });
      this.#listeners.emit("add", this.#known.get(mover.id));
    }
  }

  clear() {
    this.#drop(() => true);
  }

  /** @param {(id: number) => boolean} isGone */
  #drop(isGone) {
    for (const [id, mover] of this.#known)
      if (isGone(id) && this.#known.delete(id)) this.#listeners.emit("remove", mover);
  }
}
