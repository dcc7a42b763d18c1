// Commands, and the client's status. It outlasts connections: it decides which commands survive the
// loss of one, and follows a room from daemon to daemon.
import { Connection } from "./connection.js";
import { JostleError } from "./error.js";
import { isObject, now } from "./helpers.js";
import { Requests, RETRY_TIME } from "./requests.js";
import { isSocketUrl } from "./socket.js";

/** @import {Listeners} from "./listeners.js" */
/** @import {Request} from "./requests.js" */
/** @import {Seat} from "./seat.js" */
/** @import {Body} from "./socket.js" */
/** @import {Fields, Status} from "./types.js" */

const PROTOCOL = 1;
const UPKEEP_TIME = 50;
const PROBE_TIME = 2000;
const PROBES_A_SURVEY = 15;
// For the replies that a daemon still owes, once it has sent a player on.
const PARTING_TIME = 1000;
// The daemon may be cut off from its cluster, and another may do better.
const MOST_BUSY_JOINS = 8;
const BUSY_JOIN_GAP = 250;
const MAX_PAGES = 10_000;
const PAGED_LISTS = ["movers", "players", "walls", "zones", "links"];
const PAGE_EVENTS = ["visibilitychange", "online", "pagehide", "pageshow"];

export class Session {
  /** @type {Status} */ status = "connected";
  /** The reply to `hello`. @type {Fields} */ daemon = {};
  /** The one that it has, or is getting. @type {Seat | undefined} */ seat;
  url;
  listeners;
  connection;

  #credentials;
  #requests = new Requests();
  #upkeepTimer = setInterval(() => this.#upkeep(), UPKEEP_TIME);
  /** @type {{url: string | undefined, by: number} | undefined} */ #boundFor;
  #busyJoins = 0;
  #probes = 0;
  #probeAt = Infinity;

  /** @param {string} url @param {Fields} credentials @param {Listeners} listeners */
  constructor(url, credentials, listeners) {
    this.url = url;
    this.listeners = listeners;
    this.#credentials = credentials;
    this.connection = new Connection(url, {
      opened: () => this.#onOpened(),
      received: (body) => this.#receive(body),
      closed: (why) => this.#onLost(why),
    });
    for (const name of PAGE_EVENTS) globalThis.addEventListener?.(name, this.#onPageEvent);
  }

  get latency() {
    return this.#requests.latency;
  }

  /** @param {string} feature @returns {boolean} */
  offers(feature) {
    return this.daemon.features?.includes(feature) ?? false;
  }

  /** @param {Status} status @param {string} [reason] */
  setStatus(status, reason) {
    if (status === this.status || this.status === "closed") return;
    this.status = status;
    this.listeners.emit("status", status, reason);
  }

  async greet() {
    const reply = await this.ask("hello");
    if (reply.protocol !== PROTOCOL)
      throw new JostleError("protocol", `the daemon speaks protocol ${reply.protocol}`);
    this.daemon = reply;
    this.#probeAt = 0;
  }

  /** Adds to each round trip. @param {number} lag @param {number} jitter */
  delay(lag, jitter) {
    const change = lag + jitter / 2 - this.connection.addedDelay;
    this.#requests.roundTrips = this.#requests.roundTrips.map((old) => Math.max(old + change, 0));
    this.connection.delay(lag, jitter);
  }

  close() {
    if (this.status === "closed") return;
    this.connection.close(this.seat && '{"op":"leave"}');
    clearInterval(this.#upkeepTimer);
    for (const name of PAGE_EVENTS) globalThis.removeEventListener?.(name, this.#onPageEvent);
    this.unseat("closed", new JostleError("closed", "the client is closed"), "closed");
    this.#requests.reject(() => true, "closed", "the client is closed");
  }

  // -- Commands

  /** @param {string} op @param {Fields} [fields] @returns {Promise<Fields>} */
  ask(op, fields) {
    return new Promise((resolve, reject) => {
      this.#checkOpen();
      this.queue(op, fields, resolve, reject);
      if (this.connection.isOpen) this.#sendRequests();
      else this.connection.upkeep();
    });
  }

  /**
   * Gathers a paged reply, unless `after` is given.
   * @param {string} op @param {Fields} [fields] @returns {Promise<Fields>}
   */
  async askWhole(op, fields = {}) {
    const whole = await this.ask(op, fields);
    for (let pages = 1; whole.next !== undefined && fields.after === undefined; pages++) {
      if (pages === MAX_PAGES) throw new JostleError("too_large", "the reply has too many pages");
      const page = await this.ask(op, { ...fields, after: whole.next });
      for (const list of PAGED_LISTS)
        if (Array.isArray(page[list])) whole[list] = (whole[list] ?? []).concat(page[list]);
      whole.next = page.next;
    }
    if (whole.next === undefined) delete whole.next;
    return whole;
  }

  /**
   * For a command that can wait for the next upkeep, and whose reply cannot wait for a promise.
   * @param {string} op @param {Fields | undefined} fields
   * @param {Request["resolve"]} resolve @param {Request["reject"]} reject
   */
  queue(op, fields, resolve, reject) {
    this.#requests.add({ op, ...this.#credentials, ...fields }, resolve, reject);
  }

  /** For when the daemon no longer knows their refs, so that a retry might run twice. */
  giveUpOnSent() {
    this.#requests.reject(({ sendings }) => sendings > 0, "disconnected", "seat lost");
  }

  #checkOpen() {
    if (this.status === "closed") throw new JostleError("closed", "the client is closed");
  }

  #sendRequests() {
    // Other commands wait until the seat is back. It decides their room and their rights, and lets
    // the daemon recognise repeats.
    const isSeating = this.seat !== undefined && !this.seat.isStreaming;
    const patience = RETRY_TIME + this.latency;
    const maySend = (/** @type {Request} */ { op, sendings }) =>
      (!isSeating || op === "join" || op === "leave") && (!this.#boundFor || sendings > 0);
    for (const body of this.#requests.due(maySend, patience)) this.connection.send(body, true);
  }

  /** Measures the round trip. */
  async #probe() {
    this.#probeAt = Infinity;
    const hello = await this.ask("hello").catch(() => {});
    // Daemons come and go, and a client without a seat has been told of none.
    if (hello?.node && this.#probes++ % PROBES_A_SURVEY === 0)
      await this.ask("nodes").then(({ nodes }) => this.connection.noteFallbacks(nodes), () => {});
    this.#probeAt = now() + PROBE_TIME;
  }

  // -- The seat

  /** @param {Seat} seat */
  claim(seat) {
    this.#checkOpen();
    this.seat = seat;
    this.#upkeep();
  }

  /** @param {string} reason @param {JostleError} error @param {Status} [status] */
  unseat(reason, error, status = this.connection.isOpen ? "connected" : "reconnecting") {
    const { seat } = this;
    this.seat = undefined;
    this.#requests.reject(({ op }) => op === "join", error.code, error.message);
    seat?.end(error);
    this.setStatus(status, reason);
  }

  // -- The connection

  /** Runs on every message as well as on a timer, since a hidden page's timers hardly run. */
  #upkeep() {
    if (this.status === "closed") return;
    const at = now();
    this.#requests.expire();
    this.#moveOn(at);
    this.connection.upkeep();
    if (!this.connection.isOpen) return;
    this.seat?.upkeep(at);
    if (at >= this.#probeAt) this.#probe();
    this.#sendRequests();
  }

  #onPageEvent = (/** @type {Event} */ { type }) => {
    if (type === "pagehide" || type === "pageshow") this.seat?.remember(type === "pageshow");
    if (type === "pagehide") return;
    this.connection.hurry();
    this.#upkeep();
  };

  #onOpened() {
    if (!this.seat) this.setStatus("connected");
    this.#upkeep();
  }

  /** @param {string} why */
  #onLost(why) {
    const neverConnected = this.daemon.protocol === undefined;
    if (neverConnected)
      return this.#requests.reject(() => true, "disconnected", `${this.url}: ${why}`);
    // A first join that was sent on has not been run, and can be tried at another daemon.
    this.#partWithDaemon(why, ({ op, sendings }) => op === "join" && !sendings && !this.seat?.you);
    this.setStatus("reconnecting", "disconnected");
  }

  /**
   * Only a seat carries refs over to the next connection.
   * @param {string} why @param {(each: Request) => boolean} isSpared
   */
  #partWithDaemon(why, isSpared) {
    const { seat } = this;
    let isStillAsking = false;
    /** @param {Request} request */
    const isLost = (request) => {
      const { op, sendings } = request;
      isStillAsking ||= op === "join" && isSpared(request);
      if (isSpared(request)) return false;
      if (op === "join" || op === "leave") return true;
      // Sent again, a drain might be of another daemon.
      return sendings > 0 && (op === "drain" || !seat?.you);
    };
    this.#requests.reject(isLost, "disconnected", why);
    this.#requests.hurry();
    if (!isStillAsking) seat?.askAgain();
  }

  /** @param {unknown} [url] Default: any other daemon. */
  #noteMove(url) {
    this.#boundFor ??= { url: isSocketUrl(url) ? url : undefined, by: now() + PARTING_TIME };
    this.seat?.interrupt("moved");
  }

  /** It waits for the replies that it is owed. @param {number} at */
  #moveOn(at) {
    const bound = this.#boundFor;
    if (!bound || (this.#requests.areOwed && !(this.seat?.you && at >= bound.by))) return;
    this.#boundFor = undefined;
    this.#partWithDaemon("the room has moved", ({ sendings }) => !sendings);
    this.connection.moveTo(bound.url);
  }

  /** @param {Body} body */
  #receive(body) {
    if (typeof body === "string") this.#receiveJson(body);
    else this.seat?.receivePart(body);
    this.#upkeep();
  }

  /** @param {string} text */
  #receiveJson(text) {
    let message;
    try {
      message = JSON.parse(text);
    } catch {
      return;
    }
    if (!isObject(message)) return;
    if (message.type === undefined) return this.#takeReply(message);
    if (message.type !== "closed" || !this.seat?.you) return;
    if (message.reason === "moved") this.#noteMove(message.url);
    else if (message.reason === "timeout") this.seat.interrupt("timeout");
    else this.unseat(message.reason, new JostleError("closed", "the seat was taken away"));
  }

  /** A seat keeps the client where its room is. @param {Fields} reply */
  #takeReply(reply) {
    const op = this.#requests.opOf(reply.ref);
    const you = this.seat?.you;
    const mayMove = op === "join" || !you || reply.room === you.room;
    if (op && reply.error === "moved" && isSocketUrl(reply.url) && mayMove) {
      this.#requests.takeBack(reply.ref);
      return this.#noteMove(reply.url);
    }
    // The daemon limits the rate of joins, and a room may be between daemons.
    if (op === "join" && reply.error === "busy") {
      this.#requests.takeBack(reply.ref, BUSY_JOIN_GAP);
      if (++this.#busyJoins % MOST_BUSY_JOINS === 0 && this.connection.hasFallbacks)
        this.#noteMove();
      return;
    }
    if (reply.ok && op === "join") this.#busyJoins = 0;
    if (reply.ok && op !== "hello" && op !== "nodes") this.connection.hops = 0;
    this.#requests.answer(reply);
  }
}
