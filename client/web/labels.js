// Where names go: clear of one another, and a zone's inside it.
import { depthInPolygon } from "./outline.js";

/** @typedef {import("./jostle.js").Point} Point */
/** @typedef {import("./jostle.js").Shape} Shape */
/**
 * @typedef {{x: number, y: number, depth: number}} Spot `depth` is its distance from the outline.
 */

const GRID_STEPS = 16;
const MAX_SPOTS = 96;

/** @param {Shape} shape */
function boundsOf({ box, circle, points = [] }) {
  if (box) return box;
  if (circle) return [-1, -1, 1, 1].map((side, at) => circle[at % 2] + side * circle[2]);
  return points.reduce(
    ([x0, y0, x1, y1], [x, y]) =>
      [Math.min(x0, x), Math.min(y0, y), Math.max(x1, x), Math.max(y1, y)],
    [Infinity, Infinity, -Infinity, -Infinity],
  );
}

/** How far inside a point is; negative outside. @param {Shape} shape @param {Point} point */
function depthIn({ box, circle, points = [] }, [x, y]) {
  if (box) return Math.min(x - box[0], y - box[1], box[2] - x, box[3] - y);
  if (circle) return circle[2] - Math.hypot(x - circle[0], y - circle[1]);
  return depthInPolygon(points, [x, y]);
}

/**
 * Places for a label, the deepest and most central first.
 * @param {Shape} shape @returns {Spot[]}
 */
export function spotsIn(shape) {
  const [x0, y0, x1, y1] = boundsOf(shape);
  const spots = [];
  for (let row = 1; row < GRID_STEPS; row++) {
    for (let column = 1; column < GRID_STEPS; column++) {
      const [x, y] = [x0 + ((x1 - x0) * column) / GRID_STEPS, y0 + ((y1 - y0) * row) / GRID_STEPS];
      const depth = depthIn(shape, [x, y]);
      const merit = depth - 1e-3 * Math.hypot(x - (x0 + x1) / 2, y - (y0 + y1) / 2);
      if (depth > 0) spots.push({ x, y, depth, merit });
    }
  }
  return spots.sort((a, b) => b.merit - a.merit).slice(0, MAX_SPOTS);
}

/** The labels of one frame, in screen pixels. */
export class Labels {
  /** @type {{x: number, y: number, width: number}[]} */ placed = [];
  #camera;
  #height;

  /** @param {import("./camera.js").Camera} camera @param {number} height Of a line of text. */
  constructor(camera, height) {
    this.#camera = camera;
    this.#height = height;
  }

  /** Takes the first spot that is free, if any is. @param {Spot[]} spots @param {number} width */
  place(spots, width) {
    for (const spot of spots) {
      if (spot.depth * this.#camera.scale < Math.max(this.#height / 2, width / 4)) break;
      const [x, y] = [this.#camera.screenX(spot.x), this.#camera.screenY(spot.y)];
      if (this.take(x, y, width)) return { x, y };
    }
    return undefined;
  }

  /** Returns whether it was free. @param {number} x @param {number} y @param {number} width */
  take(x, y, width) {
    const isFree = this.placed.every((other) =>
      Math.abs(other.x - x) >= (other.width + width) / 2 + 6
      || Math.abs(other.y - y) >= this.#height);
    if (isFree) this.placed.push({ x, y, width });
    return isFree;
  }
}
