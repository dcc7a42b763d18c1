// Holds events back until the drawn world shows them.

/** @import {RoomEvent, World} from "./types.js" */

const MAX_HELD = 4096;

export class Cues {
  /** @type {RoomEvent[]} */ #held = [];

  /** @param {RoomEvent} event */
  add(event) {
    if (this.#held.push(event) > MAX_HELD) this.#held.splice(0, MAX_HELD / 2);
  }

  /**
   * What happens to a predicted mover has been shown already.
   * @param {World} world @param {number} newest The tick of the newest snapshot.
   */
  take(world, newest) {
    /** @param {RoomEvent} event */
    const isDue = ({ tick, mover }) =>
      tick <= world.tick || tick > newest || (mover !== undefined && world.find(mover)?.predicted);
    const due = this.#held.filter(isDue);
    if (due.length) this.#held = this.#held.filter((event) => !isDue(event));
    return due;
  }
}
