// Keeps a socket open: dials, notices silence, and dials again after a growing pause. In a cluster
// it goes where it is sent, and tries the other daemons when its own has gone.
import { now } from "./helpers.js";
import { DelayLine, isSocketUrl, openSocket } from "./socket.js";

/** @import {Body, Handlers, Socket} from "./socket.js" */

const SILENCE_TIME = 6000;
const CLUSTER_SILENCE_TIME = 2000;
const MAX_BACKOFF = 4000;
const CLUSTER_BACKOFF = 500;
// Two daemons may disagree for a moment about where a room is.
const QUICK_HOPS = 3;
const HOP_PAUSE = 100;

export class Connection {
  isOpen = false;
  bytesSent = 0;
  bytesReceived = 0;

  /** Since a command last succeeded. */
  hops = 0;

  #home;
  #url;
  /** @type {string[]} */ #fallbacks = [];
  #turn = 0;
  #handlers;
  /** @type {Socket | undefined} */ #socket;
  #inbound = new DelayLine((body) => this.#receive(body));
  #outbound = new DelayLine((body) => this.#socket?.send(body));
  #failures = 0;
  #dialAt = 0;
  #unansweredSince = Infinity;
  #isClosed = false;
  #hasHeard = false;

  /** @param {string} url @param {Handlers} handlers */
  constructor(url, handlers) {
    this.#home = this.#url = url;
    this.#handlers = handlers;
  }

  /** The mean that `delay` adds to a round trip. */
  get addedDelay() {
    return 2 * this.#inbound.lag + this.#inbound.jitter;
  }

  /** Adds to each round trip, in ms. @param {number} lag @param {number} jitter */
  delay(lag, jitter) {
    for (const line of [this.#inbound, this.#outbound])
      [line.lag, line.jitter] = [lag / 2, jitter / 2];
  }

  /** Hangs up on a daemon that has gone silent, and dials when the pause is over. */
  upkeep() {
    const patience = this.hasFallbacks ? CLUSTER_SILENCE_TIME + 2 * this.addedDelay : SILENCE_TIME;
    if (now() - this.#unansweredSince > patience) this.#lose("the daemon has gone silent");
    if (!this.#socket && now() >= this.#dialAt) this.#dial();
  }

  /** Hangs up, and dials another daemon. @param {string} [url] Default: the next that it knows. */
  moveTo(url = this.#nextFallback()) {
    this.#hangUp();
    this.#url = url;
    this.#dialAt = ++this.hops > QUICK_HOPS ? now() + HOP_PAUSE : 0;
    this.upkeep();
  }

  /** @param {{url?: string}[]} nodes From the reply to a join, or to `nodes`. */
  noteFallbacks(nodes) {
    this.#fallbacks = nodes.flatMap(({ url }) => (isSocketUrl(url) ? [url] : []));
    this.#turn = 0;
  }

  get hasFallbacks() {
    return this.#fallbacks.length > 0 || this.#url !== this.#home;
  }

  /** Ends the pause before the next dial. */
  hurry() {
    this.#dialAt = 0;
  }

  /** @param {Body} body @param {boolean} [expectsAnswer] */
  send(body, expectsAnswer = false) {
    if (expectsAnswer) this.#unansweredSince = Math.min(this.#unansweredSince, now());
    this.bytesSent += body.length;
    this.#outbound.put(body);
  }

  /** Hangs up for good. @param {Body} [farewell] A last message, which is not delayed. */
  close(farewell) {
    if (farewell && this.isOpen) this.#socket?.send(farewell);
    this.#isClosed = true;
    this.#hangUp();
  }

  #nextFallback() {
    return this.#fallbacks[++this.#turn % (this.#fallbacks.length + 1)] ?? this.#home;
  }

  #dial() {
    if (this.#isClosed) return;
    this.#unansweredSince = now();
    try {
      const socket = openSocket(this.#url, {
        opened: () => {
          if (socket !== this.#socket) return;
          this.isOpen = true;
          this.#handlers.opened();
        },
        received: (body) => socket === this.#socket && this.#inbound.put(body),
        closed: (why) => socket === this.#socket && this.#lose(why),
      });
      this.#socket = socket;
    } catch (error) {
      this.#lose(/** @type {Error} */ (error).message);
    }
  }

  #hangUp() {
    const socket = this.#socket;
    this.#socket = undefined;
    this.isOpen = false;
    this.#unansweredSince = Infinity;
    this.#inbound.clear();
    this.#outbound.clear();
    socket?.close();
  }

  /** @param {string} why */
  #lose(why) {
    this.#hangUp();
    // It waits long only once every daemon has had a few tries.
    const isHopeful = this.hasFallbacks && this.#failures < 4 * (this.#fallbacks.length + 1);
    const longest = isHopeful ? CLUSTER_BACKOFF : MAX_BACKOFF;
    const backoff = Math.min(125 * 2 ** this.#failures, longest) * (0.5 + Math.random() / 2);
    this.#url = this.#nextFallback();
    this.#dialAt = now() + backoff;
    this.#handlers.closed(why);
    // A connection that was working is dialled again at once.
    if (this.#failures++ === 0 && this.#hasHeard && !this.#socket) this.#dial();
  }

  /** @param {Body} body */
  #receive(body) {
    this.bytesReceived += body.length;
    this.#unansweredSince = Infinity;
    this.#failures = 0;
    this.#hasHeard = true;
    this.#handlers.received(body);
  }
}
