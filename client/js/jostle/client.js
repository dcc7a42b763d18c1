// The client's public methods. It has one session, and at most one seat. Its times are in
// milliseconds, and the room's are in ticks.
import { kindOfKey } from "./changes.js";
import { JostleError } from "./error.js";
import { warnIfUnheard, warnIfUnknown } from "./event-kinds.js";
import { isObject, parseVector, warn, warnOfUnknown } from "./helpers.js";
import { FORCE } from "./holds.js";
import { Identity } from "./identity.js";
import { callGuarded, Listeners } from "./listeners.js";
import { newWorld } from "./playback.js";
import { Seat, whyNotPredict } from "./seat.js";
import { Session } from "./session.js";
import { Stream } from "./stream.js";

/** @import {Board, ConnectOptions, Fields, Geometry, JoinOptions, Player} from "./types.js" */
/** @import {Stats, Status, Vector, View, World, You} from "./types.js" */

const MAX_LAG = 2000;
const JOIN_OPTIONS = [
  "room", "name", "role", "rate", "view", "events", "forecast", "shapes", "resume", "remember",
  "predict", "scene", "private", "code", "params", "data", "roster",
];
const SEAT_OPS = ["join", "leave", "view", "ack"];

/**
 * A connection to a daemon. `connect` makes one.
 * @template {Fields} [State=Fields]
 */
export class Client {
  #listeners = new Listeners();
  #identity;
  #session;
  #stream;

  /** @param {ConnectOptions} options @param {string} url @param {(error?: Error) => void} done */
  constructor({ token, password, identity }, url, done) {
    const credentials = { token: token || undefined, password: password || undefined };
    this.#identity = new Identity(url, identity);
    this.#session = new Session(url, credentials, this.#listeners);
    this.#stream = new Stream(this.#session);
    this.#session.greet().then(() => done(), (error) => (this.close(), done(error)));
  }

  get #seat() {
    return this.#session.seat;
  }

  get status() {
    return this.#session.status;
  }

  /** The daemon's reply to `hello`: `release`, `ops`, `limits`, and `admin`. */
  get daemon() {
    return this.#session.daemon;
  }

  /** @returns {You | undefined} */
  get you() {
    return this.#seat?.you;
  }

  /** The token that it joins with. Give a guest's to `connect`, to be the same user elsewhere. */
  get identity() {
    return this.#identity.token;
  }

  /** @returns {Geometry | undefined} */
  get geometry() {
    return this.#seat?.room.geometry;
  }

  /** The room's shared state. @returns {Partial<State>} */
  get state() {
    return /** @type {Partial<State>} */ (this.#seat?.room.state ?? {});
  }

  /** The players and spectators, by id. @returns {ReadonlyMap<number, Player>} */
  get players() {
    if (this.#seat && !this.#seat.room.roster)
      warn('players is kept only after join({roster: true}), or while "players" has a listener');
    return this.#seat?.room.roster?.players ?? new Map();
  }

  /** @returns {Stats} */
  get stats() {
    const { playback: { jitter, delay }, predictor, snapshots } = this.#stream;
    const { connection: { bytesReceived, bytesSent }, latency } = this.#session;
    const prediction = whyNotPredict(this.#session) ?? predictor.status;
    return { latency, jitter, delay, prediction, snapshots, bytesReceived, bytesSent };
  }

  /**
   * Listens for one kind of the room's events, for all ("event"), or for "snapshot", "state",
   * "geometry", "status", "players", "add" or "remove". Returns a function that stops it.
   * @param {string} kind @param {(...details: any[]) => void} listener
   */
  on(kind, listener) {
    if (kind === "add")
      for (const mover of this.#seat?.room.arrivals.known ?? []) callGuarded(listener, mover);
    return this.#listen(kind, listener, false);
  }

  /**
   * Listens for the next only. The promise gives what the listener would get first.
   * @param {string} kind @param {(...details: any[]) => void} [listener] @returns {Promise<any>}
   */
  once(kind, listener) {
    if (listener) this.#listen(kind, listener, true);
    return new Promise((resolve) => this.#listen(kind, resolve, true));
  }

  /** @param {string} kind @param {(...details: any[]) => void} [listener] Default: them all. */
  off(kind, listener) {
    this.#listeners.remove(kind, listener);
  }

  /**
   * Follows one key of the state, from the value that it has now. Returns a function that stops it.
   * @template {keyof State & string} Key
   * @param {Key} key
   * @param {(value: State[Key] | undefined, old: State[Key] | undefined) => void} listener
   */
  onState(key, listener) {
    if (Object.hasOwn(this.state, key)) callGuarded(listener, this.state[key], undefined);
    return this.#listeners.add(kindOfKey(key), listener);
  }

  /**
   * Runs a command. A paged reply is gathered whole, unless `after` is given.
   * @param {string} op @param {Fields} [fields] @returns {Promise<Fields>}
   */
  async command(op, fields = {}) {
    if (SEAT_OPS.includes(op))
      throw new JostleError("bad_request", `the client sends "${op}" itself: use its methods`);
    const reply = await this.#session.askWhole(op, fields);
    // A seat that has to be taken afresh is taken under the new name.
    if (op === "rename" && this.#seat) this.#seat.options.name = reply.name;
    return reply;
  }

  /**
   * Takes a seat, in place of any that it has. Resolves once there is a world and its geometry.
   * @param {JoinOptions} [options] @returns {Promise<You>}
   */
  async join(options = {}) {
    if (!isObject(options))
      throw new JostleError("bad_request", 'join takes options, such as {name: "Ann"}');
    warnOfUnknown("join", options, JOIN_OPTIONS);
    for (const kind of this.#listeners.kinds) warnIfUnheard(this.daemon, options.events, kind);
    while (this.#seat) await this.leave();
    const session = this.#session;
    return new Promise((resolve, reject) =>
      session.claim(new Seat(session, this.#stream, this.#identity, options, { resolve, reject })));
  }

  /** Gives up the seat, and stays connected. */
  async leave() {
    if (!this.#seat) return;
    // `leave` is refused if the seat had already gone. The result is the same, so that is ignored.
    const left = this.#session.connection.isOpen && this.#session.ask("leave").catch(() => {});
    this.#session.unseat("left", new JostleError("closed", "the client left the room"));
    await left;
  }

  /** Gives up the seat, and disconnects for good. */
  close() {
    this.#stream.predictor.close();
    this.#session.close();
  }

  /** Sends a message to the rules or, in a room without rules, to everyone. @param {any} data */
  async say(data) {
    await this.#session.ask("say", { data });
  }

  /** Talks to the whole room. @param {string} text */
  async chat(text) {
    await this.#session.ask("chat", { text });
  }

  /** Changes your name, and your mover's label. You keep your seat. @param {string} name */
  async rename(name) {
    await this.command("rename", { name });
  }

  /**
   * The best scores on a board, and yours. It needs no seat.
   * @param {string} board @param {number} [limit] @returns {Promise<Board>}
   */
  async board(board, limit) {
    const ask = () => this.#session.ask("board", { board, limit, identity: this.identity });
    const { rows, you } = await ask().catch((error) =>
      this.#identity.dropIfStale(error) ? ask() : Promise.reject(error));
    return { rows, you };
  }

  /** Limits snapshots to an area, or with no argument lifts the limit. @param {View} [area] */
  async view(area) {
    const seat = this.#seat;
    await this.#session.ask("view", area);
    if (seat) seat.options.view = area;
  }

  /**
   * Holds a force in newtons on a mover, by default your own. Null ends it, and so does
   * `[0, 0]` without a torque.
   * @param {Vector | null} force @param {number | string} [mover]
   * @param {{point?: Vector, torque?: number}} [how] The point is in the mover's own frame.
   */
  push(force, mover, how = {}) {
    warnOfUnknown("push", how, ["point", "torque"]);
    this.#hold(FORCE.push, force, mover, how.point, how.torque);
  }

  /**
   * Draws a mover, by default your own, to a point. null lets go.
   * @param {Vector | null} to @param {number | string} [mover]
   * @param {{point?: Vector}} [how] The point by which it is held, in its own frame.
   */
  pull(to, mover, how = {}) {
    warnOfUnknown("pull", how, ["point"]);
    this.#hold(FORCE.pull, to, mover, how.point);
  }

  /** Holds a wind on every mover. `[0, 0]` or null ends it. @param {Vector | null} force */
  blow(force) {
    this.#hold(FORCE.blow, force);
  }

  /**
   * Holds what is no force, in place of what it held.
   * @param {{buttons?: string[], aim?: Vector | null}} input The buttons are the scene's actions.
   */
  input(input = {}) {
    warnOfUnknown("input", input, ["buttons", "aim"]);
    const aim = input.aim ? parseVector(input.aim) : undefined;
    if (!this.geometry) return;
    const { actions = [] } = this.geometry;
    let bits = 0;
    for (const name of input.buttons ?? []) {
      if (!actions.includes(name))
        throw new JostleError("bad_request", `"${name}" is not one of the scene's actions`);
      bits |= 1 << actions.indexOf(name);
    }
    this.#stream.press(bits, aim);
  }

  /**
   * The world to draw now. What is near you is predicted, and the rest is interpolated. The next
   * call reuses its movers.
   * @returns {World}
   */
  world() {
    const room = this.#seat?.room;
    const frame = this.#stream.newest;
    if (!room || !frame) return newWorld(undefined, 0, []);
    const world = this.#stream.draw(room.geometry);
    world.events = room.cues.take(world, frame.tick);
    room.arrivals.update(world);
    return world;
  }

  /** The newest snapshot, exactly as it came. It is yours to keep. @returns {World} */
  latest() {
    return this.#stream.latest();
  }

  /**
   * Makes the link worse: each round trip takes `lag` ms more, and up to `jitter` ms on top.
   * @param {{lag?: number, jitter?: number}} [link]
   */
  simulate(link = {}) {
    warnOfUnknown("simulate", link, ["lag", "jitter"]);
    const { lag = 0, jitter = 0 } = link;
    if (!(lag >= 0 && jitter >= 0 && lag + jitter <= MAX_LAG))
      throw new JostleError("bad_request", `lag plus jitter is from 0 to ${MAX_LAG} ms`);
    this.#session.delay(lag, jitter);
    this.#stream.playback.forgetArrivals();
  }

  /** @param {string} kind @param {(...details: any[]) => void} listener @param {boolean} isOnce */
  #listen(kind, listener, isOnce) {
    warnIfUnknown(this.daemon, kind);
    warnIfUnheard(this.daemon, this.#seat?.options.events, kind);
    return this.#listeners.add(kind, listener, isOnce);
  }

  /**
   * @param {number} kind @param {Vector | null} vector @param {number | string} [mover]
   * @param {Vector} [point]
   */
  #hold(kind, vector, mover, point = [0, 0], torque = 0) {
    const [x, y] = parseVector(point);
    let value = vector === null ? undefined : parseVector(vector);
    if (kind !== FORCE.pull && value?.[0] === 0 && value[1] === 0 && !torque) value = undefined;
    if (!this.#seat) return;
    const { holds, newest } = this.#stream;
    const name = typeof mover === "string" ? mover : undefined;
    const id =
      typeof mover === "string" ? newest?.entries.find((e) => e.look.name === mover)?.id : mover;
    if (mover === undefined || (Number(id) > 0 && id === Number(id) >>> 0))
      holds.set(kind, { id, name }, value, this.you?.mover, [x, y, torque]);
    else if (value)
      throw new JostleError("not_found", `there is no mover ${JSON.stringify(mover)} in view`);
    else if (name) holds.releaseNamed(kind, name);
    this.#stream.sendInputSoon();
  }
}
