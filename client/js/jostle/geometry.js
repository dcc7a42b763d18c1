// Keeps a room's geometry up to date from its changes.

/** @import {Fields, Geometry} from "./types.js" */

/**
 * A new geometry, which shares the lists that did not change with the old one.
 * @param {Geometry | undefined} old @param {Fields} reply To the op `geometry`, whole or not.
 * @returns {Geometry}
 */
export function updateGeometry(old, { removed, ...geometry }) {
  if (!removed || !old) return /** @type {Geometry} */ (geometry);
  for (const kind of /** @type {const} */ (["walls", "zones", "links"])) {
    /** @type {{id: number}[]} */ const changed = geometry[kind];
    const outdated = new Set([...removed, ...changed.map(({ id }) => id)]);
    const kept = /** @type {{id: number}[]} */ (old[kind]).filter(({ id }) => !outdated.has(id));
    const isSame = !changed.length && kept.length === old[kind].length;
    geometry[kind] = isSame ? old[kind] : kept.concat(changed).sort((a, b) => a.id - b.id);
  }
  return /** @type {Geometry} */ (geometry);
}
