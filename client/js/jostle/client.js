// The client: one connection, and at most one seat. Its times are in milliseconds, and the room's
// are in ticks.
import { Arrivals, kindOfKey, tellOfState } from "./changes.js";
import { Connection } from "./connection.js";
import { Cues } from "./cues.js";
import { Decoder } from "./decoder.js";
import { JostleError } from "./error.js";
import { updateGeometry } from "./geometry.js";
import { isAfter, isObject, now, parseVector, warn, warnOfUnknown } from "./helpers.js";
import { FORCE, Holds } from "./holds.js";
import { Identity } from "./identity.js";
import { callGuarded, Listeners } from "./listeners.js";
import { intervalOf, newMover, newWorld, Playback, pose } from "./playback.js";
import { Predictor } from "./prediction.js";
import { Requests, RETRY_TIME } from "./requests.js";
import { Roster, ROSTER_EVENTS } from "./roster.js";
import { SeatMemory } from "./seat-memory.js";
import { isSocketUrl } from "./socket.js";

/** @import {Membership} from "./membership.js" */
/** @import {Request} from "./requests.js" */
/** @import {Body} from "./socket.js" */
/** @import {Frame} from "./tiles.js" */
/** @import {Board, ConnectOptions, Fields, Geometry, JoinOptions, Player} from "./types.js" */
/** @import {RoomEvent, Stats, Status, Vector, View, World, You} from "./types.js" */

const PROTOCOL = 1;
const UPKEEP_TIME = 50;
const ACK_TIME = 250;
const ACK_BYTES = 48 * 1024;
const INPUT_GAP = 8;
const IDLE_INTERVAL = 500;
const STALL_TIME = 1500;
const PROBE_TIME = 2000;
const PROBES_A_SURVEY = 15;
const DRAWING_TIME = 1000;
const REFETCH_GAP = 100;
// For the replies that a daemon still owes, once it has sent a player on.
const PARTING_TIME = 1000;
// The daemon may be cut off from its cluster, and another may do better.
const MOST_BUSY_JOINS = 8;
const BUSY_JOIN_GAP = 250;
const MAX_LAG = 2000;
const MAX_PAGES = 10_000;
const PAGE_EVENTS = ["visibilitychange", "online", "pagehide", "pageshow"];
const NOTICES = ["event", "snapshot", "state", "geometry", "status", "add", "remove", "players"];
// These are many, so they are asked for only while something listens.
const COSTLY_EVENTS = ["contact", "separate"];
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
  #url;
  #credentials;
  #identity;
  /** @type {Status} */ #status = "connected";
  /** @type {Fields} */ #daemon = {};
  #listeners = new Listeners();
  #arrivals = new Arrivals(this.#listeners);
  /** @type {Membership | undefined} */ #member;
  #requests = new Requests();
  #holds = new Holds();
  #predictor = new Predictor();
  #snapshots = 0;

  #connection;
  #upkeepTimer = setInterval(() => this.#upkeep(), UPKEEP_TIME);
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #inputTimer;

  /** @type {{url: string | undefined, by: number} | undefined} */ #boundFor;
  #busyJoins = 0;
  #probes = 0;

  #streamedAt = 0;
  #inputAt = -Infinity;
  #drawnAt = -Infinity;
  #probeAt = Infinity;
  #geometryAt = 0;
  #unackedBytes = 0;

  /** @param {ConnectOptions} options @param {string} url @param {(error?: Error) => void} done */
  constructor({ token, password, identity }, url, done) {
    this.#url = url;
    this.#identity = new Identity(url, identity);
    this.#connection = new Connection(url, {
      opened: () => this.#onOpened(),
      received: (body) => this.#receive(body),
      closed: (why) => this.#onLost(why),
    });
    this.#credentials = { token: token || undefined, password: password || undefined };
    for (const name of PAGE_EVENTS) globalThis.addEventListener?.(name, this.#onPageEvent);
    this.#ask("hello")
      .then((reply) => {
        if (reply.protocol !== PROTOCOL)
          throw new JostleError("protocol", `the daemon speaks protocol ${reply.protocol}`);
        this.#daemon = reply;
        this.#probeAt = 0;
      })
      .then(() => done(), (error) => (this.close(), done(error)));
  }

  get status() {
    return this.#status;
  }

  /** The daemon's reply to `hello`: `release`, `ops`, `limits`, and `admin`. */
  get daemon() {
    return this.#daemon;
  }

  /** @returns {You | undefined} */
  get you() {
    return this.#member?.you;
  }

  /** The token that it joins with. Give a guest's to `connect`, to be the same user elsewhere. */
  get identity() {
    return this.#identity.token;
  }

  /** @returns {Geometry | undefined} */
  get geometry() {
    return this.#member?.geometry;
  }

  /** The room's shared state. @returns {Partial<State>} */
  get state() {
    return /** @type {Partial<State>} */ (this.#member?.state ?? {});
  }

  /** The players and spectators, by id. @returns {ReadonlyMap<number, Player>} */
  get players() {
    if (this.#member && !this.#member.roster)
      warn('players is kept only after join({roster: true}), or while "players" has a listener');
    return this.#member?.roster?.players ?? new Map();
  }

  /** @returns {Stats} */
  get stats() {
    const { jitter = 0, delay = 0 } = this.#member?.playback ?? {};
    const { bytesReceived, bytesSent } = this.#connection;
    const { latency } = this.#requests;
    const snapshots = this.#snapshots;
    const prediction = this.#whyNotPredict ?? this.#predictor.status;
    return { latency, jitter, delay, prediction, snapshots, bytesReceived, bytesSent };
  }

  /**
   * Listens for one kind of the room's events, for all ("event"), or for "snapshot", "state",
   * "geometry", "status", "players", "add" or "remove". Returns a function that stops it.
   * @param {string} kind @param {(...details: any[]) => void} listener
   */
  on(kind, listener) {
    if (kind === "add") for (const mover of this.#arrivals.known) callGuarded(listener, mover);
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
    const whole = await this.#ask(op, fields);
    for (let pages = 1; whole.next !== undefined && fields.after === undefined; pages++) {
      if (pages === MAX_PAGES) throw new JostleError("too_large", "the reply has too many pages");
      const page = await this.#ask(op, { ...fields, after: whole.next });
      for (const list of ["movers", "players", "walls", "zones", "links"])
        if (Array.isArray(page[list])) whole[list] = (whole[list] ?? []).concat(page[list]);
      whole.next = page.next;
    }
    if (whole.next === undefined) delete whole.next;
    // A seat that has to be taken afresh is taken under the new name.
    if (op === "rename" && this.#member) this.#member.options.name = whole.name;
    return whole;
  }

  /**
   * Takes a seat, in place of any that it has. Resolves once there is a world and its geometry.
   * @param {JoinOptions} [options] @returns {Promise<You>}
   */
  async join(options = {}) {
    if (!isObject(options))
      throw new JostleError("bad_request", 'join takes options, such as {name: "Ann"}');
    warnOfUnknown("join", options, JOIN_OPTIONS);
    for (const kind of this.#listeners.kinds) this.#warnIfUnheard(options, kind);
    while (this.#member) await this.leave();
    const memory = options.remember === false ? undefined : new SeatMemory(this.#url, options);
    return new Promise((resolve, reject) => {
      if (this.#status === "closed") throw new JostleError("closed", "the client is closed");
      this.#holds.clear();
      this.#member = {
        options: { ...options },
        memory,
        secret: options.resume ?? memory?.recall(),
        stage: "needed",
        caller: { resolve, reject },
        you: undefined,
        decoder: new Decoder(),
        playback: new Playback(),
        cues: new Cues(),
        seen: 0,
        geometry: undefined,
        geometryVersion: "",
        state: {},
        lastEvent: 0,
        roster: undefined,
        heard: undefined,
        hasNewSeat: false,
      };
      this.#upkeep();
    });
  }

  /** Gives up the seat, and stays connected. */
  async leave() {
    if (!this.#member) return;
    // `leave` is refused if the seat had already gone. The result is the same, so that is ignored.
    const left = this.#connection.isOpen && this.#ask("leave").catch(() => {});
    this.#unseat("left", new JostleError("closed", "the client left the room"));
    await left;
  }

  /** Gives up the seat, and disconnects for good. */
  close() {
    if (this.#status === "closed") return;
    this.#connection.close(this.#member && '{"op":"leave"}');
    this.#predictor.close();
    clearInterval(this.#upkeepTimer);
    clearTimeout(this.#inputTimer);
    for (const name of PAGE_EVENTS) globalThis.removeEventListener?.(name, this.#onPageEvent);
    this.#unseat("closed", new JostleError("closed", "the client is closed"), "closed");
    this.#requests.reject(() => true, "closed", "the client is closed");
  }

  /** Sends a message to the rules or, in a room without rules, to everyone. @param {any} data */
  async say(data) {
    await this.#ask("say", { data });
  }

  /** Talks to the whole room. @param {string} text */
  async chat(text) {
    await this.#ask("chat", { text });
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
    const ask = () => this.#ask("board", { board, limit, identity: this.#identity.token });
    const { rows, you } = await ask().catch((error) =>
      this.#identity.dropIfStale(error) ? ask() : Promise.reject(error));
    return { rows, you };
  }

  /** Limits snapshots to an area, or with no argument lifts the limit. @param {View} [area] */
  async view(area) {
    const member = this.#member;
    await this.#ask("view", area);
    if (member) member.options.view = area;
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
    const member = this.#member;
    const aim = input.aim ? parseVector(input.aim) : undefined;
    const actions = member?.geometry?.actions ?? [];
    if (!member?.geometry) return;
    let bits = 0;
    for (const name of input.buttons ?? []) {
      if (!actions.includes(name))
        throw new JostleError("bad_request", `"${name}" is not one of the scene's actions`);
      bits |= 1 << actions.indexOf(name);
    }
    const isPress = bits !== (this.#holds.buttons?.bits ?? 0);
    this.#holds.setButtons(bits, aim);
    // It goes at once, or its release might take its place.
    if (isPress && member.stage === "streaming") this.#sendInput(member);
    this.#sendInputSoon(member);
  }

  /**
   * The world to draw now. What is near you is predicted, and the rest is interpolated. The next
   * call reuses its movers.
   * @returns {World}
   */
  world() {
    const member = this.#member;
    const frame = member?.playback.newest;
    if (!member || !frame) return newWorld(undefined, 0, []);
    const at = (this.#drawnAt = now());
    const world = member.playback.sample(at);
    member.seen = world.tick;
    if (!this.#whyNotPredict) {
      if (this.#predictor.status === "not begun") this.#predictor.load(this.#url);
      this.#predictor.apply(world, member.geometry, at);
      if (member.stage === "streaming" && this.#predictor.wantsInput(at)) this.#sendInput(member);
    }
    world.events = member.cues.take(world, frame.tick);
    this.#arrivals.update(world);
    return world;
  }

  /** The newest snapshot, exactly as it came. It is yours to keep. @returns {World} */
  latest() {
    const frame = this.#member?.playback.newest;
    const movers = frame?.entries.map((entry, index) => pose(newMover(entry), frame, index, 0));
    return newWorld(frame, frame?.tick ?? 0, movers ?? []);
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
    const change = lag + jitter / 2 - this.#connection.addedDelay;
    this.#requests.roundTrips = this.#requests.roundTrips.map((old) => Math.max(old + change, 0));
    this.#connection.delay(lag, jitter);
    this.#member?.playback.forgetArrivals();
  }

  // -- Telling the program

  /** @param {string} kind @param {(...details: any[]) => void} listener @param {boolean} isOnce */
  #listen(kind, listener, isOnce) {
    const kinds = [...(this.#daemon.events ?? []), "gap", ...NOTICES];
    if (this.#daemon.events && !kinds.includes(kind))
      warn(`nothing is ever heard as "${kind}"; the kinds are ${kinds.join(", ")}`);
    if (this.#member) this.#warnIfUnheard(this.#member.options, kind);
    return this.#listeners.add(kind, listener, isOnce);
  }

  /** @param {JoinOptions} options @param {string} kind */
  #warnIfUnheard({ events }, kind) {
    if (Array.isArray(events) && !events.includes(kind) && this.#daemon.events?.includes(kind))
      warn(`"${kind}" has a listener, but is not among the events that join asked for`);
  }

  /**
   * The kinds of event to ask for, or undefined for the daemon's own choice.
   * @param {Membership} member @returns {string[] | undefined}
   */
  #eventsFor(member) {
    const { events, roster = this.#listeners.has("players") } = member.options;
    if (roster) member.roster ??= new Roster();
    /** @type {string[]} */ const offered = this.#daemon.events ?? [];
    const needed = member.roster ? ROSTER_EVENTS.filter((kind) => offered.includes(kind)) : [];
    if (events) return Array.isArray(events) ? [...new Set([...events, ...needed])] : events;
    const isCostly = (/** @type {string} */ kind) => COSTLY_EVENTS.includes(kind);
    const kinds = offered.filter((kind) => !isCostly(kind) || this.#listeners.has(kind));
    return kinds.some(isCostly) ? kinds : undefined;
  }

  /** @param {Status} status @param {string} [reason] */
  #setStatus(status, reason) {
    if (status === this.#status || this.#status === "closed") return;
    this.#status = status;
    this.#listeners.emit("status", status, reason);
  }

  // -- The connection

  /** Runs on every message as well as on a timer, since a hidden page's timers hardly run. */
  #upkeep() {
    if (this.#status === "closed") return;
    const at = now();
    this.#requests.expire();
    this.#moveOn(at);
    this.#connection.upkeep();
    if (!this.#connection.isOpen) return;
    const member = this.#member;
    if (member?.stage === "streaming") this.#tendStream(member, at);
    if (member?.stage === "needed") this.#askForSeat(member);
    if (at >= this.#probeAt) this.#probe();
    this.#sendRequests();
  }

  #onPageEvent = (/** @type {Event} */ { type }) => {
    const member = this.#member;
    const isPageChange = type === "pagehide" || type === "pageshow";
    if (isPageChange && member?.secret) member.memory?.keep(member.secret, type === "pageshow");
    if (type === "pagehide") return;
    this.#connection.hurry();
    this.#upkeep();
  };

  #onOpened() {
    if (!this.#member) this.#setStatus("connected");
    this.#upkeep();
  }

  /** @param {string} why */
  #onLost(why) {
    const neverConnected = this.#daemon.protocol === undefined;
    if (neverConnected)
      return this.#requests.reject(() => true, "disconnected", `${this.#url}: ${why}`);
    // A first join that was sent on has not been run, and can be tried at another daemon.
    this.#partWithDaemon(why, ({ op, sendings }) => op === "join" && !sendings && !this.you);
    this.#setStatus("reconnecting", "disconnected");
  }

  /**
   * Only a seat carries refs over to the next connection.
   * @param {string} why @param {(each: Request) => boolean} isSpared
   */
  #partWithDaemon(why, isSpared) {
    const member = this.#member;
    let isStillAsking = false;
    /** @param {Request} request */
    const isLost = (request) => {
      const { op, sendings } = request;
      isStillAsking ||= op === "join" && isSpared(request);
      if (isSpared(request)) return false;
      if (op === "join" || op === "leave") return true;
      // Sent again, a drain might be of another daemon.
      return sendings > 0 && (op === "drain" || !member?.you);
    };
    this.#requests.reject(isLost, "disconnected", why);
    this.#requests.hurry();
    if (member && !isStillAsking) member.stage = "needed";
  }

  /** @param {unknown} [url] Default: any other daemon. */
  #noteMove(url) {
    const member = this.#member;
    this.#boundFor ??= { url: isSocketUrl(url) ? url : undefined, by: now() + PARTING_TIME };
    if (member?.stage === "streaming") member.stage = "needed";
    if (member?.you) this.#setStatus("reconnecting", "moved");
  }

  /** It waits for the replies that it is owed. @param {number} at */
  #moveOn(at) {
    const bound = this.#boundFor;
    if (!bound || (this.#requests.areOwed && !(this.you && at >= bound.by))) return;
    this.#boundFor = undefined;
    this.#partWithDaemon("the room has moved", ({ sendings }) => !sendings);
    this.#connection.moveTo(bound.url);
  }

  /** A seat keeps the client where its room is. @param {Fields} reply */
  #takeReply(reply) {
    const op = this.#requests.opOf(reply.ref);
    const mayMove = op === "join" || !this.you || reply.room === this.you.room;
    if (op && reply.error === "moved" && isSocketUrl(reply.url) && mayMove) {
      this.#requests.takeBack(reply.ref);
      return this.#noteMove(reply.url);
    }
    // The daemon limits the rate of joins, and a room may be between daemons.
    if (op === "join" && reply.error === "busy") {
      this.#requests.takeBack(reply.ref, BUSY_JOIN_GAP);
      if (++this.#busyJoins % MOST_BUSY_JOINS === 0 && this.#connection.hasFallbacks)
        this.#noteMove();
      return;
    }
    if (reply.ok && op !== "hello" && op !== "nodes") this.#connection.hops = 0;
    this.#requests.answer(reply);
  }

  /** @param {Body} body */
  #receive(body) {
    if (typeof body === "string") this.#receiveJson(body);
    else if (this.#member?.stage === "streaming") this.#receivePart(this.#member, body);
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
    const member = this.#member;
    if (message.type === undefined) return this.#takeReply(message);
    if (message.type !== "closed" || !member?.you) return;
    if (message.reason === "moved") return this.#noteMove(message.url);
    if (message.reason !== "timeout")
      return this.#unseat(message.reason, new JostleError("closed", "the seat was taken away"));
    if (member.stage === "streaming") member.stage = "needed";
    this.#setStatus("reconnecting", "timeout");
  }

  // -- Commands

  /** @param {string} op @param {Fields} [fields] @returns {Promise<Fields>} */
  #ask(op, fields) {
    return new Promise((resolve, reject) => {
      if (this.#status === "closed") throw new JostleError("closed", "the client is closed");
      this.#requests.add({ op, ...this.#credentials, ...fields }, resolve, reject);
      if (this.#connection.isOpen) this.#sendRequests();
      else this.#connection.upkeep();
    });
  }

  #sendRequests() {
    // Other commands wait until the seat is back. It decides their room and their rights, and lets
    // the daemon recognise repeats.
    const isSeating = this.#member !== undefined && this.#member.stage !== "streaming";
    const patience = RETRY_TIME + this.#requests.latency;
    const maySend = (/** @type {Request} */ { op, sendings }) =>
      (!isSeating || op === "join" || op === "leave") && (!this.#boundFor || sendings > 0);
    for (const body of this.#requests.due(maySend, patience)) this.#connection.send(body, true);
  }

  /** @param {string} feature @returns {boolean} */
  #offers(feature) {
    return this.#daemon.features?.includes(feature) ?? false;
  }

  get #whyNotPredict() {
    const member = this.#member;
    if (!this.#offers("prediction")) return "the daemon's release is too old";
    if (member?.options.predict === false) return "join was given predict: false";
    if (member?.options.shapes === false) return "join was given shapes: false";
    return member?.you?.seat === undefined ? "you have no seat" : undefined;
  }

  /** Measures the round trip. */
  async #probe() {
    this.#probeAt = Infinity;
    const hello = await this.#ask("hello").catch(() => {});
    // Daemons come and go, and a client without a seat has been told of none.
    if (hello?.node && this.#probes++ % PROBES_A_SURVEY === 0)
      await this.#ask("nodes").then(({ nodes }) => this.#connection.noteFallbacks(nodes), () => {});
    this.#probeAt = now() + PROBE_TIME;
  }

  // -- The seat

  /** @param {Membership} member */
  #askForSeat(member) {
    const { room, scene, private: isPrivate, code, params } = member.options;
    const { name, role, data, rate, view, forecast = true } = member.options;
    const identity = this.#offers("identity") ? this.#identity.token : undefined;
    const events = (member.heard = this.#eventsFor(member));
    const fields = {
      room, scene, private: isPrivate, code, params, resume: member.secret,
      name, role, identity, data, rate, view, events, forecast,
    };
    const shapes = this.#offers("shapes") ? (member.options.shapes ?? true) : undefined;
    const command = { op: "join", format: "binary", ...this.#credentials, ...fields, shapes };
    member.stage = "asked";
    // These are callbacks, and not a promise. The stream's first part may arrive before a promise
    // could settle.
    this.#requests.add(
      command,
      (reply) => member === this.#member && this.#takeSeat(member, reply),
      (error) => member === this.#member && this.#missSeat(member, error),
    );
  }

  /** @param {Membership} member @param {Fields} reply */
  #takeSeat(member, reply) {
    const { room, player, seat, mover, resume, user, scene, team, code, params } = reply;
    this.#identity.keep(reply.identity);
    this.#busyJoins = 0;
    if (Array.isArray(reply.nodes)) this.#connection.noteFallbacks(reply.nodes);
    const isNewSeat = resume !== member.secret;
    if (isNewSeat) {
      member.lastEvent = 0;
      member.playback = new Playback();
      member.hasNewSeat = Boolean(member.you);
      if (member.you) this.#requests.reject((r) => r.sendings > 0, "disconnected", "seat lost");
    }
    // A seat that has to be taken afresh is in the same room, or in any public match.
    if (code) member.options.code = code;
    else if (!member.options.scene) member.options.room = room;
    member.you = { room, player, seat, mover, resume, user, scene, team, code, params };
    member.secret = resume;
    member.memory?.keep(resume, true);
    member.stage = "streaming";
    member.decoder = new Decoder();
    this.#predictor.restart();
    member.geometryVersion = "";
    if (member.roster) member.roster.isStale = true;
    if (isNewSeat) this.#arrivals.clear();
    this.#streamedAt = now();
    this.#holds.renew();
    this.#sendInput(member, false);
  }

  /** @param {Membership} member @param {JostleError} error */
  #missSeat(member, error) {
    const { view } = member.options;
    member.stage = "needed";
    if (this.#identity.dropIfStale(error)) return;
    if (error.code === "not_found" && member.you && view?.follow && view.follow !== "me")
      member.options.view = undefined; // The mover that it followed may be what is gone.
    else if (error.code === "not_found" && member.secret) member.secret = undefined;
    else if (!member.you || !["disconnected", "timeout"].includes(error.code))
      this.#unseat(error.code, error);
  }

  /** @param {string} reason @param {JostleError} error @param {Status} [status] */
  #unseat(reason, error, status = this.#connection.isOpen ? "connected" : "reconnecting") {
    const member = this.#member;
    this.#member = undefined;
    if (member?.you) member.memory?.forget();
    this.#arrivals.clear();
    this.#requests.reject(({ op }) => op === "join", error.code, error.message);
    member?.caller?.reject(error);
    this.#setStatus(status, reason);
  }

  // -- The stream

  /** @param {Membership} member @param {number} at */
  #tendStream(member, at) {
    const context = member.playback.newest?.context;
    const interval = Math.max(context ? intervalOf(context) : 0, IDLE_INTERVAL);
    if (at - this.#streamedAt > STALL_TIME + interval + this.#requests.latency) {
      member.stage = "needed";
      return this.#setStatus("reconnecting", "stalled");
    }
    // A stream's kinds of event are fixed by its join, so the seat is resumed to change them.
    if (this.#eventsFor(member)?.some((kind) => !member.heard?.includes(kind)))
      member.stage = "needed";
    if (member.roster?.needsFetch) this.#fetchRoster(member, member.roster);
    if (at - this.#inputAt >= ACK_TIME || this.#unackedBytes >= ACK_BYTES) this.#sendInput(member);
    const version = context && `${context.epoch}:${context.geometry}`;
    if (version && version !== member.geometryVersion && at >= this.#geometryAt)
      this.#fetchGeometry(member, version);
  }

  /** @param {Membership} member @param {string} version */
  async #fetchGeometry(member, version) {
    this.#geometryAt = Infinity;
    const isSameEpoch = member.geometryVersion.split(":")[0] === version.split(":")[0];
    const old = isSameEpoch && this.#offers("geometry_changes") ? member.geometry : undefined;
    const reply = await this.command("geometry", { since: old?.geometry }).catch(() => {});
    this.#geometryAt = now() + REFETCH_GAP;
    if (!reply || member !== this.#member) return;
    member.geometry = updateGeometry(old, reply);
    member.geometryVersion = version;
    this.#announceSeat(member);
    this.#listeners.emit("geometry", member.geometry);
  }

  /** @param {Membership} member @param {Roster} roster */
  async #fetchRoster(member, roster) {
    if (!(await roster.fetch(() => this.command("players"))) || member !== this.#member) return;
    this.#announceSeat(member);
    this.#listeners.emit("players", roster.players);
  }

  /** @param {Membership} member */
  #announceSeat(member) {
    const lacksRoster = member.caller && member.roster && !member.roster.isFetched;
    if (member.stage !== "streaming" || !member.you || !member.geometry || lacksRoster) return;
    member.caller?.resolve(member.you);
    member.caller = undefined;
    this.#setStatus("joined", member.hasNewSeat ? "new_seat" : undefined);
    member.hasNewSeat = false;
  }

  /** @param {Membership} member @param {Uint8Array} part */
  #receivePart(member, part) {
    const { decoder, playback } = member;
    this.#streamedAt = now();
    this.#unackedBytes += part.length;
    const hadAsked = decoder.needsKeyframe && decoder.n !== 0;
    const snapshot = decoder.take(part);
    if (decoder.needsKeyframe && !hadAsked) this.#sendInput(member);
    if (!snapshot) return;

    const { frame, state, events, payload } = snapshot;
    const previous = playback.newest;
    if (previous && previous.context.epoch !== frame.context.epoch) member.lastEvent = 0;
    playback.add(frame, this.#streamedAt);
    if (!this.#whyNotPredict) this.#predictor.take(payload, frame, this.#streamedAt);
    this.#snapshots++;
    this.#followOwnMover(member, frame);
    this.#announceSeat(member);
    // A program that draws hears of movers as `world` shows them.
    const isDrawing = this.#streamedAt - this.#drawnAt < DRAWING_TIME;
    if (!isDrawing && this.#arrivals.areWanted) this.#arrivals.update(this.latest());
    if (state && JSON.stringify(state) !== JSON.stringify(member.state)) {
      const old = member.state;
      this.#listeners.emit("state", (member.state = state));
      tellOfState(this.#listeners, old, state);
    }
    for (const event of events)
      if (event.seq > member.lastEvent && member === this.#member)
        this.#receiveEvent(member, event, isDrawing);
    if (member === this.#member) this.#listeners.emit("snapshot");
  }

  /** @param {Membership} member @param {RoomEvent} event @param {boolean} isDrawing */
  #receiveEvent(member, event, isDrawing) {
    member.lastEvent = event.seq;
    if (event.event === "team" && member.you && event.player === member.you.player)
      member.you = { ...member.you, team: event.team };
    if (isDrawing) member.cues.add(event);
    if (member.roster?.take(event)) this.#listeners.emit("players", member.roster.players);
    if (!NOTICES.includes(event.event)) this.#listeners.emit(event.event, event);
    this.#listeners.emit("event", event);
  }

  /** @param {Membership} member @param {Frame} frame */
  #followOwnMover(member, { context, serial }) {
    const mover = context.mover || undefined;
    // A seat taken over from another page may have seen later serials than this one has made.
    const isBehind = isAfter(serial, this.#holds.serial);
    if (isBehind) this.#holds.serial = (serial + 1) >>> 0;
    if (member.you && (isBehind || mover !== member.you.mover)) {
      member.you = { ...member.you, mover };
      this.#holds.renew();
      this.#sendInput(member);
    }
  }

  /**
   * @param {number} kind @param {Vector | null} vector @param {number | string} [mover]
   * @param {Vector} [point]
   */
  #hold(kind, vector, mover, point = [0, 0], torque = 0) {
    const [x, y] = parseVector(point);
    let value = vector === null ? undefined : parseVector(vector);
    if (kind !== FORCE.pull && value?.[0] === 0 && value[1] === 0 && !torque) value = undefined;
    const member = this.#member;
    if (!member) return;
    const entries = member.playback.newest?.entries;
    const id = typeof mover === "string" ? entries?.find((e) => e.look.name === mover)?.id : mover;
    const name = typeof mover === "string" ? mover : undefined;
    if (mover === undefined || (Number(id) > 0 && id === Number(id) >>> 0))
      this.#holds.set(kind, { id, name }, value, member.you?.mover, [x, y, torque]);
    else if (value)
      throw new JostleError("not_found", `there is no mover ${JSON.stringify(mover)} in view`);
    else if (name) this.#holds.releaseNamed(kind, name);
    this.#sendInputSoon(member);
  }

  /**
   * A fast mouse must not flood the daemon: changes close together go as one.
   * @param {Membership} member
   */
  #sendInputSoon(member) {
    if (!this.#holds.isUnsent || member.stage !== "streaming") return;
    const wait = this.#inputAt + INPUT_GAP - now();
    if (wait <= 0) return this.#sendInput(member);
    this.#inputTimer ??= setTimeout(() => {
      this.#inputTimer = undefined;
      if (this.#holds.isUnsent && this.#member?.stage === "streaming")
        this.#sendInput(this.#member);
    }, Math.ceil(wait));
  }

  /** @param {Membership} member @param {boolean} [mayAskForKeyframe] A join brings one anyway. */
  #sendInput({ decoder, seen, playback }, mayAskForKeyframe = true) {
    const { n, parts, needsKeyframe } = decoder;
    this.#holds.isUnsent = false;
    this.#inputAt = now();
    this.#unackedBytes = 0;
    const ack = { n, parts, needsKeyframe: needsKeyframe && mayAskForKeyframe };
    const isDrawing = this.#inputAt - this.#drawnAt < DRAWING_TIME;
    const input = this.#holds.encode(ack, isDrawing ? seen : playback.newest?.tick);
    const stamped = this.#whyNotPredict ? input : this.#predictor.stamp(input, this.#inputAt);
    this.#connection.send(stamped);
  }
}
