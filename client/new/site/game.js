// The page: a menu, the controls and the match. The daemon serves jostle.js beside this file.
import { draw } from "./draw.js";
import { connect } from "./jostle.js";

const FORCE = 60; // N: the runner's max_force
const KEYS = { right: ["ArrowRight", "KeyD"], left: ["ArrowLeft", "KeyA"], up: ["ArrowUp", "KeyW"],
  down: ["ArrowDown", "KeyS"] };

/** @param {string} id @returns {any} */
const byId = (id) => document.getElementById(id);
const client = await connect();

// The menu

/** @param {string} [problem] */
async function showMenu(problem = "") {
  byId("menu").hidden = false;
  byId("match").hidden = true;
  byId("problem").textContent = problem;
  // Names come from other players, so they go into the page as text and never as HTML.
  const { rows } = await client.board("wins");
  byId("board").replaceChildren(...rows.map(({ name, score }) =>
    Object.assign(document.createElement("li"), { textContent: `${name}: ${score}` })));
}

/** @param {import("./jostle.js").JoinOptions} where */
async function play(where) {
  localStorage.setItem("name", byId("name").value);
  try {
    const { code } = await client.join({ ...where, name: byId("name").value || undefined });
    // A refresh then comes back to this match.
    history.replaceState(null, "", code ? `?code=${code}` : "?play");
    byId("invite").href = location.href;
    byId("invite").textContent = code ? `Code ${code}: share this link` : "";
    byId("menu").hidden = true;
    byId("match").hidden = false;
  } catch (error) {
    history.replaceState(null, "", location.pathname);
    showMenu(/** @type {Error} */ (error).message);
  }
}

byId("name").value = localStorage.getItem("name") ?? "";
byId("play").onclick = () => play({ scene: "game" });
byId("private").onclick = () => play({ scene: "game", private: true });
byId("join").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  play({ code: byId("code").value.trim() });
};
client.on("status", (status, reason) => {
  byId("offline").hidden = status !== "reconnecting";
  if (status === "connected" && reason && !byId("match").hidden) showMenu("The match has ended.");
});

// With --watch, a mistake in the scene or the rules shows until a save mends it.
client.on("error", ({ message }) => (byId("mistake").textContent = message));
client.on("mended", () => (byId("mistake").textContent = ""));

const address = new URLSearchParams(location.search);
if (address.has("code")) play({ code: address.get("code") ?? "" });
else if (address.has("play")) play({ scene: "game" });
else showMenu();

// The controls: the keys, or a finger that the runner follows.

/** @type {Set<string>} */
const held = new Set();
/** @param {string[]} codes */
const isHeld = (codes) => Number(codes.some((code) => held.has(code)));

function steer() {
  const { right, left, up, down } = KEYS;
  client.push([FORCE * (isHeld(right) - isHeld(left)), FORCE * (isHeld(up) - isHeld(down))]);
  client.input({ buttons: held.has("Space") ? ["dash"] : [] });
}

addEventListener("keydown", ({ code }) => (held.add(code), steer()));
addEventListener("keyup", ({ code }) => (held.delete(code), steer()));
addEventListener("blur", () => (held.clear(), steer()));

/** @type {HTMLCanvasElement} */
const canvas = byId("world");
canvas.onpointerdown = canvas.onpointermove = canvas.onpointerup = (pointer) => {
  const [width, height] = client.geometry?.size ?? [1, 1];
  const scale = Math.min(canvas.clientWidth / width, canvas.clientHeight / height);
  const x = width / 2 + (pointer.offsetX - canvas.clientWidth / 2) / scale;
  const y = height / 2 - (pointer.offsetY - canvas.clientHeight / 2) / scale;
  client.pull(pointer.buttons ? [x, y] : null);
};

// The match

client.on("state", ({ coins = [], winner, collected }) => {
  byId("scores").textContent = coins.map((/** @type {any[]} */ row) => row.join(" ")).join(" · ");
  byId("news").textContent = winner ? `${winner} wins!` : `${collected ?? 0} collected in all`;
});

const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

requestAnimationFrame(function frame() {
  requestAnimationFrame(frame);
  if (client.geometry) draw(pen, client.geometry, client.world());
});
