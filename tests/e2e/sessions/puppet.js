// Drives the JavaScript client from standard input, for test_sessions.py.
import { createInterface } from "node:readline";
import { connect } from "../../../client/js/jostle.js";

const report = (fields) => console.log(JSON.stringify(fields));
const client = await connect({ url: process.argv[2], token: process.env.JOSTLE_TOKEN });

let seat;
function reportSeat() {
  if (client.status !== "joined") return;
  const now = [client.you.player, client.latest().epoch];
  if (String(now) !== String(seat)) report({ seat: (seat = now) });
}
client.on("event", (event) => report({ event }));
client.on("snapshot", reportSeat);
client.on("status", (status) => (status === "connected" ? report({ ended: true }) : reportSeat()));

const send = ({ op, ...fields }) =>
  (op === "view" ? client.view(fields) : client.command(op, fields)).then(
    (reply) => report({ reply: { ...reply, ok: true } }),
    ({ code }) => report({ reply: { ok: false, error: code } }),
  );

for await (const line of createInterface({ input: process.stdin })) {
  const [, verb, rest] = /(\w+) (.*)/.exec(line);
  if (verb === "join") await client.join({ name: rest });
  else if (verb === "push") client.push([Number(rest), 0]);
  else if (verb === "look") report({ sees: Boolean(client.latest().find(rest)) });
  else send(JSON.parse(rest));
}
client.close();
