// The WebSocket that the client brings for Node 18 and 20, against frames made by hand.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import http from "node:http";
import test from "node:test";
import { setImmediate as nextTurn } from "node:timers/promises";
import { connect } from "../../client/js/jostle.js";
import { atEnd, listen, until } from "./daemon.js";

delete globalThis.WebSocket;

const unmask = (frame) => frame.subarray(6).map((byte, index) => byte ^ frame[2 + (index & 3)]);

// Calls `answer` with the socket and the ref of the first command.
async function serve(t, answer, magic = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11") {
  const server = http.createServer().on("upgrade", ({ headers }, socket) => {
    atEnd(t, () => socket.destroy());
    const proof = createHash("sha1").update(headers["sec-websocket-key"] + magic).digest("base64");
    socket.setNoDelay(true).on("error", () => {});
    socket.write("HTTP/1.1 101 Switching\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n");
    socket.write(`Sec-WebSocket-Accept: ${proof}\r\n\r\n`);
    socket.once("data", (frame) => frame[0] === 0x81 && answer(socket, JSON.parse(unmask(frame))));
  });
  atEnd(t, () => server.close());
  return `127.0.0.1:${await listen(server)}`;
}

test("fragments of every size are joined, and a ping between them is answered", async (t) => {
  const release = "é".repeat(40_000);
  const sent = [];
  const url = await serve(t, async (socket, { ref }) => {
    socket.on("data", (frame) => sent.push(frame));
    const body = Buffer.from(JSON.stringify({ ok: true, protocol: 1, release, ref }));
    const rest = Buffer.alloc(8);
    rest.writeBigUInt64BE(BigInt(body.length - 305));
    for (const byte of [0x01, 5, ...body.subarray(0, 5), 0x89, 1, 42, 0x00, 126, 1, 44]) {
      socket.write(Uint8Array.of(byte));
      await nextTurn();
    }
    const last = [Uint8Array.of(0x80, 127), rest, body.subarray(305)];
    socket.write(Buffer.concat([body.subarray(5, 305), ...last]));
  });
  const client = await connect({ url });
  atEnd(t, () => client.close());
  assert.equal(client.daemon.release, release);
  const pong = await until(() => sent.find((frame) => frame[0] === 0x8a));
  assert.equal(unmask(pong)[0], 42);
});

test("an endless frame and a false handshake end the connection", async (t) => {
  const endless = Uint8Array.of(0x82, 127, ...new Array(8).fill(127));
  const flooding = await serve(t, (socket) => socket.write(endless));
  await assert.rejects(connect({ url: flooding }), { code: "disconnected", message: /malformed/ });
  const impostor = await serve(t, () => {}, "wrong");
  await assert.rejects(connect({ url: impostor }), { message: /not a WebSocket/ });
});
