// The package, as a user installs it.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdirSync, writeFileSync } from "node:fs";
import path from "node:path";
import test from "node:test";
import { promisify } from "node:util";
import { PATIENCE, ROOT, scratchFolder, startDaemon } from "./daemon.js";

const PROGRAM = `
  import { connect } from "jostle";
  const client = await connect({ url: process.argv[2] });
  await client.join();
  console.log(client.latest().find("boulder").name);
  client.close();
`;

test("npm pack installs, plays, and lets the process end", async (t) => {
  const cwd = scratchFolder(t);
  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args, { cwd, timeout: PATIENCE })).stdout.trim();
  writeFileSync(path.join(cwd, "package.json"), "{}");
  writeFileSync(path.join(cwd, "play.mjs"), PROGRAM);
  await run("npm", "pack", path.join(ROOT, "client/js"));
  await run("npm", "install", "--offline", "--no-audit", "./jostle-0.1.0.tgz");
  const installed = readdirSync(path.join(cwd, "node_modules/jostle")).sort();
  assert.deepEqual(installed, ["README.md", "jostle.js", "package.json"]);

  const daemon = await startDaemon(t, ["boulder"]);
  assert.equal(await run(process.execPath, "play.mjs", daemon.url), "boulder");
});
