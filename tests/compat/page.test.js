// The released example page, which imports today's /jostle.js.
import { readFileSync } from "node:fs";
import http from "node:http";
import test from "node:test";
import { shows, startBrowser } from "../web/browser.js";
import { atEnd, listen, startDaemon, until } from "../web/daemon.js";

test("its example page shows the score, and steers", async (t) => {
  const daemon = await startDaemon(t, ["hockey"]);
  const html = readFileSync(`${process.env.JOSTLE_RELEASED}/docs/examples/game.html`, "utf8")
    .replace("http://127.0.0.1:7701/", daemon.url);
  const site = http.createServer((_, out) => out.setHeader("Content-Type", "text/html").end(html));
  atEnd(t, () => site.close());
  const page = await (await startBrowser(t))(`http://127.0.0.1:${await listen(site)}/`);
  await shows(page, "h1", "0 : 0");
  const admin = await daemon.admin();
  // The score comes with the first snapshot, and the page takes keys only once it has joined.
  await page.waitForFunction("onkeydown !== null");
  await page.keyboard.down("ArrowUp");
  await until(async () => (await admin.command("pushes")).pushes[0]?.force[1] > 0);
});
