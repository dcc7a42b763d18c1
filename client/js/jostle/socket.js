// A WebSocket to the daemon, in a browser or in Node, and a way to make it slow.
import { JostleError } from "./error.js";
import { host, isHidden, now } from "./helpers.js";
import { NodeSocket } from "./node-socket.js";

/** @typedef {string | Uint8Array} Body */
/** @typedef {{send(body: Body): void, close(): void}} Socket */
/** @typedef {{opened(): void, received(body: Body): void, closed(why: string): void}} Handlers */

const MAX_DELAYED = 4096;

/** @param {string | URL | undefined} address */
export function socketUrl(address) {
  const isServed = /^https?:/.test(import.meta.url);
  const text = String(address ?? (isServed ? new URL("..", import.meta.url) : "127.0.0.1:7701"));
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

/** @param {unknown} url @returns {url is string} */
export function isSocketUrl(url) {
  return typeof url === "string" && /^wss?:\/\//.test(url);
}

const isNode = host.process?.versions?.node && !host.document && !host.Deno && !host.Bun;
// Node's own WebSocket can only be asked to close, so on a dead link it keeps the process alive.
const UNFIT_WEBSOCKET = isNode ? host.WebSocket : undefined;

/** @param {string} url @param {Handlers} handlers @returns {Socket} */
export function openSocket(url, handlers) {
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

/** Simulates one direction of a slow link. Like TCP, it keeps the order. */
export class DelayLine {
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
