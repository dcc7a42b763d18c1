// The client and the viewer among the daemons of a cluster.
import assert from "node:assert/strict";
import test from "node:test";
import { inViewer, startBrowser, whenJoined } from "./browser.js";
import { startDaemon, startRedis, until } from "./daemon.js";

const DUEL = { max_players: 2, matches: {}, player: {} };

async function startCluster(t, scenes, count) {
  const flags = await startRedis(t);
  const daemons = [];
  while (daemons.length < count) daemons.push(await startDaemon(t, scenes, flags));
  for (const daemon of daemons) await (await daemon.client()).command("nodes");
  return { flags, daemons };
}

test("commands and joins go wherever they are sent", async (t) => {
  const { daemons } = await startCluster(t, [DUEL], 2);
  const admin = await daemons[1].admin();
  await admin.command("open", { room: "other", scene: "scene" });
  const rooms = Array.from({ length: 40 }, (_, index) => (index % 2 ? "other" : "scene"));
  await Promise.all(rooms.map((room) => admin.command("spawn", { room })));
  for (const room of ["scene", "other"])
    assert.equal((await admin.command("get", { room })).count, 20);

  const [host, guest] = [await daemons[0].client(), await daemons[1].client()];
  const seat = await host.join({ scene: "scene", private: true });
  assert.equal((await guest.join({ code: seat.code })).room, seat.room);
  const here = (await host.command("hello")).node;
  const far = (await host.command("rooms")).rooms.find(({ node }) => node !== here);
  await assert.rejects(host.command("get", { room: far.name }), { code: "moved" });
});

test("a player loses no event in a rolling restart, and no seat in a crash", async (t) => {
  const { flags, daemons } = await startCluster(t, [DUEL], 2);
  const client = await daemons[1].client();
  const seat = await client.join({ room: "scene" });
  const heard = [];
  client.on("message", ({ data }) => heard.push(data));
  let said = 0;
  let goesOn = true;
  const talking = (async () => {
    while (goesOn) {
      await client.say(said++);
      await new Promise((resolve) => setTimeout(resolve, 40));
    }
  })();
  for (const [index, daemon] of daemons.entries()) {
    const before = said;
    await daemon.stop();
    daemons[index] = await startDaemon(t, [DUEL], flags, daemon.ports);
    await until(() => said > before + 10);
  }
  goesOn = false;
  await talking;
  await until(() => heard.length >= said);
  assert.deepEqual(heard, [...Array(said).keys()]);

  await daemons[0].kill();
  await until(() => client.status === "reconnecting");
  await until(() => client.status === "joined");
  assert.deepEqual([client.you.player, client.you.resume], [seat.player, seat.resume]);
});

test("the viewer plays on when the daemon that served it has gone", async (t) => {
  const { daemons } = await startCluster(t, ["playground"], 2);
  const page = await (await startBrowser(t))(daemons[0].url);
  const you = await whenJoined(page);
  await daemons[0].stop();
  const admin = await daemons[1].admin();
  await until(() => inViewer(page, ({ client }) => client.status === "joined"));
  await page.keyboard.down("ArrowRight");
  await until(async () =>
    (await admin.command("pushes")).pushes.some(({ mover }) => mover === you.mover));
});
