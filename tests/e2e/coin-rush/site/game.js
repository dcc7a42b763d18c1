// The page: a menu, and the match on a canvas. The daemon serves jostle.js beside this file.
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
  if (status === "connected" && reason && !byId("match").hidden) showMenu("The match has ended.");
});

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

/** @type {Map<string, HTMLImageElement>} */
const pictures = new Map();

/** Undefined until it has loaded. @param {string | undefined} path */
function picture(path) {
  if (!path) return undefined;
  if (!pictures.has(path)) pictures.set(path, Object.assign(new Image(), { src: path }));
  return pictures.get(path)?.naturalWidth ? pictures.get(path) : undefined;
}

const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));

/** In the mover's own frame. @param {import("./jostle.js").Mover} mover */
function drawMover({ shape, radius, sprite, color = "white" }) {
  const [width, height] = [shape].flat()[0]?.box ?? [2 * radius, 2 * radius];
  const image = picture(sprite);
  if (image) return pen.drawImage(image, -width / 2, -height / 2, width, height);
  pen.fillStyle = color;
  pen.beginPath();
  pen.arc(0, 0, radius, 0, 2 * Math.PI);
  pen.fill();
}

function draw() {
  requestAnimationFrame(draw);
  if (!client.geometry) return;
  // From here on the pen is in metres. The world's y points up, and the canvas's down.
  const { size: [width, height], background } = client.geometry;
  const scale = Math.min(canvas.width / width, canvas.height / height);
  pen.reset();
  pen.scale(scale, scale);
  const floor = picture(background);
  if (floor) pen.drawImage(floor, 0, 0, width, height);
  Object.assign(pen, { font: "0.8px system-ui, sans-serif", textAlign: "center" });
  for (const mover of client.world().movers) {
    pen.save();
    pen.translate(mover.x, height - mover.y);
    pen.fillStyle = "white";
    if (mover.label) pen.fillText(mover.label, 0, -mover.radius - 0.4);
    pen.rotate(-mover.angle);
    drawMover(mover);
    pen.restore();
  }
}

draw();
