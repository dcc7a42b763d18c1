// Measures the viewer's frames with 10,000 moving movers on screen. See docs/javascript.md.
import { DESKTOP, inViewer, PHONE, startBrowser, whenJoined } from "./browser.js";
import { startDaemon, withScope } from "./daemon.js";

const WARM_UP = 2000;
const DURATION = 10_000;
const GAS = { size: [265, 150], movers: [{ count: 10_000, speed: 6, bounce: 1, friction: 0 }] };

async function frameGaps(_viewer, duration) {
  const nextFrame = () => new Promise(requestAnimationFrame);
  const times = [await nextFrame()];
  while (times.at(-1) - times[0] < duration) times.push(await nextFrame());
  return times.slice(1).map((time, index) => time - times[index]);
}

await withScope(async (t) => {
  const daemon = await startDaemon(t, [GAS]);
  const open = await startBrowser(t);
  console.log("| Window | Frames a second | p99 gap | Page's CPU a frame |\n|---|---|---|---|");
  for (const device of [DESKTOP, PHONE]) {
    const page = await open(daemon.url, device);
    await whenJoined(page);
    await inViewer(page, frameGaps, WARM_UP);
    const tools = await page.context().newCDPSession(page);
    await tools.send("Performance.enable", { timeDomain: "threadTicks" });
    const gaps = (await inViewer(page, frameGaps, DURATION)).sort((a, b) => a - b);
    const { metrics } = await tools.send("Performance.getMetrics");
    const cpu = (1000 * metrics.find(({ name }) => name === "TaskDuration").value) / gaps.length;
    const rate = (1000 * gaps.length) / gaps.reduce((sum, gap) => sum + gap);
    const { viewport, deviceScaleFactor = 1 } = device;
    const size = `${viewport.width} × ${viewport.height} at ${deviceScaleFactor}×`;
    const p99 = gaps[Math.floor(0.99 * gaps.length)];
    console.log(`| ${size} | ${rate.toFixed(0)} | ${p99.toFixed(0)} ms | ${cpu.toFixed(1)} ms |`);
    await page.context().close();
  }
});
