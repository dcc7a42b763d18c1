// A mover's outline, and points of its own frame.

/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {import("./jostle.js").Part} Part */
/** @typedef {import("./jostle.js").Point} Point */
/** @typedef {{x: number, y: number, angle?: number}} Pose */
/** @typedef {{points: Point[], radius: number}} Core All that is within `radius` of the points. */

/** @type {WeakMap<object, {cores: Core[], path: Path2D}>} */
const outlines = new WeakMap();

/** @param {Pose} pose @param {readonly number[]} point @returns {Point} */
export function toWorld({ x, y, angle = 0 }, [px, py] = [0, 0]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x + cos * px - sin * py, y + sin * px + cos * py];
}

/** @param {Pose} pose @param {Point} point */
export const toOwn = ({ x, y, angle = 0 }, point) =>
  toWorld({ x: 0, y: 0, angle: -angle }, [point[0] - x, point[1] - y]);

/** @param {Part} part @returns {Core} */
function coreOf({ box, capsule, circle = 0, points, at: [x, y] = [0, 0], angle }) {
  const [u, v] = (box ?? capsule ?? [0, 0]).map((size) => size / 2);
  const ends = capsule ? [[-u, 0], [u, 0]] : [[0, 0]];
  const own = points ?? (box ? [[-u, -v], [u, -v], [u, v], [-u, v]] : ends);
  return { points: own.map((at) => toWorld({ x, y, angle }, at)), radius: capsule?.[1] ?? circle };
}

/** @param {Path2D} path @param {Core} core */
function trace(path, { points, radius }) {
  const [[x0, y0], [x1, y1] = [x0, y0]] = points;
  const side = Math.atan2(y1 - y0, x1 - x0) + Math.PI / 2;
  path.moveTo(x0 + radius * Math.cos(side), y0 + radius * Math.sin(side));
  if (radius) {
    path.arc(x0, y0, radius, side, side + Math.PI);
    path.arc(x1, y1, radius, side + Math.PI, side + 2 * Math.PI);
  } else {
    for (const [x, y] of points) path.lineTo(x, y);
  }
  path.closePath();
}

/** In metres, in the mover's own frame. @param {Part | Part[]} shape */
export function outlineOf(shape) {
  let outline = outlines.get(shape);
  if (!outline) {
    outline = { cores: [shape].flat().map(coreOf), path: new Path2D() };
    for (const core of outline.cores) trace(outline.path, core);
    outlines.set(shape, outline);
  }
  return outline;
}

/** A mover's bounds in its own frame: left, bottom, right, top. @param {Mover} mover */
export function boundsOf({ shape, radius }) {
  const cores = shape ? outlineOf(shape).cores : [{ points: [[0, 0]], radius }];
  /** @param {number} axis @param {number} sign */
  const reach = (axis, sign) => sign * Math.max(
    ...cores.flatMap((core) => core.points.map((point) => sign * point[axis] + core.radius)));
  return [reach(0, -1), reach(1, -1), reach(0, 1), reach(1, 1)];
}

/** How far a mover reaches below its centre, and above. @param {Mover} mover */
export function heightsOf({ shape, radius, angle }) {
  if (!shape) return [radius, radius];
  let [below, above] = [0, 0];
  for (const core of outlineOf(shape).cores) {
    for (const point of core.points) {
      const [, y] = toWorld({ x: 0, y: 0, angle }, point);
      [below, above] = [Math.max(below, core.radius - y), Math.max(above, core.radius + y)];
    }
  }
  return [below, above];
}

/** How far inside a point is; negative outside. @param {Point[]} points @param {Point} at */
export function depthInPolygon(points, [x, y]) {
  let [least, side] = [Infinity, -1];
  points.forEach(([ax, ay], index) => {
    const [bx, by] = points[(index + 1) % points.length];
    const [dx, dy] = [bx - ax, by - ay];
    if (ay > y !== by > y && x < ax + ((y - ay) * dx) / dy) side = -side;
    const along = ((x - ax) * dx + (y - ay) * dy) / (dx * dx + dy * dy) || 0;
    const share = Math.min(Math.max(along, 0), 1);
    least = Math.min(least, Math.hypot(ax + share * dx - x, ay + share * dy - y));
  });
  return side * least;
}

/** How far a mover is solid round its centre. @param {Mover} mover */
export const innerRadiusOf = (mover) => Math.max(-gapTo(mover, [mover.x, mover.y]), 0);

/** How far outside a point is; negative inside. @param {Mover} mover @param {Point} at */
export function gapTo(mover, at) {
  const gap = Math.hypot(mover.x - at[0], mover.y - at[1]) - mover.radius;
  if (!mover.shape || gap > mover.radius) return gap;
  const own = toOwn(mover, at);
  const { cores } = outlineOf(mover.shape);
  return Math.min(...cores.map(({ points, radius }) => -depthInPolygon(points, own) - radius));
}
