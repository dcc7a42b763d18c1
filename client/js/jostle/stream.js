// The binary stream, both ways: snapshots come in and become worlds, and inputs go out with their
// acks. It outlasts the seats, so that the predictor is loaded once.
import { Decoder } from "./decoder.js";
import { now } from "./helpers.js";
import { Holds } from "./holds.js";
import { intervalOf, newMover, newWorld, Playback, pose } from "./playback.js";
import { Predictor } from "./prediction.js";

/** @import {Session} from "./session.js" */
/** @import {Geometry, Point, World} from "./types.js" */

const ACK_TIME = 250;
const ACK_BYTES = 48 * 1024;
const INPUT_GAP = 8;
const IDLE_INTERVAL = 500;
const STALL_TIME = 1500;
const DRAWING_TIME = 1000;

export class Stream {
  holds = new Holds();
  playback = new Playback();
  predictor = new Predictor();
  snapshots = 0;

  #session;
  #decoder = new Decoder();
  #predicts = false;
  #heardAt = 0;
  #unackedBytes = 0;
  #inputAt = -Infinity;
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #inputTimer;
  #drawnAt = -Infinity;
  /** The tick of the last world that was drawn. */ #seen = 0;

  /** @param {Session} session */
  constructor(session) {
    this.#session = session;
  }

  get newest() {
    return this.playback.newest;
  }

  /** Whether the program draws, or else acts on the newest snapshot. */
  get isDrawn() {
    return now() - this.#drawnAt < DRAWING_TIME;
  }

  get #isRunning() {
    return this.#session.seat?.isStreaming ?? false;
  }

  /** After each join's reply. @param {boolean} predicts @param {boolean} isNewSeat */
  begin(predicts, isNewSeat) {
    if (isNewSeat) this.playback = new Playback();
    this.#predicts = predicts;
    this.#decoder = new Decoder();
    this.predictor.restart();
    this.#heardAt = now();
    this.holds.renew();
    this.sendInput(false);
  }

  /** When the seat is given up. */
  clear() {
    clearTimeout(this.#inputTimer);
    this.#inputTimer = undefined;
    this.holds.clear();
    this.playback = new Playback();
    this.#seen = 0;
  }

  // -- Snapshots

  /** @param {number} at */
  hasStalled(at) {
    const context = this.newest?.context;
    const interval = Math.max(context ? intervalOf(context) : 0, IDLE_INTERVAL);
    return at - this.#heardAt > STALL_TIME + interval + this.#session.latency;
  }

  /** Returns a snapshot, if this part completes one. @param {Uint8Array} part */
  take(part) {
    const decoder = this.#decoder;
    this.#heardAt = now();
    this.#unackedBytes += part.length;
    const hadAsked = decoder.needsKeyframe && decoder.n !== 0;
    const snapshot = decoder.take(part);
    if (decoder.needsKeyframe && !hadAsked) this.sendInput();
    if (!snapshot) return undefined;
    this.playback.add(snapshot.frame, this.#heardAt);
    if (this.#predicts) this.predictor.take(snapshot.payload, snapshot.frame, this.#heardAt);
    this.snapshots++;
    return snapshot;
  }

  /** @param {Geometry | undefined} geometry @returns {World} */
  draw(geometry) {
    const at = (this.#drawnAt = now());
    const world = this.playback.sample(at);
    this.#seen = world.tick;
    if (!this.#predicts) return world;
    if (this.predictor.status === "not begun") this.predictor.load(this.#session.url);
    this.predictor.apply(world, geometry, at);
    if (this.#isRunning && this.predictor.wantsInput(at)) this.sendInput();
    return world;
  }

  /** @returns {World} */
  latest() {
    const frame = this.newest;
    const movers = frame?.entries.map((entry, index) => pose(newMover(entry), frame, index, 0));
    return newWorld(frame, frame?.tick ?? 0, movers ?? []);
  }

  // -- Inputs

  /** @param {number} bits @param {Point | undefined} aim */
  press(bits, aim) {
    const isPress = bits !== (this.holds.buttons?.bits ?? 0);
    this.holds.setButtons(bits, aim);
    // It goes at once, or its release might take its place.
    if (isPress && this.#isRunning) this.sendInput();
    this.sendInputSoon();
  }

  /** @param {number} at */
  ackIfDue(at) {
    if (at - this.#inputAt >= ACK_TIME || this.#unackedBytes >= ACK_BYTES) this.sendInput();
  }

  /** A fast mouse must not flood the daemon: changes close together go as one. */
  sendInputSoon() {
    if (!this.holds.isUnsent || !this.#isRunning) return;
    const wait = this.#inputAt + INPUT_GAP - now();
    if (wait <= 0) return this.sendInput();
    this.#inputTimer ??= setTimeout(() => {
      this.#inputTimer = undefined;
      if (this.holds.isUnsent && this.#isRunning) this.sendInput();
    }, Math.ceil(wait));
  }

  /** @param {boolean} [mayAskForKeyframe] A join brings one anyway. */
  sendInput(mayAskForKeyframe = true) {
    const { n, parts, needsKeyframe } = this.#decoder;
    this.holds.isUnsent = false;
    this.#inputAt = now();
    this.#unackedBytes = 0;
    const ack = { n, parts, needsKeyframe: needsKeyframe && mayAskForKeyframe };
    const input = this.holds.encode(ack, this.isDrawn ? this.#seen : this.newest?.tick);
    const stamped = this.#predicts ? this.predictor.stamp(input, this.#inputAt) : input;
    this.#session.connection.send(stamped);
  }
}
