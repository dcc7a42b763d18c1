// The functions that a program has given to `on`.

/** @typedef {(...details: any[]) => void} Listener */

export class Listeners {
  /** @type {Map<string, Map<Listener, {isOnce: boolean}>>} */ #byKind = new Map();

  /** The kinds that have a listener. */
  get kinds() {
    return [...this.#byKind].filter(([, { size }]) => size).map(([kind]) => kind);
  }

  /** @param {string} kind */
  has(kind) {
    return Boolean(this.#byKind.get(kind)?.size);
  }

  /**
   * Returns a function that removes it.
   * @param {string} kind @param {Listener} listener
   */
  add(kind, listener, isOnce = false) {
    const listeners = this.#byKind.get(kind) ?? new Map();
    this.#byKind.set(kind, listeners.set(listener, { isOnce }));
    return () => this.remove(kind, listener);
  }

  /** @param {string} kind @param {Listener} [listener] Default: all of that kind. */
  remove(kind, listener) {
    if (listener) this.#byKind.get(kind)?.delete(listener);
    else this.#byKind.delete(kind);
  }

  /** @param {string} kind @param {any[]} details */
  emit(kind, ...details) {
    for (const [listener, { isOnce }] of [...(this.#byKind.get(kind) ?? [])]) {
      if (isOnce) this.remove(kind, listener);
      callGuarded(listener, ...details);
    }
  }
}

/**
 * What it throws is reported as uncaught, and the snapshot's other events are still delivered.
 * @param {Listener} listener @param {any[]} details
 */
export function callGuarded(listener, ...details) {
  try {
    listener(...details);
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
}
