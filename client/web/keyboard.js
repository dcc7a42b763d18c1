// The keyboard. Held keys go by their place, so that WASD is a cross in every layout.
import { byId } from "./dom.js";
import { visibleMovers } from "./movers.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */

// Right, left, up, down.
const PUSH_KEYS = [
  ["KeyD", "ArrowRight"], ["KeyA", "ArrowLeft"], ["KeyW", "ArrowUp"], ["KeyS", "ArrowDown"],
];
const BLOW_KEYS = [["KeyL"], ["KeyJ"], ["KeyI"], ["KeyK"]];
const HELD_KEYS = [...PUSH_KEYS, ...BLOW_KEYS].flat();
const REPEATING_KEYS = ["+", "=", "-", "."];
const ZOOM_STEP = 1.25;

/**
 * Whether the focused control has a use for this key. A list or a slider keeps the focus after it
 * is clicked, but takes the arrows only from someone who came to it with Tab.
 * @param {KeyboardEvent} event @param {boolean} cameByTab
 */
function isForControl({ target, code }, cameByTab) {
  const isSlider = target instanceof HTMLInputElement && target.type === "range";
  if (isSlider) return cameByTab && /^Arrow/.test(code);
  if (target instanceof HTMLSelectElement) return cameByTab && /^(Arrow|Space|Enter)/.test(code);
  if (target instanceof HTMLButtonElement) return code === "Space" || code === "Enter";
  return target instanceof HTMLInputElement;
}

/** @param {Viewer} viewer */
function selectNext(viewer) {
  const movers = visibleMovers(viewer);
  viewer.selected = (movers.find(({ id }) => id > (viewer.selected ?? 0)) ?? movers[0])?.id;
}

/**
 * @param {Viewer} viewer @param {import("./toolbar.js").Toolbar} toolbar
 * @param {import("./timeline.js").Timeline} timeline @param {() => void} steer
 */
export function startKeyboard(viewer, toolbar, timeline, steer) {
  /** @type {Set<string>} */ const held = new Set();
  /** @param {string[][]} keys @returns {[number, number]} */
  const directionOf = (keys) => {
    const [right, left, up, down] = keys.map((codes) => Number(codes.some((c) => held.has(c))));
    return [right - left, up - down];
  };
  /** @param {boolean} isShifted */
  const update = (isShifted) => {
    viewer.keyPush = directionOf(PUSH_KEYS);
    viewer.keyBlow = directionOf(BLOW_KEYS);
    viewer.pushesSelected = isShifted;
    steer();
  };

  const letGo = () => {
    held.clear();
    viewer.pressed.clear();
  };

  /** @type {Record<string, (() => void) | undefined>} */
  const commands = {
    " ": () => viewer.client.geometry?.replay && timeline.togglePause(),
    "+": () => viewer.camera.zoomBy(ZOOM_STEP),
    "=": () => viewer.camera.zoomBy(ZOOM_STEP),
    "-": () => viewer.camera.zoomBy(1 / ZOOM_STEP),
    "0": () => (viewer.camera.mode = "fit"),
    ".": () => timeline.step(),
    p: () => timeline.togglePause(),
    f: () => viewer.toggleFollow(),
    t: () => (viewer.showsTrails = !viewer.showsTrails),
    n: () => selectNext(viewer),
    "?": () => byId("show-about").click(),
    escape: () => (viewer.selected = undefined),
    enter: () => {
      toolbar.showPanel(true);
      byId("chat-text").focus();
    },
  };

  let cameByTab = false;
  addEventListener("pointerdown", () => (cameByTab = false));
  addEventListener("keydown", (event) => {
    // A letter of another alphabet counts as the Latin one in its place.
    const place = /^[^ -~]$/.test(event.key) && /^Key(.)$/.exec(event.code);
    const key = (place ? place[1] : event.key)?.toLowerCase();
    cameByTab ||= key === "tab";
    if (document.querySelector("dialog[open]")) return;
    if (key === "escape" && event.target instanceof HTMLElement) event.target.blur();
    if (event.ctrlKey || event.metaKey || event.altKey || isForControl(event, cameByTab)) return;
    // A list that kept the focus would take the letter as a choice among its items.
    if (event.target instanceof HTMLSelectElement && !["tab", "shift"].includes(key))
      event.target.blur();
    if (timeline.takeKey(event.code)) return event.preventDefault();
    const digit = /^Digit([1-9])$/.exec(event.code);
    const action = digit ? Number(digit[1]) - 1 : key === " " ? 0 : undefined;
    if (action !== undefined) viewer.pressed.set(event.code, action);
    const command = commands[key];
    if (HELD_KEYS.includes(event.code)) held.add(event.code);
    else if (!command && !digit && key !== "shift") return;
    else if (!event.repeat || REPEATING_KEYS.includes(key)) command?.();
    event.preventDefault();
    update(event.shiftKey);
  });
  addEventListener("keyup", (event) => {
    // An open list takes the key that closes it, so only its release comes here.
    if (event.key === "Escape" && event.target instanceof HTMLSelectElement) event.target.blur();
    // macOS sends no keyup for keys let go under the command key.
    if (event.key === "Meta") letGo();
    held.delete(event.code);
    viewer.pressed.delete(event.code);
    update(event.shiftKey);
  });
  addEventListener("blur", () => {
    letGo();
    update(false);
  });
}
