// A place in a room. It outlasts connections, and even the daemon's seat, which is taken afresh if
// need be.
import { kindsToAskFor } from "./event-kinds.js";
import { RoomCopy } from "./room-copy.js";
import { Roster } from "./roster.js";
import { SeatMemory } from "./seat-memory.js";

/** @import {JostleError} from "./error.js" */
/** @import {Identity} from "./identity.js" */
/** @import {Session} from "./session.js" */
/** @import {Stream} from "./stream.js" */
/** @import {Frame} from "./tiles.js" */
/** @import {Fields, JoinOptions, RoomEvent, You} from "./types.js" */

/** @typedef {{resolve(you: You): void, reject(error: JostleError): void}} Caller */

/** @param {Session} session @returns {string | undefined} */
export function whyNotPredict(session) {
  const { options, you } = session.seat ?? {};
  if (!session.offers("prediction")) return "the daemon's release is too old";
  if (options?.predict === false) return "join was given predict: false";
  if (options?.shapes === false) return "join was given shapes: false";
  return you?.seat === undefined ? "you have no seat" : undefined;
}

export class Seat {
  /** For the next join. @type {JoinOptions} */ options;
  /** @type {You | undefined} */ you;
  room;

  #session;
  #stream;
  #identity;
  #memory;
  #secret;
  /** Of the join on this connection. @type {"needed" | "asked" | "streaming"} */ #stage = "needed";
  /** Of `join`, until that has settled. @type {Caller | undefined} */ #caller;
  /** The kinds of event that the latest join asked for. @type {string[] | undefined} */ #heard;
  /** It was lost and taken afresh, which is still to be told. */ #isNew = false;
  /** The mover that the view follows may be gone, so it asks without. */ #omitsView = false;

  /**
   * @param {Session} session @param {Stream} stream @param {Identity} identity
   * @param {JoinOptions} options @param {Caller} caller
   */
  constructor(session, stream, identity, options, caller) {
    this.#session = session;
    this.#stream = stream;
    this.#identity = identity;
    this.#caller = caller;
    this.options = { ...options };
    this.#memory = options.remember === false ? undefined : new SeatMemory(session.url, options);
    this.#secret = options.resume ?? this.#memory?.recall();
    this.room = new RoomCopy(session, () => this.#announce());
  }

  get isStreaming() {
    return this.#stage === "streaming";
  }

  /** A listener may leave, in the middle of anything. */
  get #isCurrent() {
    return this.#session.seat === this;
  }

  /** For a new connection, on which no join is under way. */
  askAgain() {
    this.#stage = "needed";
  }

  /** The stream has stopped, and is to be resumed. @param {string} reason */
  interrupt(reason) {
    if (this.isStreaming) this.#stage = "needed";
    if (this.you) this.#session.setStatus("reconnecting", reason);
  }

  /** @param {boolean} isHeld False lets the next page of this tab take it. */
  remember(isHeld) {
    if (this.#secret) this.#memory?.keep(this.#secret, isHeld);
  }

  /** @param {JostleError} error For a `join` that has yet to settle. */
  end(error) {
    if (this.you) this.#memory?.forget();
    this.#stream.clear();
    this.room.drop();
    this.#caller?.reject(error);
  }

  /** @param {number} at */
  upkeep(at) {
    if (this.isStreaming) this.#tendStream(at);
    if (this.#stage === "needed" && this.#isCurrent) this.#ask();
  }

  // -- Joining

  /** The kinds of event that it needs now. It begins a roster, if one has come to be wanted. */
  #wantedKinds() {
    const { daemon, listeners } = this.#session;
    const { events, roster = listeners.has("players") } = this.options;
    if (roster) this.room.roster ??= new Roster();
    return kindsToAskFor(daemon, listeners, events, Boolean(this.room.roster));
  }

  #ask() {
    const session = this.#session;
    const { room, scene, private: isPrivate, code, params } = this.options;
    const { name, role, data, rate, forecast = true, shapes } = this.options;
    const view = this.#omitsView ? undefined : this.options.view;
    this.#heard = this.#wantedKinds();
    const fields = {
      format: "binary", room, scene, private: isPrivate, code, params, resume: this.#secret,
      name, role, data, rate, view, events: this.#heard, forecast,
      identity: session.offers("identity") ? this.#identity.token : undefined,
      shapes: session.offers("shapes") ? (shapes ?? true) : undefined,
    };
    this.#stage = "asked";
    // The stream's first part may arrive before a promise could settle.
    session.queue(
      "join",
      fields,
      (reply) => this.#isCurrent && this.#take(reply),
      (error) => this.#isCurrent && this.#miss(error),
    );
  }

  /** @param {Fields} reply */
  #take(reply) {
    const { room, player, seat, mover, resume, user, scene, team, code, params } = reply;
    this.#identity.keep(reply.identity);
    if (Array.isArray(reply.nodes)) this.#session.connection.noteFallbacks(reply.nodes);
    const isAnother = resume !== this.#secret;
    if (isAnother) {
      this.#isNew = Boolean(this.you);
      if (this.you) this.#session.giveUpOnSent();
    }
    // A seat that has to be taken afresh is in the same room, or in any public match.
    if (code) this.options.code = code;
    else if (!this.options.scene) this.options.room = room;
    if (this.#omitsView) this.options.view = undefined;
    this.#omitsView = false;
    this.you = { room, player, seat, mover, resume, user, scene, team, code, params };
    this.#secret = resume;
    // A private match is found again by its code alone, so that asking for one gives a new one.
    if (code && this.#memory) this.#memory = new SeatMemory(this.#session.url, this.options);
    this.remember(true);
    this.#stage = "streaming";
    this.#stream.begin(!whyNotPredict(this.#session), isAnother);
    this.room.begin(isAnother);
  }

  /** @param {JostleError} error */
  #miss(error) {
    this.#stage = "needed";
    if (this.#identity.dropIfStale(error)) return;
    if (error.code === "not_found" && this.#askForLess()) return;
    if (!this.you || !["disconnected", "timeout"].includes(error.code))
      this.#session.unseat(error.code, error);
  }

  /**
   * What is gone may be the seat, the mover that the view follows, or both. Returns whether there
   * is another way to try.
   */
  #askForLess() {
    const { follow = "me" } = this.options.view ?? {};
    this.#omitsView = Boolean(this.you) && follow !== "me" && !this.#omitsView;
    if (this.#omitsView) return true;
    const hadSecret = Boolean(this.#secret);
    this.#secret = undefined;
    return hadSecret;
  }

  /** Tells the program of the seat, once there is enough to draw. */
  #announce() {
    const { geometry, roster } = this.room;
    const lacksRoster = this.#caller && roster && !roster.isFetched;
    if (!this.isStreaming || !this.you || !geometry || lacksRoster) return;
    this.#caller?.resolve(this.you);
    this.#caller = undefined;
    this.#session.setStatus("joined", this.#isNew ? "new_seat" : undefined);
    this.#isNew = false;
  }

  // -- While it streams

  /** @param {number} at */
  #tendStream(at) {
    if (this.#stream.hasStalled(at)) return this.interrupt("stalled");
    // A stream's kinds of event are fixed by its join, so the seat is resumed to change them.
    if (this.#wantedKinds()?.some((kind) => !this.#heard?.includes(kind))) this.#stage = "needed";
    this.#stream.ackIfDue(at);
    this.room.fetchWhatIsStale(this.#stream.newest?.context, at);
  }

  /** @param {Uint8Array} part */
  receivePart(part) {
    const snapshot = this.isStreaming ? this.#stream.take(part) : undefined;
    if (!snapshot) return;
    const { room } = this;
    const { frame, state, events } = snapshot;
    room.takeEpoch(frame.context.epoch);
    this.#followOwnMover(frame);
    this.#announce();
    // A program that draws hears of movers as `world` shows them.
    const { isDrawn } = this.#stream;
    if (!isDrawn && room.arrivals.areWanted) room.arrivals.update(this.#stream.latest());
    if (state) room.takeState(state);
    for (const event of events) {
      if (!this.#isCurrent || !room.isNews(event)) continue;
      this.#followOwnTeam(event);
      room.takeEvent(event, isDrawn);
    }
    if (this.#isCurrent) this.#session.listeners.emit("snapshot");
  }

  /** @param {Frame} frame */
  #followOwnMover({ context, serial }) {
    const mover = context.mover || undefined;
    const wasBehind = this.#stream.holds.catchUp(serial);
    if (!this.you || (!wasBehind && mover === this.you.mover)) return;
    this.you = { ...this.you, mover };
    this.#stream.holds.renew();
    this.#stream.sendInput();
  }

  /** @param {RoomEvent} event */
  #followOwnTeam({ event, player, team }) {
    const { you } = this;
    if (event === "team" && you && player === you.player) this.you = { ...you, team };
  }
}
