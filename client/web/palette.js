// The canvas's colours. All are "#rrggbb", so that an alpha can be appended.

export const PAGE = "#0a0d14";
export const FLOOR = "#111725";
export const INK = "#e6ebf5";
export const DIM = "#8d99b2";
export const ACCENT = "#4fe0c4";
export const WALL = "#a9b6d1";
export const WIND = "#8fdcff";
export const FONT = "Inter, system-ui, sans-serif";

/** @type {Record<string, string>} */
export const FORCE_COLORS = {
  push: "#4fe0c4",
  gravity: "#b79cff",
  attraction: "#8fd3ff",
  wind: WIND,
  contact: "#ff7a85",
  link: "#ffe066",
  floor: "#ffb454",
  drag: "#5b9dff",
  damping: "#f291d8",
  cap: "#a5d66f",
  net: "#ffffff",
};

const PLAYERS = [
  "#4fe0c4", "#ff7a85", "#b79cff", "#ffb454", "#5b9dff", "#a5d66f", "#f291d8", "#ffe066",
  "#dfe6f5", "#e0643c", "#3fb56b", "#8f6bff",
];

/** @param {string} color */
export const channelsOf = (color) =>
  [1, 3, 5].map((at) => parseInt(color.slice(at, at + 2), 16) || 0);

/** @param {string} from @param {string} to @param {number} share */
export function mix(from, to, share) {
  const target = channelsOf(to);
  const mixed = channelsOf(from).map((value, at) => value + (target[at] - value) * share);
  return `#${mixed.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

const DARKEST = 80;
const MAX_REMEMBERED = 4096;
/** @type {Map<string, string>} */ const lightened = new Map();

/** Lightens a scene's colour if it would not show on the dark floor. @param {string} color */
export function visible(color) {
  let shown = lightened.get(color);
  if (!shown) {
    const [red, green, blue] = channelsOf(color);
    const luma = 0.299 * red + 0.587 * green + 0.114 * blue;
    shown = luma < DARKEST ? mix(color, "#ffffff", (DARKEST - luma) / (255 - luma)) : color;
    if (lightened.size >= MAX_REMEMBERED) lightened.clear();
    lightened.set(color, shown);
  }
  return shown;
}

const HEAT_STOPS = ["#4560c9", "#3f8fe0", "#45cdd1", "#ffd66b", "#ff7a5c"];
const HEAT = HEAT_STOPS.slice(1).flatMap((stop, index) =>
  [0, 1, 2, 3, 4, 5].map((step) => mix(HEAT_STOPS[index], stop, step / 6)),
);
const MIDDLE_SPEED = 5;

/** @param {number} player */
export const playerColor = (player) => PLAYERS[(player + PLAYERS.length - 1) % PLAYERS.length];

/**
 * Its own colour, else its owner's, else one for its speed.
 * @param {import("./jostle.js").Mover} mover
 */
export function colorOf({ color, owner, fixed, vx, vy }) {
  if (color) return visible(color);
  if (owner) return playerColor(owner);
  if (fixed) return DIM;
  const squared = vx * vx + vy * vy;
  return HEAT[Math.floor((HEAT.length * squared) / (squared + MIDDLE_SPEED ** 2 + 1))];
}
