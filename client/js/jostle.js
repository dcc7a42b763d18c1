// The JavaScript client of Jostle, for browsers and Node. The manual is docs/javascript.md.
//
// Sections: types, helpers, sockets, decoding, forecasts, snapshots, held forces, playback,
// prediction, remembered seats, commands, the client. Times on this side are in milliseconds; the
// room's are in ticks.

// ---- Types --------------------------------------------------------------------------------------

/** @typedef {[number, number]} Point */
/** @typedef {readonly number[] | string} Vector `[x, y]`, or "400@30": a size at an angle. */
/** @typedef {Record<string, any>} Fields A JSON object, as docs/protocol.md describes it. */
/** @typedef {{seq: number, tick: number, event: string} & Fields} RoomEvent */
/** @typedef {"connected" | "joined" | "reconnecting" | "closed"} Status */
/** @typedef {{box?: number[], follow?: number | string, radius?: number}} View */

/**
 * @typedef {object} ConnectOptions
 * @property {string | URL} [url] The web port. Default: where this module was loaded from.
 * @property {string} [token]
 * @property {string} [password]
 */

/**
 * @typedef {object} JoinOptions
 * @property {string} [room]
 * @property {string} [name]
 * @property {"player" | "spectator"} [role]
 * @property {number} [rate] Snapshots a second.
 * @property {View} [view]
 * @property {string[]} [events] The kinds wanted. Default: all but `contact`, and that too if it
 *   has a listener.
 * @property {boolean} [forecast] False spares processor time, for more bytes. Default: true.
 * @property {string} [resume] The secret of a seat to take back, if it is still there.
 * @property {boolean} [remember] Whether a refreshed page takes its seat back. Default: true.
 * @property {boolean} [predict] Whether to predict your own mover. Default: true.
 */

/**
 * @typedef {object} You
 * @property {string} room
 * @property {number} player
 * @property {number | undefined} seat
 * @property {number | undefined} mover
 * @property {string} resume
 */

/**
 * @typedef {object} Mover
 * @property {number} id
 * @property {number} x
 * @property {number} y
 * @property {number} vx
 * @property {number} vy
 * @property {number} radius
 * @property {number} teleports Changes when the mover jumps.
 * @property {string | undefined} name
 * @property {string | undefined} kind
 * @property {string | undefined} label
 * @property {string | undefined} color
 * @property {number | undefined} owner
 * @property {boolean} shared
 * @property {boolean} fixed
 * @property {boolean} sensor
 * @property {any} data
 */

/**
 * @typedef {object} World
 * @property {number} tick
 * @property {number} time In seconds.
 * @property {number} epoch
 * @property {boolean} paused
 * @property {number} speed
 * @property {number} players
 * @property {Mover[]} movers In order of id.
 * @property {Mover | undefined} me
 * @property {(idOrName: number | string) => Mover | undefined} find
 */

/** @typedef {{box?: number[], circle?: number[], points?: Point[]}} Shape */
/**
 * @typedef {{gravity: Point, wind: Point, drag: number, floor: number, floor_static?: number}}
 *   Medium
 */
/** @typedef {{id: number, name?: string, color?: string}} Named */
/**
 * @typedef {Medium & {
 *   size: Point, edges: string, rate: number, max_blow: number,
 *   walls: (Named & Shape & Fields)[],
 *   zones: (Named & Shape & Partial<Medium>)[],
 *   links: (Named & {type: string, a: number, b: number | Point, length: number} & Fields)[],
 *   about?: string, actions?: string[], follow?: number, replay?: {first: number, last: number},
 * }} Geometry
 */

/**
 * @typedef {object} Stats
 * @property {number} latency The round trip, in ms.
 * @property {number} jitter How much later than the quickest the slow snapshots come, in ms.
 * @property {number} delay How far the drawn world is kept behind the stream, in ms.
 * @property {number} snapshots
 * @property {number} bytesReceived
 * @property {number} bytesSent
 */

/** A refusal by the daemon, or a command that could not be seen through. */
export class JostleError extends Error {
  /** @param {string} code @param {string} message */
  constructor(code, message) {
    super(message);
    this.name = "JostleError";
    this.code = code;
  }
}

// ---- Helpers ------------------------------------------------------------------------------------

const now = () => performance.now();
const randomName = () => Math.random().toString(36).slice(2, 12);
const isHidden = () => globalThis.document?.hidden === true;
const fromUtf8 = new TextDecoder();
const toUtf8 = new TextEncoder();

/** @param {number} value @param {number} low @param {number} high */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

/** Compares counters that wrap at 2^32. @param {number} a @param {number} b */
const isAfter = (a, b) => ((a - b) | 0) > 0;

/** @param {unknown} value @returns {value is Fields} */
const isObject = (value) => typeof value === "object" && value !== null && !Array.isArray(value);

/** @param {number[]} values @param {number} share */
function quantile(values, share) {
  return [...values].sort((a, b) => a - b)[Math.floor(share * (values.length - 1))] ?? 0;
}

/** @param {Point} vector @param {number} most @returns {Point} */
function limit([x, y], most) {
  const size = Math.hypot(x, y);
  return size > most ? [(x * most) / size, (y * most) / size] : [x, y];
}

/** @param {Vector} vector @returns {Point} */
function parseVector(vector) {
  let pair = Array.isArray(vector) ? vector : [];
  if (typeof vector === "string" && /^[^@]+@[^@]+$/.test(vector)) {
    const [size, degrees] = vector.split("@").map(Number);
    pair = [Math.cos, Math.sin].map((part) => size * part((degrees * Math.PI) / 180));
  }
  if (pair.length !== 2 || !pair.every(Number.isFinite))
    throw new JostleError("bad_request", 'a vector is two finite numbers, or like "400@30"');
  return [pair[0], pair[1]];
}

/** @param {string} text */
const warn = (text) => console.warn(`jostle: ${text}`);

/** @param {string} what @param {object} options @param {string[]} known */
function warnOfUnknown(what, options, known) {
  for (const key of Object.keys(options))
    if (!known.includes(key)) warn(`${what} has no option "${key}"; it takes ${known.join(", ")}`);
}

const MAX_NESTING = 32;

/**
 * Why JSON, or the daemon's parser, cannot hold a value as it is.
 * @param {unknown} value @returns {string | false}
 */
function objectionTo(value) {
  if (typeof value === "string")
    return /\0|\p{Surrogate}/u.test(value) && "text with a NUL or half a surrogate pair";
  if (typeof value === "number") {
    // From 1e21 on, JSON.stringify writes an exponent, and the daemon reads a double.
    const size = Math.abs(value);
    return (!Number.isFinite(value) || (size >= 2 ** 63 && size < 1e21)) && `the number ${value}`;
  }
  if (["bigint", "function", "symbol"].includes(typeof value)) return `a ${typeof value}`;
  if (Array.isArray(value)) return value.includes(undefined) && "a list with undefined in it";
  const kind = Object.prototype.toString.call(value).slice(8, -1);
  if (value instanceof Number || value instanceof String) return objectionTo(value.valueOf());
  return !["Object", "Boolean", "Null", "Undefined"].includes(kind) && `a ${kind}`;
}

/**
 * As JSON. It throws where JSON.stringify would drop or change something.
 * @param {Fields} command
 */
function encodeCommand(command) {
  /** @type {unknown[]} */ const parents = [];
  return JSON.stringify(command, function (key, value) {
    parents.length = parents.indexOf(this) + 1;
    let objection = objectionTo(key) || objectionTo(value);
    if (value === null && this[key] instanceof Date) objection = "an invalid Date";
    if (typeof value === "object" && value !== null) {
      if (parents.includes(value)) objection = "a value that holds itself";
      if (parents.push(value) > MAX_NESTING) objection = `nesting past ${MAX_NESTING} levels`;
    }
    if (objection) throw new JostleError("bad_request", `${objection} cannot be sent`);
    return value;
  });
}

/** @param {Uint8Array[]} chunks */
function concatenate(chunks) {
  if (chunks.length === 1) return chunks[0];
  const whole = new Uint8Array(chunks.reduce((size, chunk) => size + chunk.length, 0));
  let at = 0;
  for (const chunk of chunks) {
    whole.set(chunk, at);
    at += chunk.length;
  }
  return whole;
}

/** @param {{id: number}[]} sorted @param {number} id @returns {number} The index, or -1. */
function indexOfId(sorted, id) {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle].id < id) low = middle + 1;
    else high = middle;
  }
  return sorted[low]?.id === id ? low : -1;
}

// ---- Sockets ------------------------------------------------------------------------------------

/** @typedef {string | Uint8Array} Body */
/** @typedef {{send(body: Body): void, close(): void}} Socket */
/** @typedef {{opened(): void, received(body: Body): void, closed(why: string): void}} Handlers */

const MAX_MESSAGE_BYTES = 1 << 20;
const MAX_DELAYED = 4096;
const OPCODE = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** @param {string | URL | undefined} address */
function socketUrl(address) {
  const isServed = /^https?:/.test(import.meta.url);
  const text = String(address ?? (isServed ? new URL(".", import.meta.url) : "127.0.0.1:7701"));
  let url;
  try {
    url = new URL(text.includes("://") ? text : `http://${text}`);
  } catch {
    throw new JostleError("bad_request", `"${text}" is not an address`);
  }
  if (!/^(http|ws)s?:$/.test(url.protocol))
    throw new JostleError("bad_request", `"${text}" is not the address of a web port`);
  const path = url.pathname.endsWith("/ws") ? url.pathname : url.pathname.replace(/\/?$/, "/ws");
  return `${url.protocol.replace("http", "ws")}//${url.host}${path}`;
}

const host = /** @type {any} */ (globalThis);
const isNode = host.process?.versions?.node && !host.document && !host.Deno && !host.Bun;
// Node's own WebSocket can only be asked to close, so on a dead link it keeps the process alive.
const UNFIT_WEBSOCKET = isNode ? host.WebSocket : undefined;

/** @param {string} url @param {Handlers} handlers @returns {Socket} */
function openSocket(url, handlers) {
  if (!host.WebSocket || host.WebSocket === UNFIT_WEBSOCKET) return new NodeSocket(url, handlers);
  const socket = new WebSocket(url);
  socket.binaryType = "arraybuffer";
  socket.onopen = handlers.opened;
  socket.onmessage = ({ data }) =>
    handlers.received(typeof data === "string" ? data : new Uint8Array(data));
  socket.onerror = socket.onclose = () =>
    handlers.closed("the daemon is not there, or does not allow this page's origin");
  return socket;
}

/** Takes the name as a variable, so that bundlers leave it alone. @param {string} name */
const importFromNode = (name) => import(/* webpackIgnore: true */ /* @vite-ignore */ name);

/** The client's half of RFC 6455, for Node. */
class NodeSocket {
  /** @type {any} */ #request;
  /** @type {any} */ #stream;
  /** @type {any} */ #crypto;
  /** @type {Uint8Array} */ #unread = new Uint8Array(0);
  /** @type {Uint8Array} */ #message = new Uint8Array(0);
  #isText = false;
  #isClosed = false;
  #handlers;

  /** @param {string} url @param {Handlers} handlers */
  constructor(url, handlers) {
    this.#handlers = handlers;
    this.#open(url).catch((error) => handlers.closed(error.message));
  }

  /** @param {Body} body */
  send(body) {
    if (typeof body === "string") this.#write(OPCODE.text, toUtf8.encode(body));
    else this.#write(OPCODE.binary, body);
  }

  close() {
    this.#write(OPCODE.close, new Uint8Array(0));
    this.#isClosed = true;
    if (!this.#stream) return void this.#request?.destroy();
    this.#stream.end();
    host.setTimeout(() => this.#stream.destroy(), 1000).unref();
  }

  /** @param {string} url */
  async #open(url) {
    const http = await importFromNode(url.startsWith("wss:") ? "node:https" : "node:http");
    this.#crypto = await importFromNode("node:crypto");
    if (this.#isClosed) return;
    const key = this.#crypto.randomBytes(16).toString("base64");
    const proof = this.#crypto.createHash("sha1");
    proof.update(`${key}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`);
    const headers = {
      Connection: "Upgrade",
      Upgrade: "websocket",
      "Sec-WebSocket-Version": 13,
      "Sec-WebSocket-Key": key,
    };
    const { opened, closed } = this.#handlers;
    /** @type {(response: any, stream: any, head: Uint8Array) => void} */
    const upgraded = (response, stream, head) => {
      this.#stream = stream.setNoDelay(true);
      stream.on("error", (/** @type {Error} */ error) => closed(error.message));
      stream.on("close", () => closed("the daemon closed the connection"));
      stream.on("data", (/** @type {Uint8Array} */ chunk) => this.#read(chunk));
      if (response.headers["sec-websocket-accept"] !== proof.digest("base64"))
        return closed("that is not a WebSocket");
      opened();
      this.#read(head);
    };
    this.#request = http.get(url.replace("ws", "http"), { headers, agent: false });
    this.#request
      .on("upgrade", upgraded)
      .on("response", (/** @type {any} */ response) => closed(`HTTP ${response.statusCode}`))
      .on("error", (/** @type {any} */ error) => {
        const isStranger = /^(ECONNRESET|HPE_)/.test(error.code);
        closed(isStranger ? "it does not speak HTTP; is that the web port?" : error.message);
      });
  }

  /** @param {number} opcode @param {Uint8Array} body */
  #write(opcode, body) {
    if (this.#isClosed || !this.#stream?.writable) return;
    const size = body.length;
    const sizeBytes = [size >>> 24, size >>> 16, size >>> 8, size];
    let head = [0x80 | size];
    if (size > 0xffff) head = [0xff, 0, 0, 0, 0, ...sizeBytes];
    else if (size > 125) head = [0xfe, ...sizeBytes.slice(2)];
    const mask = this.#crypto.randomBytes(4);
    const masked = body.map((byte, index) => byte ^ mask[index & 3]);
    this.#stream.write(concatenate([Uint8Array.of(0x80 | opcode, ...head), mask, masked]));
  }

  /** @param {Uint8Array} chunk */
  #read(chunk) {
    let bytes = this.#unread.length ? concatenate([this.#unread, chunk]) : chunk;
    while (bytes.length >= 2 && !this.#isClosed) {
      const short = bytes[1] & 0x7f;
      const start = short < 126 ? 2 : short === 126 ? 4 : 10;
      if (bytes.length < start) break;
      const size = short < 126 ? short : bytes.subarray(2, start).reduce((a, b) => a * 256 + b, 0);
      if (bytes[1] & 0x80 || this.#message.length + size > MAX_MESSAGE_BYTES)
        return this.#handlers.closed("a malformed WebSocket frame came");
      if (bytes.length < start + size) break;
      this.#takeFrame(bytes[0] & 0x0f, bytes[0] >= 0x80, bytes.subarray(start, start + size));
      bytes = bytes.subarray(start + size);
    }
    this.#unread = bytes;
  }

  /** @param {number} opcode @param {boolean} isLast @param {Uint8Array} body */
  #takeFrame(opcode, isLast, body) {
    if (opcode === OPCODE.close) return this.#handlers.closed("the daemon closed the connection");
    if (opcode === OPCODE.ping) return this.#write(OPCODE.pong, body);
    if (opcode > OPCODE.binary) return;
    if (opcode) this.#isText = opcode === OPCODE.text;
    const message = opcode ? body : concatenate([this.#message, body]);
    this.#message = isLast ? new Uint8Array(0) : message;
    if (isLast) this.#handlers.received(this.#isText ? fromUtf8.decode(message) : message);
  }
}

/** Simulates one direction of a slow link. Like TCP, it keeps the order. */
class DelayLine {
  lag = 0;
  jitter = 0;
  /** @type {{due: number, body: Body}[]} */ #queue = [];
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #timer;
  #deliver;

  /** @param {(body: Body) => void} deliver */
  constructor(deliver) {
    this.#deliver = deliver;
  }

  /** @param {Body} body */
  put(body) {
    this.#queue.push({ due: now() + this.lag + Math.random() * this.jitter, body });
    this.#drain();
  }

  clear() {
    clearTimeout(this.#timer);
    this.#queue = [];
  }

  #drain() {
    // A hidden page's timers are too slow to keep a stream going.
    const isDue = () =>
      this.#queue[0].due <= now() || this.#queue.length > MAX_DELAYED || isHidden();
    while (this.#queue.length && isDue()) this.#deliver(this.#queue.splice(0, 1)[0].body);
    clearTimeout(this.#timer);
    if (this.#queue.length)
      this.#timer = setTimeout(() => this.#drain(), Math.ceil(this.#queue[0].due - now()));
  }
}

// ---- Decoding: docs/binary-stream.md ------------------------------------------------------------

/**
 * A mover as a tile holds it, in the stream's units. Only its motion and hint ever change.
 * @typedef {{id: number, x: number, y: number, vx: number, vy: number, teleports: number,
 *   radius: number, look: Fields, hint: number[] | undefined, isGone: boolean,
 *   drawn: Mover | undefined}} Entry
 */
/**
 * @typedef {{epoch: number, geometry: number, rate: number, stride: number, paused: boolean,
 *   players: number, player: number, seat: number, mover: number, speed: number}} Context
 */
/**
 * One snapshot. `motion` has x, y, vx and vy for each of `entries`, which are in order of id.
 * @typedef {{tick: number, span: number, serial: number, context: Context, entries: Entry[],
 *   motion: Int32Array}} Frame
 */

const METRE = 512;
const METRE_A_SECOND = 32;
const MESSAGE = { input: 1, part: 2 };
const SECTION = { clock: 1, context: 2, state: 3, events: 4, tiles: 5, forecasts: 6 };
const TILES_A_SIDE = 64;
const MAX_MOVERS = 250_000;
const MAX_RADIUS = 500;
const MAX_PARTS = 16384;
const MAX_PART_BYTES = 32 * 1024;
const MAX_LOOK_BYTES = 8192;
const MAX_LOOK_AGE = 16;
const single = new DataView(new ArrayBuffer(4));

/** @param {unknown} condition @returns {asserts condition} */
function check(condition) {
  if (!condition) throw new RangeError("malformed snapshot");
}

/** @param {number} value */
const signed = (value) => (value >>> 1) ^ -(value & 1);

/** @param {Uint8Array} bytes */
function parseObject(bytes) {
  const value = JSON.parse(fromUtf8.decode(bytes));
  check(isObject(value));
  return value;
}

// Both readers throw at the end of their bytes, which bounds every loop that reads.
class ByteReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array | undefined} bytes */
  constructor(bytes) {
    check(bytes);
    this.#bytes = bytes;
  }

  get left() {
    return this.#bytes.length - this.#at;
  }

  byte() {
    check(this.left > 0);
    return this.#bytes[this.#at++];
  }

  varint() {
    for (let value = 0, scale = 1; ; scale *= 128) {
      check(scale < 128 ** 8);
      const byte = this.byte();
      value += (byte & 0x7f) * scale;
      if (byte < 0x80) return value;
    }
  }

  /** @param {number} size */
  take(size) {
    check(size <= this.left);
    return this.#bytes.subarray(this.#at, (this.#at += size));
  }

  sized() {
    return this.take(this.varint());
  }
}

class BitReader {
  #bytes;
  #at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
  }

  bit() {
    const at = this.#at++;
    check(at >>> 3 < this.#bytes.length);
    return (this.#bytes[at >>> 3] >> (7 - (at & 7))) & 1;
  }

  /** @param {number} count */
  bits(count) {
    let value = 0;
    for (let index = 0; index < count; index++) value = value * 2 + this.bit();
    return value;
  }

  /** Exp-Golomb. @param {number} order */
  code(order) {
    let width = order;
    while (!this.bit()) check(++width <= 32);
    const value = (width < 32 ? (1 << width) >>> 0 : 2 ** 32) - ((1 << order) >>> 0);
    const sum = value + this.bits(width);
    check(sum < 2 ** 32);
    return sum;
  }
}

/** @param {BitReader} reader @param {Entry[]} list */
function readRemovals(reader, list) {
  const count = reader.code(0);
  for (let removed = 0, index = 0; removed < count; removed++) {
    index += reader.code(3);
    check(index < list.length);
    list[index++].isGone = true;
  }
  return count ? list.filter((entry) => !entry.isGone) : list;
}

/** @param {BitReader} reader @param {Entry[]} list @param {number} travel */
function readMotion(reader, list, travel) {
  const slowing = reader.code(0);
  const corrections = reader.code(0);
  check(slowing < 256);
  const runOrder = corrections && reader.bits(4);
  const velocityOrder = corrections && reader.bits(4);
  const positionBias = corrections && reader.bits(4);
  /** @param {number} change */
  const positionOrder = (change) => clamp(32 - Math.clz32(change) + positionBias - 8, 0, 31);
  let index = 0;
  /** @type {(cvx: number, cvy: number, cx: number, cy: number) => void} */
  const advance = (cvx, cvy, cx, cy) => {
    const entry = list[index++];
    const { vx, vy } = entry;
    entry.hint = undefined;
    entry.vx = (vx - Math.floor((vx * slowing + 128) / 256) + signed(cvx)) | 0;
    entry.vy = (vy - Math.floor((vy * slowing + 128) / 256) + signed(cvy)) | 0;
    entry.x = (entry.x + Math.floor(((vx + entry.vx) * travel + 32768) / 65536) + signed(cx)) | 0;
    entry.y = (entry.y + Math.floor(((vy + entry.vy) * travel + 32768) / 65536) + signed(cy)) | 0;
  };
  for (let done = 0; done < corrections; done++) {
    const corrected = index + reader.code(runOrder);
    check(corrected < list.length);
    while (index < corrected) advance(0, 0, 0, 0);
    const hasVelocity = reader.bit();
    if (hasVelocity && reader.bit()) {
      const cvx = reader.code(velocityOrder);
      const cvy = reader.code(velocityOrder);
      advance(cvx, cvy, reader.code(positionOrder(cvx)), reader.code(positionOrder(cvy)));
    } else {
      const velocity = hasVelocity ? reader.bits(3) + 1 : 0;
      const position = hasVelocity && reader.bit() ? 0 : reader.bits(3) + 1;
      advance((velocity / 3) | 0, velocity % 3, (position / 3) | 0, position % 3);
    }
  }
  while (index < list.length) advance(0, 0, 0, 0);
}

/** @param {BitReader} reader @param {Fields[]} looks Those that were new in this code. */
function readLook(reader, looks) {
  const age = reader.code(1);
  check(age <= Math.min(looks.length, MAX_LOOK_AGE));
  if (age) return looks[looks.length - age];
  const size = reader.code(2);
  check(size <= MAX_LOOK_BYTES);
  const bytes = new Uint8Array(size).map(() => reader.bits(8));
  looks.push(size ? parseObject(bytes) : {});
  return looks[looks.length - 1];
}

/** @param {BitReader} reader @param {number} room How many more movers may be added. */
function readAdditions(reader, room) {
  const count = reader.code(0);
  check(count <= room);
  const idOrder = count && reader.bits(5);
  /** @type {Entry[]} */ const added = [];
  /** @type {Fields[]} */ const looks = [];
  for (let id = 0, x = 0, y = 0, radius = 0; added.length < count; ) {
    id += reader.code(idOrder) + 1;
    x = (x + signed(reader.code(13))) | 0;
    y = (y + signed(reader.code(13))) | 0;
    const vx = signed(reader.code(7));
    const vy = signed(reader.code(7));
    const teleports = reader.code(0);
    if (reader.bit()) {
      single.setUint32(0, reader.bits(32));
      radius = single.getFloat32(0);
      }
    check(radius > 0 && radius <= MAX_RADIUS);
    const look = readLook(reader, looks);
    const local = { hint: undefined, isGone: false, drawn: undefined };
    added.push({ id, x, y, vx, vy, teleports, radius, look, ...local });
  }
  return added;
}

// ---- Forecasts: docs/forecasts.md ---------------------------------------------------------------

// Every operation here, and their order, is part of the format.

/**
 * @typedef {{ticks: number, rate: number, width: number, height: number, moversLeft: number}}
 *   Outlook
 */
/** @typedef {[number, number]} Odds */

const MAX_FORECAST_MOVERS = 4096;
const MAX_FORECAST_SUBSTEPS = 64;
const MAX_NUMBER_BITS = 30;
const BUILD = { spins: 2, fixed: 3, sensor: 4 };
const HINT = { build: 0, accelX: 6, rim: 8 };
const HINT_LIMITS = [4, 1983, 256, 32767, 32767, 32767, 32767, 32767, 32767];
const NO_HINT = HINT_LIMITS.map(() => 0);
const EDGE_RADIUS = 2 ** 36;

/** @returns {Odds} */
const newOdds = () => [1, 1];
/** Odds for a number's sign, and then for each bit of its length. */
const newSizes = () => Array.from({ length: MAX_NUMBER_BITS }, newOdds);

class RangeReader {
  #bytes;
  #at = 0;
  #range = 2 ** 32 - 1;
  #code = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.#bytes = bytes;
    while (this.#at < 4) this.#shift();
  }

  #shift() {
    this.#code = ((this.#code << 8) | (this.#bytes[this.#at++] ?? 0)) >>> 0;
  }

  /** @param {Odds} odds */
  bit(odds) {
    const split = Math.floor(this.#range / (odds[0] + odds[1])) * odds[0];
    const bit = this.#code >= split ? 1 : 0;
    odds[bit] += 2;
    this.#code -= bit * split;
    this.#range = bit ? this.#range - split : split;
    for (; this.#range < 2 ** 24; this.#range *= 256) this.#shift();
    return bit;
  }

  /** @param {number} count */
  evenBits(count) {
    let value = 0;
    while (count--) value = value * 2 + this.bit(newOdds());
    return value;
  }

  /** @param {Odds} nonzero @param {Odds[]} sizes */
  number(nonzero, sizes) {
    if (!this.bit(nonzero)) return 0;
    const sign = this.bit(sizes[0]) ? -1 : 1;
    let length = 1;
    while (length < MAX_NUMBER_BITS && this.bit(sizes[length])) length++;
    return sign * ((1 << (length - 1)) + this.evenBits(length - 1));
  }
}

class Disc {
  /** @param {number} x @param {number} y @param {number} radius An edge, until it is dressed. */
  constructor(x, y, radius) {
    this.x = this.fromX = x;
    this.y = this.fromY = y;
    this.radius = this.reach = radius;
    this.vx = this.vy = this.rim = this.give = this.turn = 0;
    this.kickX = this.kickY = this.kept = this.braking = 0;
    this.bounce = this.friction = Infinity;
    this.isSensor = this.wasTouched = false;
  }

  /** @param {Entry} entry @param {number} substep @param {number} seconds */
  dress({ vx, vy, hint = NO_HINT }, substep, seconds) {
    const [build, mass, bounce, friction, damping, floor, accelX, accelY, rim] = hint;
    const loss = ((damping / 256) * substep) / 2;
    this.vx = vx / METRE_A_SECOND;
    this.vy = vy / METRE_A_SECOND;
    this.rim = rim / METRE_A_SECOND;
    this.give = build === BUILD.fixed ? 0 : 1 / ((64 + (mass % 64)) * (1 << (mass >> 6)));
    this.turn = build === BUILD.spins ? 2 * this.give : 0;
    this.kickX = (accelX / 4) * (substep / (1 + loss));
    this.kickY = (accelY / 4) * (substep / (1 + loss));
    this.kept = (1 - loss) / (1 + loss);
    this.braking = (floor / 4) * substep;
    this.bounce = bounce / 256;
    this.friction = friction / 256;
    this.reach = this.radius * 1.125 + this.speed() * seconds;
    this.isSensor = build === BUILD.sensor;
    return this;
  }

  speed() {
    return Math.sqrt(this.vx * this.vx + this.vy * this.vy);
  }

  kick() {
    this.vx = this.kickX + this.vx * this.kept;
    this.vy = this.kickY + this.vy * this.kept;
    this.rim *= this.kept;
    if (this.braking === 0) return;
    const speed = this.speed();
    const share = speed > this.braking ? 1 - this.braking / speed : 0;
    this.vx *= share;
    this.vy *= share;
  }

  /** @param {number} seconds */
  drift(seconds) {
    this.x += this.vx * seconds;
    this.y += this.vy * seconds;
  }

  /** @param {number} oldVx @param {number} oldVy @param {number} share @param {number} tick */
  bend(oldVx, oldVy, share, tick) {
    const [dx, dy] = [(this.vx - oldVx) * tick, (this.vy - oldVy) * tick];
    this.fromX -= dx * share;
    this.fromY -= dy * share;
    this.x += dx * (1 - share);
    this.y += dy * (1 - share);
  }
}

class DiscPair {
  /** @param {Disc} a @param {Disc} b */
  constructor(a, b) {
    this.a = a;
    this.b = b;
    this.bounce = Math.min(a.bounce, b.bounce);
    this.nx = this.ny = this.gap = this.push = this.rub = 0;
    this.rests = false;
  }

  measure(dx = this.b.x - this.a.x, dy = this.b.y - this.a.y) {
    const distance = Math.sqrt(dx * dx + dy * dy);
    this.nx = distance > 0 ? dx * (1 / distance) : 1;
    this.ny = distance > 0 ? dy * (1 / distance) : 0;
    this.gap = distance - (this.a.radius + this.b.radius);
  }

  parting() {
    return (this.b.vx - this.a.vx) * this.nx + (this.b.vy - this.a.vy) * this.ny;
  }

  beginTick() {
    this.measure();
    const isNear = this.gap < 0.04 * Math.min(this.a.radius, this.b.radius);
    this.rests = isNear && this.parting() * this.bounce > -0.1;
    if (!this.rests) this.push = this.rub = 0;
  }

  /** @param {number} push @param {number} rub */
  exchange(push, rub) {
    const { a, b, nx, ny } = this;
    const x = nx * push - ny * rub;
    const y = ny * push + nx * rub;
    a.vx -= x * a.give;
    a.vy -= y * a.give;
    b.vx += x * b.give;
    b.vy += y * b.give;
    a.rim -= rub * a.turn;
    b.rim -= rub * b.turn;
  }

  /** @param {number} wanted The speed at which they are to part. @param {boolean} rubs */
  solve(wanted, rubs) {
    const { a, b } = this;
    const give = a.give + b.give;
    const push = Math.max(this.push + (wanted - this.parting()) / give, 0);
    let { rub } = this;
    if (rubs) {
      const slip = this.nx * (b.vy - a.vy) - this.ny * (b.vx - a.vx) - a.rim - b.rim;
      const most = Math.min(a.friction, b.friction) * push;
      rub = clamp(rub - slip / (give + a.turn + b.turn), -most, most);
    }
    this.exchange(push - this.push, rub - this.rub);
    this.push = push;
    this.rub = rub;
    if (push > 0) a.wasTouched = b.wasTouched = true;
  }

  /** @param {number} tick In seconds. */
  sweep(tick) {
    const { a, b } = this;
    const x = b.fromX - a.fromX;
    const y = b.fromY - a.fromY;
    const moveX = b.x - b.fromX - (a.x - a.fromX);
    const moveY = b.y - b.fromY - (a.y - a.fromY);
    const approach = -(x * moveX + y * moveY);
    const clearance = Math.max(x * x + y * y - squared(a.radius + b.radius), 0);
    const discriminant = squared(approach) - (moveX * moveX + moveY * moveY) * clearance;
    if (!(approach > 0 && discriminant >= 0)) return;
    const share = clearance / (approach + Math.sqrt(discriminant));
    if (share >= 1) return;
    const [avx, avy, bvx, bvy] = [a.vx, a.vy, b.vx, b.vy];
    this.measure(x + moveX * share, y + moveY * share);
    this.solve(-this.parting() * this.bounce, true);
    this.push = this.rub = 0;
    a.bend(avx, avy, share, tick);
    b.bend(bvx, bvy, share, tick);
  }
}

/** @param {number} value */
const squared = (value) => value * value;

/** @param {Outlook} outlook */
function edgesOf(outlook) {
  const [width, height] = [outlook.width / METRE, outlook.height / METRE];
  const centres = [
    [-EDGE_RADIUS, height / 2],
    [width + EDGE_RADIUS, height / 2],
    [width / 2, -EDGE_RADIUS],
    [width / 2, height + EDGE_RADIUS],
  ];
  return width ? centres.map(([x, y]) => new Disc(x, y, EDGE_RADIUS)) : [];
}

/** @param {Disc[]} discs @param {number} most */
function findPairs(discs, most) {
  const solid = discs.filter((disc) => !disc.isSensor);
  solid.sort((a, b) => a.x - a.reach - (b.x - b.reach));
  /** @type {DiscPair[]} */ const pairs = [];
  for (const [first, a] of solid.entries()) {
    for (let second = first + 1; second < solid.length && pairs.length < most; second++) {
      const b = solid[second];
      if (b.x - b.reach >= a.x + a.reach) break;
      const isNear = squared(b.x - a.x) + squared(b.y - a.y) < squared(a.reach + b.reach);
      if (isNear && a.give + b.give > 0) pairs.push(new DiscPair(a, b));
    }
  }
  return pairs;
}

/** @param {Disc[]} discs @param {DiscPair[]} pairs @param {number} rate @param {number} substeps */
function forecastTick(discs, pairs, rate, substeps) {
  const perSecond = rate * substeps;
  for (const pair of pairs) pair.beginTick();
  const resting = pairs.filter((pair) => pair.rests);
  for (const disc of discs) {
    disc.fromX = disc.x;
    disc.fromY = disc.y;
    disc.drift(0.5 / perSecond);
  }
  for (const pair of resting) pair.measure();
  for (let substep = 0; substep < substeps; substep++) {
    for (const disc of discs) disc.kick();
    for (const pair of resting) pair.exchange(pair.push, pair.rub);
    for (const pair of resting) pair.solve(-pair.gap * (pair.gap > 0 ? perSecond : 9), false);
    for (const disc of discs) disc.drift(1 / perSecond);
    for (const pair of resting) {
      pair.measure();
      pair.solve(-Math.max(pair.gap, 0) * perSecond, true);
    }
  }
  for (const disc of discs) disc.drift(-0.5 / perSecond);
  for (const pair of pairs) if (!pair.rests) pair.sweep(1 / rate);
}

/** Returns each mover as it is foreseen. @param {Outlook} outlook @param {Entry[]} list */
function forecast(outlook, list) {
  const { ticks, rate } = outlook;
  const substeps = Math.ceil(240 / rate);
  check(rate >= 10 && rate <= 1000 && ticks * substeps <= MAX_FORECAST_SUBSTEPS);
  check((outlook.moversLeft -= list.length) >= 0);
  const movers = list.map((entry) => {
    const disc = new Disc(entry.x / METRE, entry.y / METRE, entry.radius);
    return disc.dress(entry, 1 / (rate * substeps), ticks / rate);
  });
  const pairs = findPairs(movers.concat(edgesOf(outlook)), 4 * list.length);
  for (let tick = 0; tick < ticks; tick++) forecastTick(movers, pairs, rate, substeps);
  return movers;
}

/** @param {RangeReader} reader @param {Entry[]} list */
function readHints(reader, list) {
  const [differs, changes, sizes] = [newOdds(), NO_HINT.map(newOdds), NO_HINT.map(newSizes)];
  let hint = NO_HINT;
  for (const entry of list) {
    if (entry.hint?.[HINT.build]) hint = entry.hint;
    if (reader.bit(differs)) {
      hint = hint.map((old, which) => {
        const value = old + reader.number(changes[which], sizes[which]);
        const most = HINT_LIMITS[which];
        check(value <= most && value >= (which < HINT.accelX ? 0 : -most));
        return value;
      });
    }
    entry.hint = hint === entry.hint ? hint : hint.slice();
  }
}

/** @param {RangeReader} reader @param {Entry[]} list @param {Outlook} outlook */
function readCorrections(reader, list, outlook) {
  const byGrade = () => ({ misses: [newOdds(), newOdds()], sizes: newSizes() });
  const [velocities, positions] = [0, 1].map(() => Array.from({ length: 5 }, byGrade));
  const lever = (outlook.ticks * 8) / outlook.rate;
  let [grade, sum] = [0, 0];
  /** @param {typeof velocities} odds @param {number} foreseen */
  const read = (odds, foreseen) => {
    const guess = clamp(foreseen, -(2 ** 26), 2 ** 26);
    const nearest = Math.floor(guess + 0.5);
    const { misses, sizes } = odds[grade];
    const miss = reader.number(misses[Math.abs(guess - nearest) >= 0.25 ? 1 : 0], sizes);
    const size = Math.abs(miss);
    if (size >= 2) grade = Math.max(grade, size >= 12 ? 4 : size >= 4 ? 3 : 2);
    const value = (nearest + (guess < nearest ? -miss : miss)) | 0;
    sum = (sum * 31 + value) & 0xffff;
    return value;
  };
  for (const [index, disc] of forecast(outlook, list).entries()) {
    const entry = list[index];
    const [vx, vy] = [disc.vx * METRE_A_SECOND, disc.vy * METRE_A_SECOND];
    grade = disc.wasTouched ? 1 : 0;
    entry.vx = read(velocities, vx);
    entry.vy = read(velocities, vy);
    entry.x = read(positions, disc.x * METRE + (entry.vx - vx) * lever);
    entry.y = read(positions, disc.y * METRE + (entry.vy - vy) * lever);
    const most = HINT_LIMITS[HINT.rim];
    if (entry.hint)
      entry.hint[HINT.rim] = Math.floor(clamp(disc.rim * METRE_A_SECOND, -most, most) + 0.5);
  }
  check(reader.evenBits(16) === sum);
}

/**
 * @param {Outlook} outlook @param {Uint8Array} code @param {Entry[]} held @param {number} room
 * @returns {[Entry[], Entry[]]} The movers that stay, and those that are added.
 */
function readForecastCode(outlook, code, held, room) {
  const bytes = new ByteReader(code);
  const numbers = new RangeReader(bytes.sized());
  const bits = new BitReader(bytes.take(bytes.left));
  const list = readRemovals(bits, held);
  const added = readAdditions(bits, room);
  readHints(numbers, list.length ? list : added);
  if (list.length) readCorrections(numbers, list, outlook);
  return [list, added];
}

// ---- Snapshots ----------------------------------------------------------------------------------

/** @param {Uint8Array} bytes @returns {Context} */
function readContext(bytes) {
  const reader = new ByteReader(bytes);
  const [epoch, geometry, rate, stride, paused, players, player, seatPlusOne, mover, hundredths] =
    Array.from({ length: 10 }, () => reader.varint());
  check(rate > 0 && hundredths > 0);
  const [seat, speed] = [seatPlusOne - 1, hundredths / 100];
  return { epoch, geometry, rate, stride, paused: !!paused, players, player, seat, mover, speed };
}

/** @param {Entry} a @param {Entry} b */
const byId = (a, b) => a.id - b.id;

/** Turns the parts of one stream into frames. */
class Decoder {
  // The newest part, as an input acks it.
  n = 0;
  parts = 0;
  #isInStep = false;
  #partCount = 0;
  /** @type {Uint8Array[]} */ #assembled = [];
  /** @type {Map<number, Entry[]>} */ #tiles = new Map();
  /** @type {Entry[]} */ #entries = [];
  /** @type {Context | undefined} */ #context;

  get needsKeyframe() {
    return !this.#isInStep && this.#assembled.length === 0;
  }

  /** Returns a snapshot, if this message completes one. @param {Uint8Array} message */
  take(message) {
    if (message[0] !== MESSAGE.part) return undefined;
    try {
      const payload = this.#assemble(new ByteReader(message.subarray(1)));
      return payload && this.#readPayload(new ByteReader(payload));
    } catch {
      this.#isInStep = false;
      this.#assembled = [];
      return undefined;
    }
  }

  /** @param {ByteReader} reader */
  #assemble(reader) {
    const [n, part, count] = [reader.varint(), reader.varint(), reader.varint()];
    check(n < 2 ** 32 && part < count && count <= MAX_PARTS && reader.left <= MAX_PART_BYTES);
    const isExpected = this.#assembled.length
      ? n === this.n && part === this.#assembled.length && count === this.#partCount
      : n === (this.n + 1) >>> 0 && part === 0;
    [this.n, this.parts, this.#partCount] = [n, part + 1, count];
    if (!isExpected) {
      this.#isInStep = false;
      this.#assembled = [];
      if (part > 0) return undefined;
    }
    this.#assembled.push(reader.take(reader.left));
    return part + 1 === count ? concatenate(this.#assembled.splice(0)) : undefined;
  }

  /** @param {ByteReader} payload */
  #readPayload(payload) {
    /** @type {(Uint8Array | undefined)[]} */ const sections = [];
    while (payload.left) sections[payload.byte()] = payload.sized();
    const tiles = new ByteReader(sections[SECTION.tiles]);
    const isKeyframe = (tiles.byte() & 1) === 1;
    if (!isKeyframe && !this.#isInStep) return undefined;

    const clock = new ByteReader(sections[SECTION.clock]);
    const [tick, serial] = [clock.varint(), clock.varint()];
    const { [SECTION.context]: contextBytes, [SECTION.state]: stateBytes } = sections;
    const context = contextBytes ? readContext(contextBytes) : this.#context;
    const state = stateBytes && parseObject(stateBytes);
    const eventBytes = sections[SECTION.events];
    /** @type {RoomEvent[]} */
    const events = eventBytes ? JSON.parse(fromUtf8.decode(eventBytes)) : [];
    check(context && Array.isArray(events) && events.every(isObject));
    const span = tiles.varint();
    this.#readTiles(tiles, sections[SECTION.forecasts], isKeyframe, span);

    this.#context = context;
    this.#isInStep = true;
    /** @type {Frame} */
    const frame = { tick, span, serial, context, entries: this.#entries, motion: this.#motion() };
    return { frame, state, events };
  }

  /**
   * @param {ByteReader} reader @param {Uint8Array | undefined} forecasts
   * @param {boolean} isKeyframe @param {number} span
   */
  #readTiles(reader, forecasts, isKeyframe, span) {
    const travel = reader.varint();
    check(travel <= 2 ** 24);
    const [left, bottom, right, top] = reader.take(4);
    if (isKeyframe) {
      this.#tiles.clear();
      this.#entries = [];
    }
    for (const [tile, list] of this.#tiles) {
      const column = (tile - 1) % TILES_A_SIDE;
      const row = Math.floor((tile - 1) / TILES_A_SIDE);
      if (tile === 0 || (column >= left && column <= right && row >= bottom && row <= top))
        continue;
      for (const entry of list) entry.isGone = true;
      this.#tiles.delete(tile);
    }
    /** @type {Entry[]} */ const newcomers = [];
    this.#readCodes(reader, newcomers, (code, held, room) => {
      const bits = new BitReader(code);
      const list = readRemovals(bits, held);
      readMotion(bits, list, travel);
      return [list, readAdditions(bits, room)];
    });
    if (forecasts) {
      const codes = new ByteReader(forecasts);
      const [rate, width, height] = [codes.varint(), codes.varint(), codes.varint()];
      const outlook = { ticks: span, rate, width, height, moversLeft: MAX_FORECAST_MOVERS };
      this.#readCodes(codes, newcomers, (...tile) => readForecastCode(outlook, ...tile));
    }
    // Earlier frames share the old list. Sorting is quick, since most of it is in order.
    if (newcomers.length || this.#entries.some((entry) => entry.isGone))
      this.#entries = this.#entries.filter((entry) => !entry.isGone).concat(newcomers).sort(byId);
    check(this.#entries.length <= MAX_MOVERS);
  }

  /**
   * @param {ByteReader} reader @param {Entry[]} newcomers
   * @param {(code: Uint8Array, held: Entry[], room: number) => [Entry[], Entry[]]} read
   *   Gives the movers that stay, and those that are added.
   */
  #readCodes(reader, newcomers, read) {
    for (let tile = 0; reader.left; tile++) {
      tile += reader.varint();
      check(tile <= TILES_A_SIDE ** 2);
      const held = this.#tiles.get(tile) ?? [];
      const [list, added] = read(reader.sized(), held, MAX_MOVERS - newcomers.length);
      for (const entry of added) newcomers.push(entry);
      this.#tiles.set(tile, added.length ? list.concat(added).sort(byId) : list);
    }
  }

  #motion() {
    const motion = new Int32Array(4 * this.#entries.length);
    let at = 0;
    for (const entry of this.#entries) {
      motion[at++] = entry.x;
      motion[at++] = entry.y;
      motion[at++] = entry.vx;
      motion[at++] = entry.vy;
    }
    return motion;
  }
}

// ---- Held forces --------------------------------------------------------------------------------

/** @typedef {{serial: number, at: number, push?: Point, pull?: Point, blow?: Point}} Input */

/** @typedef {{id?: number, name?: string}} Target */

const FORCE = { push: 0, pull: 1, blow: 2 };
const MAX_HELD = 64;
const MAX_FORCE = 1e9 * (1 + 1e-12);
const MAX_COORDINATE = 20_000;
const MAX_INPUT_HISTORY = 256;

/** The forces that this client holds, and the history of those on its own mover. */
class Holds {
  serial = 0;
  isUnsent = false;
  /** @type {Input[]} */ history = [];
  // `mover` is 0 for the player's own. `id` and `name` are how the program named it, if it did.
  /** @type {Map<string, {kind: number, mover: number, value: Point} & Target>} */
  #held = new Map();

  /**
   * @param {number} kind @param {Target} target @param {Point | undefined} value
   * @param {number | undefined} own The player's mover.
   */
  set(kind, { id, name }, value, own) {
    const mover = id === undefined || id === own ? 0 : id;
    const key = `${kind}:${mover}`;
    const old = this.#held.get(key)?.value;
    // The daemon would drop every input that had it, and their acks with them.
    if (value && kind === FORCE.pull && value.some((part) => Math.abs(part) > MAX_COORDINATE))
      throw new JostleError("bad_request", "a pull's point is within 20,000 m on each axis");
    if (value && Math.hypot(...value) > MAX_FORCE)
      throw new JostleError("bad_request", "a force is at most 1e9 N");
    // The same mover may be held under another key, from before it changed owner.
    this.#drop((held, other) =>
      held.kind === kind && other !== key && (held.id ?? own) === (id ?? own));
    if (old?.[0] === value?.[0] && old?.[1] === value?.[1]) return;
    if (!old && this.#held.size >= MAX_HELD)
      throw new JostleError("full", `a client holds at most ${MAX_HELD} forces`);
    if (value) this.#held.set(key, { kind, mover, value, id, name });
    else this.#held.delete(key);
    this.renew();
  }

  /** For a mover that has gone out of view. @param {number} kind @param {string} name */
  releaseNamed(kind, name) {
    this.#drop((held) => held.kind === kind && held.name === name);
  }

  /** @param {(held: {kind: number} & Target, key: string) => boolean} isChosen */
  #drop(isChosen) {
    for (const [key, held] of this.#held) {
      if (!isChosen(held, key)) continue;
      this.#held.delete(key);
      this.renew();
    }
  }

  clear() {
    this.#held.clear();
    this.renew();
  }

  /** Makes the forces a new input. Changes between two sendings share a serial. */
  renew() {
    if (this.isUnsent) this.history.pop();
    else this.serial = (this.serial + 1) >>> 0;
    this.isUnsent = true;
    const [push, pull, blow] = Object.values(FORCE).map((kind) => this.#held.get(`${kind}:0`));
    const forces = { push: push?.value, pull: pull?.value, blow: blow?.value };
    this.history.push({ serial: this.serial, at: now(), ...forces });
    if (this.history.length > MAX_INPUT_HISTORY) this.history.shift();
  }

  /** @param {{needsKeyframe: boolean, n: number, parts: number}} stream */
  encode({ needsKeyframe, n, parts }) {
    const bytes = [MESSAGE.input, needsKeyframe ? 1 : 0];
    /** @param {number} value */
    const varint = (value) => {
      for (; value >= 128; value = Math.floor(value / 128)) bytes.push((value % 128) | 0x80);
      bytes.push(value);
    };
    [n, parts, this.serial, this.#held.size].forEach(varint);
    const doubles = new DataView(new ArrayBuffer(16));
    for (const { kind, mover, value } of this.#held.values()) {
      bytes.push(kind);
      varint(mover);
      doubles.setFloat64(0, value[0], true);
      doubles.setFloat64(8, value[1], true);
      bytes.push(...new Uint8Array(doubles.buffer));
    }
    return Uint8Array.from(bytes);
  }
}

// ---- Playback -----------------------------------------------------------------------------------

const ARRIVALS_WINDOW = 3000;
const MAX_FRAMES = 256;
const DELAY_MARGIN = 8;
const MAX_JITTER = 1000;
const SLEW_TIME = 400;
const MAX_SLEW = 0.2; // of the clock's pace
const JUMP_ERROR = 500;
const MAX_EXTRAPOLATION = 50;

/** Ticks a millisecond. @param {Context} context */
const paceOf = ({ rate, speed }) => (rate * speed) / 1000;

/** The time between snapshots. @param {Context} context */
const intervalOf = ({ stride, rate, speed }) => (1000 * stride) / (rate * Math.min(speed, 1));

/** @param {Entry} entry @returns {Mover} */
function newMover({ id, radius, teleports, look }) {
  const { name, kind, label, color, owner, data } = look;
  return {
    id, x: NaN, y: NaN, vx: NaN, vy: NaN, radius, teleports, name, kind, label, color, owner, data,
    shared: look.shared !== false, fixed: Boolean(look.fixed), sensor: Boolean(look.sensor),
  };
}

/**
 * Puts a mover where a frame has it, or where it would coast to.
 * @template {Motion} T
 * @param {T} mover @param {Frame} frame @param {number} index @param {number} seconds
 */
function place(mover, { motion }, index, seconds) {
  mover.vx = motion[4 * index + 2] / METRE_A_SECOND;
  mover.vy = motion[4 * index + 3] / METRE_A_SECOND;
  mover.x = motion[4 * index] / METRE + mover.vx * seconds;
  mover.y = motion[4 * index + 1] / METRE + mover.vy * seconds;
  return mover;
}

/**
 * @param {Frame | undefined} frame @param {number} tick @param {Mover[]} movers
 * @returns {World}
 */
function newWorld(frame, tick, movers) {
  const { rate = 1, epoch = 0, paused = false, speed = 1, players = 0, mover = 0 } =
    frame?.context ?? {};
  /** @type {World["find"]} */
  const find = (key) =>
    typeof key === "number" ? movers[indexOfId(movers, key)] : movers.find((m) => m.name === key);
  return { tick, time: tick / rate, epoch, paused, speed, players, movers, me: find(mover), find };
}

/** Keeps recent frames, and a clock that runs just far enough behind them. */
class Playback {
  /** @type {Frame[]} */ #frames = [];
  // An offset is when tick 0 would have come, had it been as late as that snapshot.
  /** @type {{at: number, offset: number}[]} */ #arrivals = [];
  #quickestOffset = 0;
  meanOffset = 0;
  jitter = 0;
  delay = 0;
  #tick = NaN;
  #advancedAt = 0;

  /** @returns {Frame | undefined} */
  get newest() {
    return this.#frames[this.#frames.length - 1];
  }

  /** @param {Frame} frame @param {number} at */
  add(frame, at) {
    this.#advance(at);
    const last = this.newest;
    const { context } = frame;
    if (!last || last.context.epoch !== context.epoch || frame.tick < last.tick) {
      this.#frames = [];
      this.#tick = NaN;
    } else if (frame.tick === last.tick) {
      frame.span = last.span;
      this.#frames.pop();
    }
    if (Number.isNaN(this.#tick) || last?.context.paused) this.forgetArrivals();
    this.#frames.push(frame);
    if (this.#frames.length > MAX_FRAMES) this.#frames.shift();

    this.#arrivals = this.#arrivals.filter((old) => at - old.at < ARRIVALS_WINDOW);
    this.#arrivals = this.#arrivals.slice(-MAX_FRAMES);
    this.#arrivals.push({ at, offset: at - frame.tick / paceOf(context) });
    const offsets = this.#arrivals.map(({ offset }) => offset);
    this.#quickestOffset = Math.min(...offsets);
    this.meanOffset = offsets.reduce((sum, offset) => sum + offset) / offsets.length;
    this.jitter = Math.min(quantile(offsets, 0.97) - this.#quickestOffset, MAX_JITTER);
    this.delay = intervalOf(context) + this.jitter + DELAY_MARGIN;
  }

  forgetArrivals() {
    this.#arrivals = [];
  }

  /** @param {number} at */
  sample(at) {
    this.#advance(at);
    const [from, to] = this.#frames;
    if (!from) return newWorld(undefined, 0, []);
    const tick = Math.max(this.#tick, from.tick);
    const overdue = Math.min(tick - from.tick, (MAX_EXTRAPOLATION * from.context.rate) / 1000);
    const coasting = to ? 0 : overdue / from.context.rate;
    const movers = from.entries.map((entry, index) =>
      place((entry.drawn ??= newMover(entry)), from, index, coasting),
    );
    if (to) {
      const start = Math.max(from.tick, to.tick - to.span);
      if (tick > start) Playback.#blend(movers, to, (tick - start) / (to.tick - start));
    }
    return newWorld(this.newest, tick, movers);
  }

  /** @param {Mover[]} movers @param {Frame} to @param {number} share */
  static #blend(movers, { entries, motion }, share) {
    let index = 0;
    for (const mover of movers) {
      while (index < entries.length && entries[index].id < mover.id) index++;
      const entry = entries[index];
      if (entry?.id !== mover.id || entry.teleports !== mover.teleports) continue;
      mover.x += (motion[4 * index] / METRE - mover.x) * share;
      mover.y += (motion[4 * index + 1] / METRE - mover.y) * share;
      mover.vx += (motion[4 * index + 2] / METRE_A_SECOND - mover.vx) * share;
      mover.vy += (motion[4 * index + 3] / METRE_A_SECOND - mover.vy) * share;
    }
  }

  /** @param {number} at */
  #advance(at) {
    const elapsed = at - this.#advancedAt;
    this.#advancedAt = at;
    const { newest } = this;
    if (!newest) return;
    const { paused } = newest.context;
    const pace = paceOf(newest.context);
    const target = paused ? newest.tick : (at - this.#quickestOffset - this.delay) * pace;
    this.#tick = Math.min(this.#tick + elapsed * pace, paused ? target : Infinity);
    const error = (target - this.#tick) / pace;
    const slew = paused ? 0 : clamp(error / SLEW_TIME, -MAX_SLEW, MAX_SLEW);
    if (Math.abs(error) < JUMP_ERROR) this.#tick += slew * Math.min(elapsed, SLEW_TIME) * pace;
    else this.#tick = target;
    while (this.#frames[1]?.tick <= this.#tick) this.#frames.shift();
  }
}

// ---- Prediction ---------------------------------------------------------------------------------

/** @typedef {{x: number, y: number, vx: number, vy: number}} Motion */
/**
 * @typedef {{id: number, mass: number, radius: number, damping: number, fixed: boolean,
 *   max_force?: number, max_speed?: number}} Traits
 */
/**
 * What a prediction starts from. An input made at `at` takes effect at the room's time `at` +
 * `lead`. `support` is the acceleration that contacts or links were last seen to give the mover.
 * @typedef {{frame: Frame, index: number, traits: Traits, geometry: Geometry, lead: number,
 *   support: Point}} Basis
 */

const FLOOR_GRAVITY = 9.8;
const PULL_RATE = 13; // 1/s
const PULL_BRAKING = 0.7;
const PREDICTION_STEP = 1 / 120; // s
const MAX_PREDICTION = 1.5; // s
const BLEND_TIME = 100;
const VELOCITY_NOISE = 3 / METRE_A_SECOND;

/** @param {Shape} shape @param {number} x @param {number} y */
function contains({ box, circle, points = [] }, x, y) {
  if (box) return x >= box[0] && y >= box[1] && x <= box[2] && y <= box[3];
  if (circle) return Math.hypot(x - circle[0], y - circle[1]) <= circle[2];
  let isInside = false;
  points.forEach(([ax, ay], index) => {
    const [bx, by] = points[(index + 1) % points.length];
    if (ay > y !== by > y && x < ax + ((y - ay) * (bx - ax)) / (by - ay)) isInside = !isInside;
  });
  return isInside;
}

/** @param {Geometry} geometry @param {Motion} motion @returns {Medium} */
function mediumAt(geometry, { x, y }) {
  /** @type {Medium} */ let medium = geometry;
  for (const zone of geometry.zones) if (contains(zone, x, y)) medium = { ...medium, ...zone };
  return medium;
}

/**
 * A pull's acceleration: a critically damped spring, slowed to a speed that it can brake from.
 * @param {Motion} motion @param {Point} to @param {Point} ambient @param {number} most
 * @returns {Point}
 */
function pullTowards({ x, y, vx, vy }, to, ambient, most) {
  const [dx, dy] = [to[0] - x, to[1] - y];
  const spare = Math.max(most - Math.hypot(...ambient), 0.1 * most);
  const brakable = Math.sqrt(2 * PULL_BRAKING * spare * Math.hypot(dx, dy));
  const wanted = limit([(dx * PULL_RATE) / 2, (dy * PULL_RATE) / 2], brakable);
  const gain = 2 * PULL_RATE;
  return limit([(wanted[0] - vx) * gain - ambient[0], (wanted[1] - vy) * gain - ambient[1]], most);
}

/**
 * @param {Motion} motion @param {Partial<Input>} input @param {Medium} medium @param {Basis} basis
 * @returns {Point}
 */
function accelerationOf(motion, input, { gravity, wind }, { traits, geometry, support }) {
  const { mass } = traits;
  const { push = [0, 0], pull, blow = [0, 0] } = input;
  const most = (traits.max_force ?? Infinity) / mass;
  const gust = limit(blow, geometry.max_blow);
  const air = [wind[0] + gust[0], wind[1] + gust[1]];
  /** @type {Point} */
  const ambient = [gravity[0] + air[0] / mass, gravity[1] + air[1] / mass];
  const pulling = pull ? pullTowards(motion, pull, ambient, most) : [0, 0];
  const own = limit([push[0] / mass + pulling[0], push[1] / mass + pulling[1]], most);
  const [ax, ay] = [ambient[0] + own[0], ambient[1] + own[1]];
  // Whatever held the mover back still does, or one at rest would be drawn sunk into the ground.
  const into = -(ax * support[0] + ay * support[1]);
  const held = into > 0 ? Math.min(into / (support[0] ** 2 + support[1] ** 2), 1) : 0;
  return [ax + support[0] * held, ay + support[1] * held];
}

/**
 * Advances free motion by the daemon's force laws.
 * @param {Motion} motion @param {Partial<Input>} input @param {Basis} basis @param {number} seconds
 */
function fly(motion, input, basis, seconds) {
  const { mass, damping, max_speed: maxSpeed = Infinity } = basis.traits;
  for (let left = seconds; left > 0; left -= PREDICTION_STEP) {
    const step = Math.min(left, PREDICTION_STEP);
    const medium = mediumAt(basis.geometry, motion);
    const [ax, ay] = accelerationOf(motion, input, medium, basis);
    const speed = Math.hypot(motion.vx, motion.vy);
    const grip = Math.max(medium.floor_static ?? 0, medium.floor) * FLOOR_GRAVITY;
    if (speed === 0 && Math.hypot(ax, ay) <= grip) continue;
    const resistance = (damping + (medium.drag * speed) / mass) * step;
    const kept = Math.exp(-resistance);
    const driven = resistance > 1e-9 ? (step * (1 - kept)) / resistance : step;
    /** @type {Point} */
    const free = [motion.vx * kept + ax * driven, motion.vy * kept + ay * driven];
    const slowed = Math.hypot(...free) - medium.floor * FLOOR_GRAVITY * driven;
    const [vx, vy] = limit(free, clamp(slowed, 0, maxSpeed));
    motion.x += ((motion.vx + vx) * step) / 2;
    motion.y += ((motion.vy + vy) * step) / 2;
    [motion.vx, motion.vy] = [vx, vy];
  }
  return motion;
}

/** @param {Basis} basis @returns {Motion} */
const startOf = ({ frame, index }) => place({ x: 0, y: 0, vx: 0, vy: 0 }, frame, index, 0);

/** Shows the player's mover where it will be when an input made now reaches the daemon. */
class Predictor {
  /** @type {Basis | undefined} */ #basis;
  // The corrections that have yet to blend in.
  /** @type {Point} */ #offset = [0, 0];
  #drawnAt = -Infinity;
  #life = "";
  #holds;

  /** @param {Holds} holds */
  constructor(holds) {
    this.#holds = holds;
  }

  /**
   * @param {Mover} me As interpolated; this moves it.
   * @param {Frame} frame @param {Traits | undefined} traits @param {Geometry} geometry
   * @param {number} lead @param {number} at
   */
  apply(me, frame, traits, geometry, lead, at) {
    const index = indexOfId(frame.entries, me.id);
    const life = `${frame.context.epoch}:${me.id}:${frame.entries[index]?.teleports}`;
    const isContinuous = life === this.#life;
    const old = isContinuous ? this.#basis : undefined;
    let basis = old;
    if (index < 0 || traits?.id !== me.id || traits.fixed || frame.context.paused) {
      basis = undefined;
    } else if (old?.frame !== frame) {
      basis = { frame, index, traits, geometry, lead, support: [0, 0] };
      if (old) basis.support = this.#supportBetween(old, basis);
    }
    const motion = basis ? this.#predict(basis, at) : me;
    const before = basis === old ? motion : old ? this.#predict(old, at) : me;
    const kept = isContinuous ? Math.exp((this.#drawnAt - at) / BLEND_TIME) : 0;
    const [dx, dy] = this.#offset;
    this.#offset = [(dx + before.x - motion.x) * kept, (dy + before.y - motion.y) * kept];
    [this.#basis, this.#life, this.#drawnAt] = [basis, life, at];
    [me.x, me.y] = [motion.x + this.#offset[0], motion.y + this.#offset[1]];
    [me.vx, me.vy] = [motion.vx, motion.vy];
  }

  /** @param {Frame} frame @returns {Partial<Input>} */
  #appliedIn({ serial }) {
    return this.#holds.history.find((input) => input.serial === serial) ?? {};
  }

  /** Replays the inputs that the frame has not seen. @param {Basis} basis @param {number} at */
  #predict(basis, at) {
    const { frame, lead, geometry, traits } = basis;
    const motion = startOf(basis);
    let time = frame.tick / frame.context.rate;
    const end = Math.min((at + lead) / 1000, time + MAX_PREDICTION);
    let held = this.#appliedIn(frame);
    for (const input of this.#holds.history) {
      if (!isAfter(input.serial, frame.serial)) continue;
      const start = Math.max(time, Math.min((input.at + lead) / 1000, end));
      fly(motion, held, basis, start - time);
      [time, held] = [start, input];
    }
    fly(motion, held, basis, end - time);
    if (geometry.edges !== "open") {
      motion.x = clamp(motion.x, traits.radius, geometry.size[0] - traits.radius);
      motion.y = clamp(motion.y, traits.radius, geometry.size[1] - traits.radius);
    }
    return motion;
  }

  /**
   * The acceleration between two frames that free motion does not explain.
   * @param {Basis} from @param {Basis} to @returns {Point}
   */
  #supportBetween(from, to) {
    const seconds = (to.frame.tick - from.frame.tick) / to.frame.context.rate;
    if (seconds <= 0 || seconds > MAX_PREDICTION) return from.support;
    // The input may have changed at any tick between them: take the kindest reading.
    const [early, late] = [from, to].map(({ frame }) =>
      fly(startOf(from), this.#appliedIn(frame), to, seconds),
    );
    const seen = startOf(to);
    const [rangeX, rangeY] = [late.vx - early.vx, late.vy - early.vy];
    const [missX, missY] = [seen.vx - early.vx, seen.vy - early.vy];
    const share = clamp((missX * rangeX + missY * rangeY) / (rangeX ** 2 + rangeY ** 2) || 0, 0, 1);
    const [x, y] = [missX - rangeX * share, missY - rangeY * share];
    return Math.hypot(x, y) > VELOCITY_NOISE ? [x / seconds, y / seconds] : [0, 0];
  }
}

// ---- Remembered seats ---------------------------------------------------------------------------

const THIS_PAGE = randomName();

/**
 * Keeps a seat's secret across a refresh. A duplicated tab gets a copy of sessionStorage, so the
 * record names the page that holds the seat, until that page goes away.
 */
class SeatMemory {
  #key;

  /** @param {string} url @param {JoinOptions} options */
  constructor(url, { room = "", role = "player" }) {
    this.#key = `jostle ${url} ${role} ${room}`;
  }

  /** @returns {string | undefined} */
  recall() {
    const record = this.#use((store) => JSON.parse(store.getItem(this.#key) ?? "null"));
    const { secret, holder } = record ?? {};
    const wasDiscarded = /** @type {any} */ (globalThis.document)?.wasDiscarded;
    return !holder || (wasDiscarded && holder !== THIS_PAGE) ? secret : undefined;
  }

  /** @param {string} secret @param {boolean} isHeld */
  keep(secret, isHeld) {
    const record = JSON.stringify({ secret, holder: isHeld ? THIS_PAGE : null });
    this.#use((store) => store.setItem(this.#key, record));
  }

  forget() {
    this.#use((store) => store.removeItem(this.#key));
  }

  /** @param {(store: Storage) => any} action */
  #use(action) {
    try {
      return globalThis.document && action(sessionStorage);
    } catch {
      return undefined; // Storage is forbidden or full: a refresh then joins afresh.
    }
  }
}

// ---- Commands -----------------------------------------------------------------------------------

/**
 * @typedef {{number: number, op: string, body: string, madeAt: number, sentAt: number,
 *   sendings: number, resolve(reply: Fields): void, reject(error: JostleError): void}} Request
 */

const RETRY_TIME = 1000;
const COMMAND_TIMEOUT = 15_000;
const REMEMBERED_REFS = 64;
const MAX_PENDING = 4096;
const MAX_COMMAND_BYTES = 64 * 1024;
const LATENCY_SAMPLES = 7;

/** The commands that await a reply. */
class Requests {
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
    // The daemon would not read far enough to repeat the ref.
    if (toUtf8.encode(body).length > MAX_COMMAND_BYTES)
      return reject(new JostleError("too_large", "a command is at most 64 KiB"));
    const timing = { madeAt: now(), sentAt: -Infinity, sendings: 0 };
    this.#pending.set(ref, { number, op: command.op, body, ...timing, resolve, reject });
  }

  /** @param {Fields} reply */
  answer(reply) {
    const request = this.#pending.get(reply.ref);
    // Joins are throttled, which is no reason to give one up.
    if (!request || (request.op === "join" && reply.error === "busy")) return;
    this.#pending.delete(reply.ref);
    if (request.sendings === 1 && request.op !== "step")
      this.roundTrips = [now() - request.sentAt, ...this.roundTrips].slice(0, LATENCY_SAMPLES);
    delete reply.ref;
    if (reply.ok) request.resolve(reply);
    else request.reject(new JostleError(reply.error, reply.message));
  }

  /**
   * Returns the bodies to send now, for the first time or again.
   * @param {(op: string) => boolean} maySend @param {number} patience
   */
  due(maySend, patience) {
    const at = now();
    const bodies = [];
    let oldest = Infinity;
    for (const request of this.#pending.values()) {
      if (!maySend(request.op)) continue;
      if (request.op !== "step") oldest = Math.min(oldest, request.number);
      // Any further ahead, and the daemon could forget the oldest ref and run its retry twice.
      if (request.number - oldest >= REMEMBERED_REFS) break;
      if (at - request.sentAt < patience) continue;
      request.sentAt = at;
      request.sendings++;
      bodies.push(request.body);
    }
    return bodies;
  }

  /** Gives up on old commands. A `step` that is under way takes as long as it takes. */
  expire() {
    const before = now() - COMMAND_TIMEOUT;
    /** @param {Request} request */
    const isOld = ({ madeAt, op, sendings }) => madeAt < before && !(op === "step" && sendings);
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

// ---- The client ---------------------------------------------------------------------------------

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
 * @property {Predictor} predictor
 * @property {Traits | undefined} traits
 * @property {Geometry | undefined} geometry
 * @property {string} geometryVersion
 * @property {Fields} state
 * @property {number} lastEvent
 * @property {boolean} hearsContacts Whether the latest join asked for them.
 * @property {boolean} hasNewSeat Its seat was lost and taken afresh, which is still to be told.
 */

const PROTOCOL = 1;
const UPKEEP_TIME = 50;
const ACK_TIME = 250;
const ACK_BYTES = 48 * 1024;
const INPUT_GAP = 8;
const IDLE_INTERVAL = 500;
const STALL_TIME = 1500;
const SILENCE_TIME = 6000;
const PROBE_TIME = 1000;
const REFETCH_GAP = 100;
const MAX_BACKOFF = 4000;
const MAX_LAG = 2000;
const MAX_PAGES = 10_000;
const PAGE_EVENTS = ["visibilitychange", "online", "pagehide", "pageshow"];
const NOTICES = ["event", "snapshot", "state", "geometry", "status"];
const JOIN_OPTIONS = [
  "room", "name", "role", "rate", "view", "events", "forecast", "resume", "remember", "predict",
];
const SEAT_OPS = ["join", "leave", "view", "ack"];

/** A connection to a daemon. `connect` makes one. */
class Client {
  #url;
  #credentials;
  /** @type {Status} */ #status = "connected";
  /** @type {Fields} */ #daemon = {};
  /** @type {Map<string, Set<(...details: any[]) => void>>} */ #listeners = new Map();
  /** @type {Membership | undefined} */ #member;
  #requests = new Requests();
  #holds = new Holds();
  #counts = { snapshots: 0, bytesReceived: 0, bytesSent: 0 };

  /** @type {Socket | undefined} */ #socket;
  #isOpen = false;
  #failures = 0;
  #inbound = new DelayLine((body) => this.#receive(body));
  #outbound = new DelayLine((body) => this.#socket?.send(body));
  #upkeepTimer = setInterval(() => this.#upkeep(), UPKEEP_TIME);
  /** @type {ReturnType<typeof setTimeout> | undefined} */ #inputTimer;

  #dialAt = 0;
  #unansweredSince = Infinity;
  #streamedAt = 0;
  #inputAt = -Infinity;
  #drawnAt = -Infinity;
  #probeAt = Infinity;
  #geometryAt = 0;
  #unackedBytes = 0;

  /** @param {ConnectOptions} options @param {string} url @param {(error?: Error) => void} done */
  constructor({ token, password }, url, done) {
    this.#url = url;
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

  /** @returns {Geometry | undefined} */
  get geometry() {
    return this.#member?.geometry;
  }

  /** The room's shared state. @returns {Fields} */
  get state() {
    return this.#member?.state ?? {};
  }

  /** @returns {Stats} */
  get stats() {
    const { jitter = 0, delay = 0 } = this.#member?.playback ?? {};
    return { latency: this.#requests.latency, jitter, delay, ...this.#counts };
  }

  /**
   * Listens for one kind of the room's events, for all ("event"), or for "snapshot", "state",
   * "geometry" or "status". Returns a function that stops it.
   * @param {string} kind @param {(...details: any[]) => void} listener
   */
  on(kind, listener) {
    const listeners = this.#listeners.get(kind) ?? new Set();
    const kinds = [...(this.#daemon.events ?? []), "gap", ...NOTICES];
    if (this.#daemon.events && !kinds.includes(kind))
      warn(`nothing is ever heard as "${kind}"; the kinds are ${kinds.join(", ")}`);
    this.#listeners.set(kind, listeners.add(listener));
    if (this.#member) this.#warnIfUnheard(this.#member.options, kind);
    return () => void listeners.delete(listener);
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
    for (const [kind, { size }] of this.#listeners) if (size) this.#warnIfUnheard(options, kind);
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
        predictor: new Predictor(this.#holds),
        traits: undefined,
        geometry: undefined,
        geometryVersion: "",
        state: {},
        lastEvent: 0,
        hearsContacts: false,
        hasNewSeat: false,
      };
      this.#upkeep();
    });
  }

  /** Gives up the seat, and stays connected. */
  async leave() {
    if (!this.#member) return;
    // It is refused if there was no seat to give up, which comes to the same.
    const left = this.#isOpen && this.#ask("leave").catch(() => {});
    this.#unseat("left", new JostleError("closed", "the client left the room"));
    await left;
  }

  /** Gives up the seat, and disconnects for good. */
  close() {
    if (this.#status === "closed") return;
    if (this.#member && this.#isOpen) this.#socket?.send('{"op":"leave"}');
    this.#hangUp();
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

  /** Limits snapshots to an area, or with no argument lifts the limit. @param {View} [area] */
  async view(area) {
    const member = this.#member;
    await this.#ask("view", area);
    if (member) member.options.view = area;
  }

  /**
   * Holds a force in newtons on a mover, by default your own. `[0, 0]` or null ends it.
   * @param {Vector | null} force @param {number | string} [mover]
   */
  push(force, mover) {
    this.#hold(FORCE.push, force, mover);
  }

  /**
   * Draws a mover, by default your own, to a point. null lets go.
   * @param {Vector | null} to @param {number | string} [mover]
   */
  pull(to, mover) {
    this.#hold(FORCE.pull, to, mover);
  }

  /** Holds a wind on every mover. `[0, 0]` or null ends it. @param {Vector | null} force */
  blow(force) {
    this.#hold(FORCE.blow, force);
  }

  /**
   * The world to draw now: interpolated, with your own mover predicted. The next call reuses its
   * movers.
   * @returns {World}
   */
  world() {
    const member = this.#member;
    const frame = member?.playback.newest;
    if (!member || !frame) return newWorld(undefined, 0, []);
    const at = (this.#drawnAt = now());
    const { playback, predictor, traits, geometry } = member;
    const world = playback.sample(at);
    if (world.me && geometry && member.options.predict !== false) {
      // An input acts on the whole of the tick in which it arrives: half a tick early, on average.
      const lead = this.#requests.latency - playback.meanOffset - 500 / frame.context.rate;
      predictor.apply(world.me, frame, traits, geometry, lead, at);
    }
    return world;
  }

  /** The newest snapshot, exactly as it came. It is yours to keep. @returns {World} */
  latest() {
    const frame = this.#member?.playback.newest;
    const movers = frame?.entries.map((entry, index) => place(newMover(entry), frame, index, 0));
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
    const change = lag + jitter / 2 - 2 * this.#inbound.lag - this.#inbound.jitter;
    this.#requests.roundTrips = this.#requests.roundTrips.map((old) => Math.max(old + change, 0));
    for (const line of [this.#inbound, this.#outbound])
      [line.lag, line.jitter] = [lag / 2, jitter / 2];
    this.#member?.playback.forgetArrivals();
  }

  // -- Telling the program

  /** @param {JoinOptions} options @param {string} kind */
  #warnIfUnheard({ events }, kind) {
    if (Array.isArray(events) && !events.includes(kind) && this.#daemon.events?.includes(kind))
      warn(`"${kind}" has a listener, but is not among the events that join asked for`);
  }

  /**
   * Contacts are many, so they are asked for only while something listens.
   * @param {JoinOptions} options
   */
  #needsContacts({ events }) {
    return !events && Boolean(this.#listeners.get("contact")?.size && this.#daemon.events);
  }

  /** @param {string} kind @param {any[]} details */
  #emit(kind, ...details) {
    for (const listener of [...(this.#listeners.get(kind) ?? [])]) {
      try {
        listener(...details);
      } catch (error) {
        // It is reported as uncaught, and the snapshot's other events are still delivered.
        queueMicrotask(() => {
          throw error;
        });
      }
    }
  }

  /** @param {Status} status @param {string} [reason] */
  #setStatus(status, reason) {
    if (status === this.#status || this.#status === "closed") return;
    this.#status = status;
    this.#emit("status", status, reason);
  }

  // -- The connection

  /** Runs on every message as well as on a timer, since a hidden page's timers hardly run. */
  #upkeep() {
    if (this.#status === "closed") return;
    const at = now();
    this.#requests.expire();
    if (at - this.#unansweredSince > SILENCE_TIME) this.#lose("the daemon has gone silent");
    if (!this.#socket && at >= this.#dialAt) this.#dial();
    if (!this.#isOpen) return;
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
    this.#dialAt = 0;
    this.#upkeep();
  };

  #dial() {
    if (this.#status === "closed") return;
    this.#unansweredSince = now();
    try {
      const socket = openSocket(this.#url, {
        opened: () => {
          if (socket !== this.#socket) return;
          this.#isOpen = true;
          if (!this.#member) this.#setStatus("connected");
          this.#upkeep();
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
    this.#isOpen = false;
    this.#unansweredSince = Infinity;
    this.#inbound.clear();
    this.#outbound.clear();
    socket?.close();
  }

  /** @param {string} why */
  #lose(why) {
    this.#hangUp();
    const backoff = Math.min(125 * 2 ** this.#failures, MAX_BACKOFF) * (0.5 + Math.random() / 2);
    this.#dialAt = now() + backoff;
    const neverConnected = this.#daemon.protocol === undefined;
    if (neverConnected)
      return this.#requests.reject(() => true, "disconnected", `${this.#url}: ${why}`);
    // Only a seat carries refs over to the next connection.
    const hasSeat = Boolean(this.#member?.you);
    this.#requests.reject(
      ({ op, sendings }) => op === "join" || op === "leave" || (sendings > 0 && !hasSeat),
      "disconnected",
      why,
    );
    if (this.#member) this.#member.stage = "needed";
    this.#setStatus("reconnecting", "disconnected");
    if (this.#failures++ === 0) this.#dial();
  }

  /** @param {Body} body */
  #send(body) {
    this.#counts.bytesSent += body.length;
    this.#outbound.put(body);
  }

  /** @param {Body} body */
  #receive(body) {
    this.#counts.bytesReceived += body.length;
    this.#unansweredSince = Infinity;
    this.#failures = 0;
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
    if (message.type === undefined) return this.#requests.answer(message);
    if (message.type !== "closed" || !member?.you) return;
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
      if (this.#isOpen) this.#sendRequests();
      else if (this.#dialAt === 0 && !this.#socket) this.#dial();
    });
  }

  #sendRequests() {
    // The rest wait for the seat, which decides their room, their rights and which are repeats.
    const isSeating = this.#member !== undefined && this.#member.stage !== "streaming";
    const patience = RETRY_TIME + this.#requests.latency;
    const maySend = (/** @type {string} */ op) => !isSeating || op === "join" || op === "leave";
    for (const body of this.#requests.due(maySend, patience)) {
      this.#unansweredSince = Math.min(this.#unansweredSince, now());
      this.#send(body);
    }
  }

  get #isPredicting() {
    return this.#member?.options.predict !== false && now() - this.#drawnAt < PROBE_TIME;
  }

  /** Measures the round trip, and reads what prediction needs, which the rules may change. */
  async #probe() {
    const member = this.#member;
    const mover = this.#isPredicting ? member?.you?.mover : undefined;
    this.#probeAt = Infinity;
    const reply = await (mover ? this.#ask("get", { mover }) : this.#ask("hello")).catch(() => {});
    if (member && mover && reply?.movers?.[0]?.mass > 0) member.traits = reply?.movers[0];
    this.#probeAt = now() + (mover ? PROBE_TIME : 2 * PROBE_TIME);
  }

  // -- The seat

  /** @param {Membership} member */
  #askForSeat(member) {
    const { room, name, role, rate, view, forecast = true } = member.options;
    member.hearsContacts = this.#needsContacts(member.options);
    const events = member.hearsContacts ? this.#daemon.events : member.options.events;
    const fields = { room, name, role, rate, view, events, forecast, resume: member.secret };
    const command = { op: "join", format: "binary", ...this.#credentials, ...fields };
    member.stage = "asked";
    // These are no promises, since the stream's first part may come before a promise could settle.
    this.#requests.add(
      command,
      (reply) => member === this.#member && this.#takeSeat(member, reply),
      (error) => member === this.#member && this.#missSeat(member, error),
    );
  }

  /** @param {Membership} member @param {Fields} reply */
  #takeSeat(member, { room, player, seat, mover, resume }) {
    const isNewSeat = resume !== member.secret;
    if (isNewSeat) {
      member.lastEvent = 0;
      member.playback = new Playback();
      member.hasNewSeat = Boolean(member.you);
      if (member.you) this.#requests.reject((r) => r.sendings > 0, "disconnected", "seat lost");
    }
    member.options.room = room;
    member.you = { room, player, seat, mover, resume };
    member.secret = resume;
    member.memory?.keep(resume, true);
    member.stage = "streaming";
    member.decoder = new Decoder();
    member.geometryVersion = "";
    this.#streamedAt = now();
    this.#holds.renew();
    this.#sendInput(member, false);
  }

  /** @param {Membership} member @param {JostleError} error */
  #missSeat(member, error) {
    const { view } = member.options;
    member.stage = "needed";
    if (error.code === "not_found" && member.you && view?.follow && view.follow !== "me")
      member.options.view = undefined; // The mover that it followed may be what is gone.
    else if (error.code === "not_found" && member.secret) member.secret = undefined;
    else if (!member.you || !["disconnected", "timeout"].includes(error.code))
      this.#unseat(error.code, error);
  }

  /** @param {string} reason @param {JostleError} error @param {Status} [status] */
  #unseat(reason, error, status = this.#isOpen ? "connected" : "reconnecting") {
    const member = this.#member;
    this.#member = undefined;
    if (member?.you) member.memory?.forget();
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
    // Resuming the seat is how a stream comes to have other events.
    if (!member.hearsContacts && this.#needsContacts(member.options)) member.stage = "needed";
    if (at - this.#inputAt >= ACK_TIME || this.#unackedBytes >= ACK_BYTES) this.#sendInput(member);
    const version = context && `${context.epoch}:${context.geometry}`;
    if (version && version !== member.geometryVersion && at >= this.#geometryAt)
      this.#fetchGeometry(member, version);
  }

  /** @param {Membership} member @param {string} version */
  async #fetchGeometry(member, version) {
    this.#geometryAt = Infinity;
    const geometry = await this.command("geometry").catch(() => {});
    this.#geometryAt = now() + REFETCH_GAP;
    if (!geometry || member !== this.#member) return;
    member.geometry = /** @type {Geometry} */ (geometry);
    member.geometryVersion = version;
    this.#announceSeat(member);
    this.#emit("geometry", geometry);
  }

  /** @param {Membership} member */
  #announceSeat(member) {
    if (member.stage !== "streaming" || !member.you || !member.geometry) return;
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

    const { frame, state, events } = snapshot;
    const previous = playback.newest;
    if (previous && previous.context.epoch !== frame.context.epoch) member.lastEvent = 0;
    playback.add(frame, this.#streamedAt);
    this.#counts.snapshots++;
    this.#followOwnMover(member, frame);
    this.#announceSeat(member);
    if (state && JSON.stringify(state) !== JSON.stringify(member.state))
      this.#emit("state", (member.state = state));
    for (const event of events) {
      if (!(event.seq > member.lastEvent) || member !== this.#member) continue;
      member.lastEvent = event.seq;
      if (!NOTICES.includes(event.event)) this.#emit(event.event, event);
      this.#emit("event", event);
    }
    if (member === this.#member) this.#emit("snapshot");
  }

  /** @param {Membership} member @param {Frame} frame */
  #followOwnMover(member, { context, entries, serial }) {
    const mover = context.mover || undefined;
    // A seat taken over from another page may have seen later serials than this one has made.
    const isBehind = isAfter(serial, this.#holds.serial);
    if (isBehind) this.#holds.serial = (serial + 1) >>> 0;
    if (member.you && (isBehind || mover !== member.you.mover)) {
      member.you = { ...member.you, mover };
      this.#holds.renew();
      this.#sendInput(member);
    }
    // A new mover, or one that has grown, will not have the mass that was last read.
    const own = entries[indexOfId(entries, context.mover)];
    const { id, radius = 0 } = member.traits ?? {};
    const isStale = own && (own.id !== id || Math.abs(own.radius / radius - 1) > 0.05);
    if (isStale && this.#isPredicting && this.#probeAt < Infinity)
      this.#probeAt = Math.min(this.#probeAt, now() + REFETCH_GAP);
  }

  /** @param {number} kind @param {Vector | null} vector @param {number | string} [mover] */
  #hold(kind, vector, mover) {
    let value = vector === null ? undefined : parseVector(vector);
    if (kind !== FORCE.pull && value?.[0] === 0 && value[1] === 0) value = undefined;
    const member = this.#member;
    if (!member) return;
    const entries = member.playback.newest?.entries;
    const id = typeof mover === "string" ? entries?.find((e) => e.look.name === mover)?.id : mover;
    const name = typeof mover === "string" ? mover : undefined;
    if (mover === undefined || (Number(id) > 0 && id === Number(id) >>> 0))
      this.#holds.set(kind, { id, name }, value, member.you?.mover);
    else if (value)
      throw new JostleError("not_found", `there is no mover ${JSON.stringify(mover)} in view`);
    else if (name) this.#holds.releaseNamed(kind, name);
    if (!this.#holds.isUnsent || member.stage !== "streaming") return;
    // A fast mouse must not flood the daemon: changes close together go as one.
    const wait = this.#inputAt + INPUT_GAP - now();
    if (wait <= 0) return this.#sendInput(member);
    this.#inputTimer ??= setTimeout(() => {
      this.#inputTimer = undefined;
      if (this.#holds.isUnsent && this.#member?.stage === "streaming")
        this.#sendInput(this.#member);
    }, Math.ceil(wait));
  }

  /** @param {Membership} member @param {boolean} [mayAskForKeyframe] A join brings one anyway. */
  #sendInput({ decoder }, mayAskForKeyframe = true) {
    const { n, parts, needsKeyframe } = decoder;
    this.#holds.isUnsent = false;
    this.#inputAt = now();
    this.#unackedBytes = 0;
    this.#send(this.#holds.encode({ n, parts, needsKeyframe: needsKeyframe && mayAskForKeyframe }));
  }
}

/** @typedef {Client} JostleClient */

/**
 * Connects to a daemon's web port. Once connected, the client reconnects by itself.
 * @param {ConnectOptions | string | URL} [where] Options, or just the `url`.
 * @returns {Promise<Client>}
 */
export function connect(where = {}) {
  return new Promise((resolve, reject) => {
    const options = typeof where === "string" || where instanceof URL ? { url: where } : where;
    warnOfUnknown("connect", options, ["url", "token", "password"]);
    /** @type {Client} */
    const client = new Client(options, socketUrl(options.url), (error) =>
      error ? reject(error) : resolve(client),
    );
  });
}
