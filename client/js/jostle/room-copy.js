// What a seat knows of its room besides the movers: geometry, state, players and events. It keeps
// them current, and tells the program of each change.
import { Arrivals, tellOfState } from "./changes.js";
import { Cues } from "./cues.js";
import { NOTICES } from "./event-kinds.js";
import { updateGeometry } from "./geometry.js";
import { now } from "./helpers.js";

/** @import {Roster} from "./roster.js" */
/** @import {Session} from "./session.js" */
/** @import {Context} from "./tiles.js" */
/** @import {Fields, Geometry, RoomEvent} from "./types.js" */

const REFETCH_GAP = 100;

export class RoomCopy {
  /** @type {Geometry | undefined} */ geometry;
  /** @type {Fields} */ state = {};
  /** If the program wants one. @type {Roster | undefined} */ roster;
  cues = new Cues();
  arrivals;

  #session;
  #listeners;
  #onFetched;
  /** Of the snapshot for which `geometry` was fetched. @type {Context | undefined} */ #fetchedFor;
  #geometryAt = 0;
  /** @type {number | undefined} */ #epoch;
  #lastEvent = 0;
  #isDropped = false;

  /** @param {Session} session @param {() => void} onFetched Called before the program is told. */
  constructor(session, onFetched) {
    this.#session = session;
    this.#listeners = session.listeners;
    this.#onFetched = onFetched;
    this.arrivals = new Arrivals(session.listeners);
  }

  /** After each join's reply, since anything may have changed. @param {boolean} isNewSeat */
  begin(isNewSeat) {
    this.#fetchedFor = undefined;
    if (this.roster) this.roster.isStale = true;
    if (!isNewSeat) return;
    this.#lastEvent = 0;
    this.arrivals.clear();
  }

  /** When the seat is given up. */
  drop() {
    this.#isDropped = true;
    this.arrivals.clear();
  }

  // -- What snapshots bring

  /** Events are counted afresh in each. @param {number} epoch */
  takeEpoch(epoch) {
    if (epoch === this.#epoch) return;
    // A seek or a restore changes the players without any event.
    if (this.roster && this.#epoch !== undefined) this.roster.isStale = true;
    this.#epoch = epoch;
    this.#lastEvent = 0;
  }

  /** @param {Fields} state */
  takeState(state) {
    const old = this.state;
    if (JSON.stringify(state) === JSON.stringify(old)) return;
    this.#listeners.emit("state", (this.state = state));
    tellOfState(this.#listeners, old, state);
  }

  /** The daemon repeats an event until it is acked. @param {RoomEvent} event */
  isNews(event) {
    return event.seq > this.#lastEvent;
  }

  /** @param {RoomEvent} event @param {boolean} isDrawn Whether a world will show it. */
  takeEvent(event, isDrawn) {
    this.#lastEvent = event.seq;
    if (isDrawn) this.cues.add(event);
    if (this.roster?.take(event)) this.#listeners.emit("players", this.roster.players);
    if (!NOTICES.includes(event.event)) this.#listeners.emit(event.event, event);
    this.#listeners.emit("event", event);
  }

  // -- What has to be asked for

  /** @param {Context | undefined} context Of the newest snapshot. @param {number} at */
  fetchWhatIsStale(context, at) {
    if (this.roster?.needsFetch) this.#fetchRoster(this.roster);
    const { epoch, geometry } = this.#fetchedFor ?? {};
    const isStale = context && (context.epoch !== epoch || context.geometry !== geometry);
    if (isStale && at >= this.#geometryAt) this.#fetchGeometry(context);
  }

  /** @param {Context} context */
  async #fetchGeometry(context) {
    const session = this.#session;
    this.#geometryAt = Infinity;
    const isSameEpoch = context.epoch === this.#fetchedFor?.epoch;
    const old = isSameEpoch && session.offers("geometry_changes") ? this.geometry : undefined;
    const reply = await session.askWhole("geometry", { since: old?.geometry }).catch(() => {});
    this.#geometryAt = now() + REFETCH_GAP;
    if (!reply || this.#isDropped) return;
    this.geometry = updateGeometry(old, reply);
    this.#fetchedFor = context;
    this.#onFetched();
    this.#listeners.emit("geometry", this.geometry);
  }

  /** @param {Roster} roster */
  async #fetchRoster(roster) {
    if (!(await roster.fetch(() => this.#session.askWhole("players"))) || this.#isDropped) return;
    this.#onFetched();
    this.#listeners.emit("players", roster.players);
  }
}
