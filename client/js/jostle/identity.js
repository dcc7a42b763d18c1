// Who the user is: a login service's token, or the one that the daemon gave this guest.
import { withStorage } from "./helpers.js";

/** @import {JostleError} from "./error.js" */

/** @param {(store: Storage) => any} action */
const stored = (action) => withStorage("localStorage", action);

export class Identity {
  #key;
  #given;
  /** @type {string | undefined} */ #kept;

  /** @param {string} url Of the socket. @param {string | undefined} given */
  constructor(url, given) {
    // A game's own page and the viewer are one user.
    this.#key = `jostle identity ${url.replace(/\/viewer\/ws$/, "/ws")}`;
    this.#given = given || undefined;
  }

  /** @returns {string | undefined} */
  get token() {
    return this.#given ?? this.#kept ?? stored((store) => store.getItem(this.#key)) ?? undefined;
  }

  /** @param {string | undefined} token From the reply to a guest's join. */
  keep(token) {
    if (!token) return;
    this.#kept = token;
    stored((store) => store.setItem(this.#key, token));
  }

  /**
   * A daemon without a data folder forgets its guests when it stops. Returns whether the refusal
   * was of a guest's token, which is then dropped.
   * @param {JostleError} error
   */
  dropIfStale({ code, message }) {
    if (this.#given || !this.token || code !== "forbidden" || !message.startsWith("identity:"))
      return false;
    this.#kept = undefined;
    stored((store) => store.removeItem(this.#key));
    return !this.token;
  }
}
