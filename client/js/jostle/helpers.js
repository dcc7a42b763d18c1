// Small functions that several modules share.
import { JostleError } from "./error.js";

/** @import {Fields, Point, Vector} from "./types.js" */

export const host = /** @type {any} */ (globalThis);
export const now = () => performance.now();
export const randomName = () => Math.random().toString(36).slice(2, 12);
export const isHidden = () => globalThis.document?.hidden === true;
export const fromUtf8 = new TextDecoder();
export const toUtf8 = new TextEncoder();

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Compares counters that wrap at 2^32. @param {number} a @param {number} b */
export const isAfter = (a, b) => ((a - b) | 0) > 0;

/** @param {unknown} value @returns {value is Fields} */
export const isObject = (value) =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {number[]} values @param {number} share */
export function quantile(values, share) {
  return [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;
}

/** @param {Point} vector @param {number} most @returns {Point} */
export function limit([x, y], most) {
  const size = Math.hypot(x, y);
  return size > most ? [(x * most) / size, (y * most) / size] : [x, y];
}

/** @param {Vector} vector @returns {Point} */
export function parseVector(vector) {
  let pair = Array.isArray(vector) ? vector : [];
  if (typeof vector === "string" && /^[^@]+@[^@]+$/.test(vector)) {
    const [size, degrees] = vector.split("@").map(Number);
    pair = [Math.cos, Math.sin].map((part) => size * part((degrees * Math.PI) / 180));
  }
  if (pair.length !== 2 || !pair.every(Number.isFinite))
    throw new JostleError("bad_request", 'a vector is two finite numbers, or like "400@30"');
  return [pair[0], pair[1]];
}

/**
 * Gives undefined outside a page, and where storage is forbidden or full.
 * @param {"localStorage" | "sessionStorage"} name @param {(store: Storage) => any} action
 */
export function withStorage(name, action) {
  try {
    return globalThis.document && action(globalThis[name]);
  } catch {
    return undefined;
  }
}

/** @param {string} text */
export const warn = (text) => console.warn(`jostle: ${text}`);

/** @param {string} what @param {object} options @param {string[]} known */
export function warnOfUnknown(what, options, known) {
  for (const key of Object.keys(options))
    if (!known.includes(key)) warn(`${what} has no option "${key}"; it takes ${known.join(", ")}`);
}

/** @param {Uint8Array[]} chunks */
export function concatenate(chunks) {
  if (chunks.length === 1) return chunks[0];
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** @param {{id: number}[]} sorted @param {number} id @returns {number} The index, or -1. */
export function indexOfId(sorted, id) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return sorted[low]?.id === id ? low : -1;
}
