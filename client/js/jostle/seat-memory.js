// Keeps a seat's secret across a refresh of the page.
import { randomName, withStorage } from "./helpers.js";

/** @import {JoinOptions} from "./types.js" */

const THIS_PAGE = randomName();

/** @param {(store: Storage) => any} action */
const stored = (action) => withStorage("sessionStorage", action);

/**
 * A duplicated tab gets a copy of sessionStorage, so the record names the page that holds the seat,
 * until that page goes away.
 */
export class SeatMemory {
  #key;

  /** @param {string} url @param {JoinOptions} options */
  constructor(url, { room = "", role = "player", scene, private: isPrivate, params, code }) {
    const match = code ? [String(code).toUpperCase()] : scene && [scene, isPrivate, params];
    this.#key = `jostle ${url} ${role} ${match ? JSON.stringify(match) : room}`;
  }

  /** @returns {string | undefined} */
  recall() {
    const record = stored((store) => JSON.parse(store.getItem(this.#key) ?? "null"));
    const { secret, holder } = record ?? {};
    const wasDiscarded = /** @type {any} */ (globalThis.document)?.wasDiscarded;
    return !holder || (wasDiscarded && holder !== THIS_PAGE) ? secret : undefined;
  }

  /** @param {string} secret @param {boolean} isHeld */
  keep(secret, isHeld) {
    const record = JSON.stringify({ secret, holder: isHeld ? THIS_PAGE : null });
    stored((store) => store.setItem(this.#key, record));
  }

  forget() {
    stored((store) => store.removeItem(this.#key));
  }
}
