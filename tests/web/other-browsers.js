// Firefox and WebKit, behind the few calls that a test needs of a page.
import { existsSync, readdirSync } from "node:fs";
import puppeteer from "puppeteer-core";
import { atEnd, findProgram, freePorts, runProgram, scratchFolder, until } from "./daemon.js";

const SIZE = { width: 1280, height: 800 };
const WEBDRIVER_KEYS = { ArrowRight: "\ue014", Enter: "\ue007" };

export async function openInFirefox(t, url) {
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath: findProgram("firefox-esr", "firefox"),
    defaultViewport: SIZE,
    env: { ...process.env, HOME: scratchFolder(t) },
  });
  atEnd(t, () => browser.close());
  const page = await browser.newPage();
  await page.goto(url);
  return {
    evaluate: (script) => page.evaluate(script),
    down: (key) => page.keyboard.down(key),
    up: (key) => page.keyboard.up(key),
    screenshot: () => page.screenshot(),
  };
}

function findMiniBrowser() {
  const placeIn = (folder) => `/usr/lib/${folder}/webkit2gtk-4.1/MiniBrowser`;
  return readdirSync("/usr/lib").map(placeIn).find(existsSync);
}

// WebKitGTK has no headless mode.
async function startScreen(t) {
  const screen = `${SIZE.width}x${SIZE.height}x24`;
  const server = runProgram(t, findProgram("Xvfb"),
    ["-displayfd", "1", "-nolisten", "tcp", "-screen", "0", screen]);
  return `:${(await until(() => /^(\d+)\n/m.exec(server.output)))[1]}`;
}

export async function openInWebKit(t, url) {
  const [port] = await freePorts(1);
  const env = { ...process.env, DISPLAY: await startScreen(t), HOME: scratchFolder(t) };
  runProgram(t, findProgram("WebKitWebDriver"), ["--host=127.0.0.1", `--port=${port}`], env);
  const ask = async (method, path, body) => {
    const address = `http://127.0.0.1:${port}${path}`;
    const headers = { "Content-Type": "application/json" };
    const reply = await fetch(address, { method, headers, body: JSON.stringify(body) });
    const { value } = await reply.json();
    if (value?.error) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  };
  await until(() => ask("GET", "/status").catch(() => false));
  const options = { binary: findMiniBrowser(), args: ["--automation"] };
  const capabilities = { alwaysMatch: { "webkitgtk:browserOptions": options } };
  const session = `/session/${(await ask("POST", "/session", { capabilities })).sessionId}`;
  atEnd(t, () => ask("DELETE", session));
  await ask("POST", `${session}/url`, { url });
  const press = (type, key) => {
    const actions = [{ type, value: WEBDRIVER_KEYS[key] ?? key }];
    return ask("POST", `${session}/actions`, { actions: [{ type: "key", id: "keys", actions }] });
  };
  return {
    evaluate: (script) =>
      ask("POST", `${session}/execute/sync`, { script: `return ${script}`, args: [] }),
    down: (key) => press("keyDown", key),
    up: (key) => press("keyUp", key),
    screenshot: async () => Buffer.from(await ask("GET", `${session}/screenshot`), "base64"),
  };
}
