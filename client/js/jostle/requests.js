// The commands that await their replies: retries, time limits and the round trip.
import { JostleError } from "./error.js";
import { now, quantile, randomName, toUtf8 } from "./helpers.js";
import { encodeCommand } from "./json.js";

/** @import {Fields} from "./types.js" */

/**
 * @typedef {{number: number, op: string, body: string, madeAt: number, sentAt: number,
 *   notBefore: number, sendings: number, resolve(reply: Fields): void,
 *   reject(error: JostleError): void}} Request
 */

export const RETRY_TIME = 1000;
const COMMAND_TIMEOUT = 15_000;
const REMEMBERED_REFS = 64;
const MAX_PENDING = 4096;
const MAX_COMMAND_BYTES = 64 * 1024;
const LATENCY_SAMPLES = 7;

export class Requests {
  /** @type {number[]} */ roundTrips = [];
  /** @type {Map<string, Request>} */ #pending = new Map();
  #prefix = randomName();
  #count = 0;

  get latency() {
    return quantile(this.roundTrips, 0.5);
  }

  /**
   * @param {Fields} command @param {Request["resolve"]} resolve @param {Request["reject"]} reject
   */
  add(command, resolve, reject) {
    const number = this.#count++;
    const ref = `${this.#prefix}.${number}`;
    let body;
    try {
      body = encodeCommand({ ...command, ref });
    } catch (error) {
      return reject(/** @type {JostleError} */ (error));
    }
    if (this.#pending.size >= MAX_PENDING)
      return reject(new JostleError("busy", `${MAX_PENDING} commands await a reply already`));
    // The daemon would refuse a command this large without reading its ref, so the reply could not
    // be matched.
    if (toUtf8.encode(body).length > MAX_COMMAND_BYTES)
      return reject(new JostleError("too_large", "a command is at most 64 KiB"));
    const timing = { madeAt: now(), sentAt: -Infinity, notBefore: 0, sendings: 0 };
    this.#pending.set(ref, { number, op: command.op, body, ...timing, resolve, reject });
  }

  /** @param {Fields} reply */
  answer(reply) {
    const request = this.#pending.get(reply.ref);
    if (!request) return;
    this.#pending.delete(reply.ref);
    if (request.sendings === 1 && request.op !== "step")
      this.roundTrips = [now() - request.sentAt, ...this.roundTrips].slice(0, LATENCY_SAMPLES);
    delete reply.ref;
    if (reply.ok) request.resolve(reply);
    else request.reject(new JostleError(reply.error, reply.message));
  }

  /** Whether the daemon owes a reply. */
  get areOwed() {
    return [...this.#pending.values()].some(({ sendings }) => sendings > 0);
  }

  /** @param {string} ref @returns {string | undefined} */
  opOf(ref) {
    return this.#pending.get(ref)?.op;
  }

  /** Makes a command that was not run as good as unsent. @param {string} ref */
  takeBack(ref, pause = 0) {
    const timing = { sentAt: -Infinity, sendings: 0, notBefore: now() + pause };
    Object.assign(this.#pending.get(ref) ?? {}, timing);
  }

  /** Has all go at once on the next connection. */
  hurry() {
    for (const request of this.#pending.values()) request.sentAt = -Infinity;
  }

  /**
   * Returns the bodies to send now, for the first time or again.
   * @param {(each: Request) => boolean} maySend @param {number} patience
   */
  due(maySend, patience) {
    const at = now();
    const bodies = [];
    let oldest = Infinity;
    for (const request of this.#pending.values()) {
      if (!maySend(request)) continue;
      if (request.op !== "step") oldest = Math.min(oldest, request.number);
      // Any further ahead, and the daemon could forget the oldest ref and run its retry twice.
      if (request.number - oldest >= REMEMBERED_REFS) break;
      if (at - request.sentAt < patience || at < request.notBefore) continue;
      request.sentAt = at;
      request.sendings++;
      bodies.push(request.body);
    }
    return bodies;
  }

  /** Gives up on old commands. A `step` or a `drain` takes as long as it takes. */
  expire() {
    const before = now() - COMMAND_TIMEOUT;
    /** @param {Request} request */
    const isOld = ({ madeAt, op, sendings }) =>
      madeAt < before && !((op === "step" || op === "drain") && sendings);
    this.reject(isOld, "timeout", "the daemon did not answer");
  }

  /** @param {(each: Request) => boolean} isChosen @param {string} code @param {string} message */
  reject(isChosen, code, message) {
    for (const [ref, request] of [...this.#pending]) {
      if (isChosen(request) && this.#pending.delete(ref))
        request.reject(new JostleError(code, message));
    }
  }
}
