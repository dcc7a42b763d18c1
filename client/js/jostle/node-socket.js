// A WebSocket client for Node.
import { concatenate, fromUtf8, host, toUtf8 } from "./helpers.js";

/** @import {Body, Handlers} from "./socket.js" */

const MAX_MESSAGE_BYTES = 1 << 20;
const OPCODE = { text: 1, binary: 2, close: 8, ping: 9, pong: 10 };

/** Takes the name as a variable, so that bundlers leave it alone. @param {string} name */
const importFromNode = (name) => import(/* webpackIgnore: true */ /* @vite-ignore */ name);

/** The client's half of RFC 6455, for Node. */
export class NodeSocket {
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
