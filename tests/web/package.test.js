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

const TYPED_PROGRAM = `
  import { connect, JostleError, type Mover } from "jostle";
  const client = await connect("localhost:7701");
  const me: Mover | undefined = client.world().me;
  const code: string = new JostleError("full", "no seat").code;
  // @ts-expect-error: a name is text
  await client.join({ name: 3 });
  const anything: number = client.state.whatever;
  const typed = await connect<{ score: number[] }>();
  typed.onState("score", (score) => score?.join(":"));
  // @ts-expect-error: there is no such key
  typed.onState("scroe", () => {});
  // @ts-expect-error: a score is no text
  const wrong: string | undefined = typed.state.score;
`;

test("the package's .d.ts files are up to date: npm run types", async (t) => {
  const fresh = path.join(scratchFolder(t), "types");
  await promisify(execFile)(path.join(ROOT, "scripts/types.sh"), [fresh]);
  await assert.doesNotReject(
    promisify(execFile)("diff", ["-r", fresh, path.join(ROOT, "client/js/types")]),
  );
});

test("npm pack installs, has types, plays, and lets the process end", async (t) => {
  const cwd = scratchFolder(t);
  const run = async (program, ...args) =>
    (await promisify(execFile)(program, args, { cwd, timeout: PATIENCE })).stdout.trim();
  writeFileSync(path.join(cwd, "package.json"), "{}");
  writeFileSync(path.join(cwd, "play.mjs"), PROGRAM);
  await run("npm", "pack", path.join(ROOT, "client/js"));
  await run("npm", "install", "--offline", "--no-audit", "./jostle-0.2.0.tgz");
  const installed = readdirSync(path.join(cwd, "node_modules/jostle")).sort();
  assert.deepEqual(installed, ["README.md", "jostle", "jostle.js", "package.json", "types"]);
  writeFileSync(path.join(cwd, "typed.mts"), TYPED_PROGRAM);
  await run(path.join(ROOT, "node_modules/.bin/tsc"), "typed.mts", "--strict", "--noEmit",
    "--target", "es2022", "--module", "nodenext");

  const daemon = await startDaemon(t, ["boulder"]);
  assert.equal(await run(process.execPath, "play.mjs", daemon.url), "boulder");
});
