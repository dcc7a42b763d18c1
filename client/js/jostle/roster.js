// Who is in the room: fetched once, and then kept current from events.

/** @import {Fields, Player, RoomEvent} from "./types.js" */

const CHANGES = ["join", "leave", "rename", "away", "back", "team"];
// A reset gives the players new movers, and a gap may hide anything.
const UPSETS = ["start", "gap"];

/** The kinds of event that it needs. */
export const ROSTER_EVENTS = [...CHANGES, "start"];

/** @param {Fields} fields @param {boolean} connected @returns {Player} */
const playerOf = ({ player, name, role, user, seat, team, mover }, connected) =>
  ({ player, name, role, user, seat, team, mover, connected });

export class Roster {
  /** @type {Map<number, Player>} */ players = new Map();
  isStale = true;
  isFetched = false;
  /** Those that came during a fetch, which its reply may lack. @type {RoomEvent[] | undefined} */
  #meanwhile;

  get needsFetch() {
    return this.isStale && !this.#meanwhile;
  }

  /** Resolves to whether it succeeded. @param {() => Promise<Fields>} ask */
  async fetch(ask) {
    const meanwhile = (this.#meanwhile = /** @type {RoomEvent[]} */ ([]));
    this.isStale = false;
    const reply = await ask().catch(() => void (this.isStale = true));
    this.#meanwhile = undefined;
    if (!reply) return false;
    /** @type {Fields[]} */ const players = reply.players;
    this.players = new Map(players.map((each) => [each.player, playerOf(each, each.connected)]));
    for (const event of meanwhile) this.#apply(event);
    return (this.isFetched = true);
  }

  /** Returns whether `players` has changed. @param {RoomEvent} event */
  take(event) {
    this.isStale ||= UPSETS.includes(event.event);
    if (!CHANGES.includes(event.event)) return false;
    this.#meanwhile?.push(event);
    this.#apply(event);
    return this.isFetched;
  }

  /** @param {RoomEvent} event */
  #apply(event) {
    const kind = event.event;
    const wasConnected = this.players.get(event.player)?.connected ?? true;
    const isConnected = kind === "back" || (kind !== "away" && wasConnected);
    if (kind === "leave") this.players.delete(event.player);
    else this.players.set(event.player, playerOf(event, isConnected));
  }
}
