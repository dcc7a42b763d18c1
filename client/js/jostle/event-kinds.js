// What a program can listen for, and which of it a join must ask the daemon for.
import { warn } from "./helpers.js";
import { ROSTER_EVENTS } from "./roster.js";

/** @import {Listeners} from "./listeners.js" */
/** @import {Fields, JoinOptions} from "./types.js" */

/** The kinds that come from the client itself. */
export const NOTICES = [
  "event", "snapshot", "state", "geometry", "status", "add", "remove", "players",
];
// These are many, so they are asked for only while something listens.
const COSTLY_EVENTS = ["contact", "separate"];

/**
 * Undefined leaves the choice to the daemon.
 * @param {Fields} daemon @param {Listeners} listeners
 * @param {JoinOptions["events"]} chosen @param {boolean} hasRoster
 * @returns {string[] | undefined}
 */
export function kindsToAskFor(daemon, listeners, chosen, hasRoster) {
  /** @type {string[]} */ const offered = daemon.events ?? [];
  const needed = hasRoster ? ROSTER_EVENTS.filter((kind) => offered.includes(kind)) : [];
  if (chosen) return Array.isArray(chosen) ? [...new Set([...chosen, ...needed])] : chosen;
  const isCostly = (/** @type {string} */ kind) => COSTLY_EVENTS.includes(kind);
  const kinds = offered.filter((kind) => !isCostly(kind) || listeners.has(kind));
  return kinds.some(isCostly) ? kinds : undefined;
}

/** @param {Fields} daemon @param {string} kind */
export function warnIfUnknown(daemon, kind) {
  const kinds = [...(daemon.events ?? []), "gap", ...NOTICES];
  if (daemon.events && !kinds.includes(kind))
    warn(`nothing is ever heard as "${kind}"; the kinds are ${kinds.join(", ")}`);
}

/** @param {Fields} daemon @param {JoinOptions["events"]} chosen @param {string} kind */
export function warnIfUnheard(daemon, chosen, kind) {
  if (Array.isArray(chosen) && !chosen.includes(kind) && daemon.events?.includes(kind))
    warn(`"${kind}" has a listener, but is not among the events that join asked for`);
}
