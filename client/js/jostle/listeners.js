// The functions that a program has given to `on`.

export class Listeners {
  /** @type {Map<string, Set<(...details: any[]) => void>>} */ #byKind = new Map();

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
   * @param {string} kind @param {(...details: any[]) => void} listener
   */
  add(kind, listener) {
    const listeners = this.#byKind.get(kind) ?? new Set();
    this.#byKind.set(kind, listeners.add(listener));
    return () => void listeners.delete(listener);
  }

  /** @param {string} kind @param {any[]} details */
  emit(kind, ...details) {
    for (const listener of [...(this.#byKind.get(kind) ?? [])]) {
      try {
        listener(...details);
      } catch (error) {
        // It is reported as uncaught, and the snapshot's other events are still delivered.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }
}
