// Writes a command as JSON, and refuses what JSON would change.
import { JostleError } from "./error.js";

/** @import {Fields} from "./types.js" */

const MAX_NESTING = 32;

/**
 * Why JSON, or the daemon's parser, cannot hold a value as it is.
 * @param {unknown} value @returns {string | false}
 */
function objectionTo(value) {
  if (typeof value === "string")
    return /\0|\p{Surrogate}/u.test(value) && "text with a NUL or half a surrogate pair";
  if (typeof value === "number") {
    // From 1e21 on, JSON.stringify writes an exponent, and the daemon reads a double.
    const size = Math.abs(value);
    return (!Number.isFinite(value) || (size >= 2 ** 63 && size < 1e21)) && `the number ${value}`;
  }
  if (["bigint", "function", "symbol"].includes(typeof value)) return `a ${typeof value}`;
  if (Array.isArray(value)) return value.includes(undefined) && "a list with undefined in it";
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (value instanceof Number || value instanceof String) return objectionTo(value.valueOf());
  return !["Object", "Boolean", "Null", "Undefined"].includes(kind) && `a ${kind}`;
}

/**
 * As JSON. It throws where JSON.stringify would drop or change something.
 * @param {Fields} command
 */
export function encodeCommand(command) {
  /** @type {unknown[]} */ const parents = [];
  return JSON.stringify(command, function (key, value) {
    parents.length = parents.indexOf(this) + 1;
    let objection = objectionTo(key) || objectionTo(value);
    if (value === null && this[key] instanceof Date) objection = "an invalid Date";
    if (typeof value === "object" && value !== null) {
      if (parents.includes(value)) objection = "a value that holds itself";
      if (parents.push(value) > MAX_NESTING) objection = `nesting past ${MAX_NESTING} levels`;
    }
    if (objection) throw new JostleError("bad_request", `${objection} cannot be sent`);
    return value;
  });
}
