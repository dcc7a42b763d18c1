// Opens pages in real Chromium: $CHROMIUM, or the one on the PATH.
import assert from "node:assert/strict";
import { chromium } from "playwright-core";
import { atEnd, findProgram, PATIENCE, startDaemon, until } from "./daemon.js";

export const DESKTOP = { viewport: { width: 1280, height: 800 } };
export const PHONE = {
  viewport: { width: 390, height: 760 },
  deviceScaleFactor: 2,
  isMobile: true,
  hasTouch: true,
};

// Returns a function that opens a page. An uncaught error or a breach of policy fails the test.
export async function startBrowser(t) {
  const args = ["--disable-gpu", "--disable-quic"];
  const executablePath = process.env.CHROMIUM ?? findProgram("chromium", "chromium-browser");
  const browser = await chromium.launch({ executablePath, args });
  const faults = [];
  atEnd(t, async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });
  return async (url, device = DESKTOP) => {
    const context = await browser.newContext(device);
    context.setDefaultTimeout(PATIENCE);
    context.on("weberror", (error) => faults.push(error.error().stack));
    context.on("console", (line) => /Policy/.test(line.text()) && faults.push(line.text()));
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

// Runs a function of the viewer's shared state in the page.
export async function inViewer(page, read, argument) {
  const viewer = await page.evaluateHandle("import('./main.js').then((main) => main.viewer)");
  const value = await viewer.evaluate(read, argument);
  await viewer.dispose();
  return value;
}

export const whenJoined = (page) =>
  until(() => inViewer(page, ({ client, world }) => world.epoch && client.geometry && client.you));

// Where a point of the room is on the page.
export const onPage = (page, point) =>
  inViewer(page, ({ camera }, [x, y]) => {
    const { left, top } = document.getElementById("stage").getBoundingClientRect();
    return [left + camera.screenX(x), top + camera.screenY(y)];
  }, point);

export const shows = (page, selector, text) =>
  until(async () => (await page.textContent(selector)).includes(text));

// As a person does: a click, keys in place of what was there, and Enter.
export async function typeInto(page, selector, text) {
  await page.click(selector);
  await page.keyboard.press("Control+a");
  await page.keyboard.type(`${text}\n`);
}

export async function visit(t, scenes, query = "", device = undefined, flags = []) {
  const daemon = await startDaemon(t, scenes, flags);
  const open = await startBrowser(t);
  const page = await open(daemon.url + query, device);
  return { daemon, open, page, you: await whenJoined(page), admin: await daemon.admin() };
}
