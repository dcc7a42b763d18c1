// The page and its prediction in Firefox and WebKit, at 150 ms. $SCREENSHOTS names a folder.
import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import test from "node:test";
import { startDaemon, startRelay, until } from "./daemon.js";
import { openInFirefox, openInWebKit } from "./other-browsers.js";

const YARD = {
  size: [24, 14],
  movers: [{ name: "crate", at: [9, 7], shape: { box: [2, 3] }, damping: 3, color: "#ff8000" }],
  player: { at: [4, 7], radius: 1, mass: 5, damping: 3, max_force: 30 },
};

for (const [name, open] of Object.entries({ Firefox: openInFirefox, WebKit: openInWebKit })) {
  test(`${name} draws the room, predicts a push, and resumes its seat`, async (t) => {
    const daemon = await startDaemon(t, [YARD]);
    const [admin, relay] = [await daemon.admin(), await startRelay(t, daemon, () => 75)];
    const page = await open(t, relay.url);
    const read = (reader) =>
      page.evaluate(`import("/main.js").then((main) => (${reader})(main.viewer))`);
    // WebKit lets an import finish while the module is still waiting at its top level.
    await until(() => read(({ world }) => world.me?.predicted).catch(() => false));
    const player = await read(({ client }) => client.you.player);

    await page.down("ArrowRight");
    const pushing = await until(() => read(({ world }) => {
      const { me, ahead, tick } = world;
      const crate = world.find("crate");
      return crate.predicted && crate.x > 9.5 && { gap: crate.x - me.x, lead: ahead - tick };
    }));
    assert.ok(pushing.gap > 1.9 && pushing.lead > 6, JSON.stringify(pushing));
    // The page is ahead of the daemon.
    await until(async () => (await admin.command("get", { mover: "crate" })).movers[0].at[0] > 9);
    await page.up("ArrowRight");
    if (process.env.SCREENSHOTS)
      writeFileSync(`${process.env.SCREENSHOTS}/${name}.png`, await page.screenshot());

    await until(() => read(({ world, camera }) => {
      const { x, y } = world.find("crate");
      const place = [camera.screenX(x), camera.screenY(y + 1)].map((at) => at * devicePixelRatio);
      const pen = document.getElementById("stage").getContext("2d");
      const [red, , blue] = pen.getImageData(...place, 1, 1).data;
      return red > 2 * blue;
    }));

    // It could be back between two looks at its status.
    await read(({ client }) => {
      window.statuses = [];
      return Boolean(client.on("status", (status) => window.statuses.push(status)));
    });
    relay.cut();
    await until(() => read(() => window.statuses.includes("joined")));
    assert.equal(await read(() => window.statuses[0]), "reconnecting");
    await until(() => read(({ world }) => world.me?.predicted));
    assert.equal(await read(({ client }) => client.you.player), player);
  });
}
