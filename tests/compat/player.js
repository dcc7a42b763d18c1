// Plays through the module that it is given until the room is paused, and prints what it sees.
const [module, url] = process.argv.slice(2);
const client = await (await import(module)).connect({ url });
await client.join({ name: "old" });
client.push([30, 0]);
await new Promise((resolve) => client.on("snapshot", () => client.latest().paused && resolve()));
const { tick, movers } = client.latest();
const seen = movers.map(({ id, x, y, vx, vy, radius, label }) =>
  ({ id, at: [x, y], velocity: [vx, vy], radius, label }));
console.log(JSON.stringify({ tick, state: client.state, movers: seen }));
// Its mover must stay until the test has looked.
process.stdin.on("end", () => client.close()).resume();
