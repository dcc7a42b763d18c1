// Movers: discs, shapes and sprites.
import { traceCircle } from "./arrows.js";
import { Crowd } from "./crowd.js";
import { boundsOf, outlineOf } from "./outline.js";
import { ACCENT, colorOf, INK, mix, PAGE } from "./palette.js";
import { pictureAt } from "./pictures.js";

/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {import("./viewer.js").Viewer} Viewer */

const MOST_SHADED = 500;
const MAX_CROWD_RADIUS = 16; // pixels
const LEAST_SHADED_RADIUS = 5;
const LEAST_SPOKE_RADIUS = 3;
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
 * @param {number} radius @param {string} color
 */
function drawDisc(pen, x, y, radius, color) {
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

/**
 * Calls `paint` with a mover's outline, and the pen in the mover's frame.
 * @param {CanvasRenderingContext2D} pen @param {Mover} mover @param {number} x @param {number} y
 * @param {number} scale Pixels a metre. @param {(path: Path2D) => void} paint
 */
function withOutline(pen, { shape, angle }, x, y, scale, paint) {
  const [cos, sin] = [scale * Math.cos(angle), scale * Math.sin(angle)];
  pen.save();
  pen.transform(cos, -sin, -sin, -cos, x, y);
  pen.lineJoin = "round";
  if (shape) paint(outlineOf(shape).path);
  pen.restore();
}

/**
 * A line round a mover, `gap` pixels out. Draw the mover over it.
 * @param {CanvasRenderingContext2D} pen @param {Mover} mover @param {number} x @param {number} y
 * @param {number} scale @param {number} gap @param {number} width @param {string} color
 */
function drawHalo(pen, mover, x, y, scale, gap, width, color) {
  pen.strokeStyle = color;
  if (mover.shape) {
    return withOutline(pen, mover, x, y, scale, (path) => {
      pen.lineWidth = (gap + width) / scale;
      pen.stroke(path);
    });
  }
  traceCircle(pen, x, y, mover.radius * scale + gap);
  pen.lineWidth = width;
  pen.stroke();
}

/**
 * It fills the mover's bounds, and turns with it.
 * @param {CanvasRenderingContext2D} pen @param {Mover} mover @param {number} x @param {number} y
 * @param {number} scale @param {HTMLImageElement} picture
 */
function drawSprite(pen, mover, x, y, scale, picture) {
  const [left, bottom, right, top] = boundsOf(mover).map((metres) => metres * scale);
  pen.save();
  pen.translate(x, y);
  pen.rotate(-mover.angle);
  pen.drawImage(picture, left, -top, right - left, top - bottom);
  pen.restore();
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Mover} mover @param {number} x @param {number} y
 * @param {number} scale Pixels a metre.
 */
export function drawMover(pen, mover, x, y, scale) {
  const picture = pictureAt(mover.sprite);
  if (picture) return drawSprite(pen, mover, x, y, scale, picture);
  const { shape, angle, omega } = mover;
  const [color, radius] = [colorOf(mover), mover.radius * scale];
  if (shape) {
    withOutline(pen, mover, x, y, scale, (path) => {
      // The rim goes underneath, so that a compound shows no seams.
      pen.lineWidth = 1.5 / scale;
      pen.strokeStyle = `${PAGE}c0`;
      if (radius >= LEAST_SHADED_RADIUS) pen.stroke(path);
      pen.fillStyle = color;
      pen.fill(path);
    });
  } else {
    drawDisc(pen, x, y, radius, color);
  }
  // A round thing shows its turning by a spoke.
  const isRound = shape ? "circle" in shape : angle !== 0 || omega !== 0;
  if (!isRound || radius < LEAST_SPOKE_RADIUS) return;
  pen.beginPath();
  for (const reach of [0.45 * radius, 0.95 * radius])
    pen.lineTo(x + reach * Math.cos(angle), y - reach * Math.sin(angle));
  pen.lineWidth = Math.min(1 + radius / 12, 3);
  pen.strokeStyle = `${PAGE}b0`;
  pen.stroke();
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
    for (const mover of movers) {
      const hasDetail = mover.radius > (mover.shape || mover.sprite ? 1.5 / camera.scale : largest);
      (hasDetail || (you && mover.owner === you) ? shaded : small).push(mover);
    }
    crowd.draw(pen, camera, small);
  }
  // Where they overlap, sensors lie under the rest, and small discs under large ones. Shapes go the
  // other way, so that a cart shows its wheels.
  /** @param {Mover} mover */
  const height = ({ shape, radius }) => (shape ? -radius : radius);
  shaded.sort((a, b) => Number(b.sensor) - Number(a.sensor) || height(a) - height(b));
  for (const mover of shaded) {
    const [x, y] = [camera.screenX(mover.x), camera.screenY(mover.y)];
    if (mover.owner !== undefined && mover.owner === you) {
      drawHalo(pen, mover, x, y, camera.scale, 4, 8, `${colorOf(mover)}2c`);
      drawHalo(pen, mover, x, y, camera.scale, 4, 1.5, `${INK}d0`);
    }
    if (mover.id === viewer.selected) drawHalo(pen, mover, x, y, camera.scale, 4, 1.5, ACCENT);
    drawMover(pen, mover, x, y, camera.scale);
  }
}
