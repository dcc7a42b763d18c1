// Movers, and their names.
import { drawLabel } from "./arrows.js";
import { Crowd } from "./crowd.js";
import { plain } from "./format.js";
import { channelsOf, colorOf, FONT, INK, mix, PAGE } from "./palette.js";

/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {import("./viewer.js").Viewer} Viewer */

const MOST_SHADED = 500;
const MAX_CROWD_RADIUS = 16; // pixels
const LEAST_SHADED_RADIUS = 5;
const MAX_LABELS = 60;
const MAX_SHADES = 512;

/** @type {Map<string, CanvasGradient>} */
const shades = new Map();
const crowd = new Crowd();

/** For a disc of radius 1. @param {CanvasRenderingContext2D} pen @param {string} color */
function shadeOf(pen, color) {
  let shade = shades.get(color);
  if (!shade) {
    shade = pen.createRadialGradient(-0.35, -0.45, 0.05, -0.1, -0.15, 1.25);
    shade.addColorStop(0, mix(color, "#ffffff", 0.4));
    shade.addColorStop(0.5, color);
    shade.addColorStop(1, mix(color, PAGE, 0.42));
    if (shades.size >= MAX_SHADES) shades.clear();
    shades.set(color, shade);
  }
  return shade;
}

/**
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
 * @param {number} radius
 */
export function traceCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
 * @param {number} radius @param {string} color
 */
export function drawDisc(pen, x, y, radius, color) {
  traceCircle(pen, x, y, Math.max(radius, 1));
  if (radius < LEAST_SHADED_RADIUS) {
    pen.fillStyle = color;
    return pen.fill();
  }
  pen.save();
  pen.transform(radius, 0, 0, radius, x, y);
  pen.fillStyle = shadeOf(pen, color);
  pen.fill();
  pen.restore();
}

/** @param {Viewer} viewer */
export function visibleMovers({ camera, world }) {
  const [left, top] = camera.toWorld([0, 0]);
  const [right, bottom] = camera.toWorld([camera.width, camera.height]);
  return world.movers.filter(
    ({ x, y, radius }) =>
      x + radius > left && x - radius < right && y + radius > bottom && y - radius < top,
  );
}

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Mover[]} movers */
export function drawMovers(pen, viewer, movers) {
  const { camera, player: you } = viewer;
  let shaded = movers;
  if (movers.length > MOST_SHADED) {
    const largest = MAX_CROWD_RADIUS / camera.scale;
    /** @type {Mover[]} */ const small = [];
    shaded = [];
    for (const mover of movers)
      (mover.radius > largest || (you && mover.owner === you) ? shaded : small).push(mover);
    crowd.draw(pen, camera, small);
  }
  // Where they overlap, sensors lie under the rest, and the small under the large.
  shaded.sort((a, b) => Number(b.sensor) - Number(a.sensor) || a.radius - b.radius);
  for (const mover of shaded) {
    const [x, y] = [camera.screenX(mover.x), camera.screenY(mover.y)];
    const radius = mover.radius * camera.scale;
    const color = colorOf(mover);
    if (mover.owner !== undefined && mover.owner === you) {
      traceCircle(pen, x, y, radius + 4);
      pen.lineWidth = 8;
      pen.strokeStyle = `${color}2c`;
      pen.stroke();
      pen.lineWidth = 1.5;
      pen.strokeStyle = `${INK}d0`;
      pen.stroke();
    }
    drawDisc(pen, x, y, radius, color);
  }
}

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Mover[]} movers */
export function drawNames(pen, { camera, players, world }, movers) {
  const named = movers.filter(({ label, name, owner }) => label || name || owner);
  const shown = named.length <= MAX_LABELS ? named : world.me ? [world.me] : [];
  for (const mover of shown) {
    const text = plain(mover.label ?? players.get(mover.owner ?? 0)?.name ?? mover.name ?? "", 20);
    const [x, y] = [camera.screenX(mover.x), camera.screenY(mover.y)];
    const radius = mover.radius * camera.scale;
    const size = Math.min(Math.floor((2.7 * radius) / Math.max(text.length, 5)), 20);
    if (size < 11) {
      // It goes underneath if another named mover is in the way above.
      const isCrowded = shown.some((other) => {
        const above = y - camera.screenY(other.y);
        return above > 0 && above < 2 * radius + 24 && Math.abs(camera.screenX(other.x) - x) < 36;
      });
      drawLabel(pen, text, x, y + (isCrowded ? 1 : -1) * (radius + 14), `${INK}e0`);
      continue;
    }
    const [red, green, blue] = channelsOf(colorOf(mover));
    pen.font = `700 ${size}px ${FONT}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 110 ? `${PAGE}d8` : INK;
    pen.fillText(text, x, y + 1, 1.8 * radius);
  }
}
