// What a client keeps while it has a seat, or is getting one.

/** @import {Decoder} from "./decoder.js" */
/** @import {Playback} from "./playback.js" */
/** @import {Cues} from "./cues.js" */
/** @import {Roster} from "./roster.js" */
/** @import {SeatMemory} from "./seat-memory.js" */
/** @import {Fields, Geometry, JoinOptions, You} from "./types.js" */
/** @import {JostleError} from "./error.js" */

/**
 * A place in a room. It outlasts connections, and even the seat, which is taken afresh if need be.
 * @typedef {object} Membership
 * @property {JoinOptions} options
 * @property {SeatMemory | undefined} memory
 * @property {string | undefined} secret
 * @property {"needed" | "asked" | "streaming"} stage Of the join on this connection.
 * @property {{resolve(you: You): void, reject(error: JostleError): void} | undefined} caller
 * @property {You | undefined} you
 * @property {Decoder} decoder
 * @property {Playback} playback
 * @property {Cues} cues
 * @property {number} seen The tick of the last world that was drawn.
 * @property {Geometry | undefined} geometry
 * @property {string} geometryVersion
 * @property {Fields} state
 * @property {number} lastEvent
 * @property {Roster | undefined} roster If the program wants one.
 * @property {string[] | undefined} heard The kinds of event that the latest join asked for.
 * @property {boolean} hasNewSeat Its seat was lost and taken afresh, which is still to be told.
 */

export {};
