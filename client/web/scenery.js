// The floor, zones and walls.
import { Labels, spotsIn } from "./labels.js";
import { toWorld } from "./outline.js";
import { DIM, FLOOR, FONT, PAGE, visible, WALL } from "./palette.js";
import { pictureAt } from "./pictures.js";

/** @typedef {import("./jostle.js").Geometry} Geometry */
/** @typedef {import("./jostle.js").Shape} Shape */
/** @typedef {import("./camera.js").Camera} Camera */

const TURN = 2 * Math.PI;
const LEAST_GRID_PIXELS = 36;
const MOST_GLOWING_WALLS = 200;
const CHEVRON_GAP = 1.5; // m
const CHEVRON_SIZE = 0.2;
const MAX_CHEVRONS = 64; // on one side of a wall
const MAX_ZONE_NAMES = 200;
const NAME_HEIGHT = 14;

/** @param {Path2D} path @param {Shape} shape */
function trace(path, { box, circle, arc, points = [] }) {
  if (box) path.rect(box[0], box[1], box[2] - box[0], box[3] - box[1]);
  if (circle) {
    path.moveTo(circle[0] + circle[2], circle[1]);
    path.arc(circle[0], circle[1], circle[2], 0, 2 * Math.PI);
  }
  if (arc) {
    const [x, y, radius, from, to] = arc;
    path.moveTo(x + radius * Math.cos(from), y + radius * Math.sin(from));
    path.arc(x, y, radius, from, to);
  }
  points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}

/** @param {number} length @returns {number[]} Even shares of it, one for each chevron. */
function sharesOf(length) {
  const count = Math.min(Math.ceil(length / CHEVRON_GAP), MAX_CHEVRONS);
  return Array.from({ length: count }, (_, index) => (index + 0.5) / count);
}

/** Points spread along a wall. @param {Shape} shape */
function pointsAlong({ box, circle, arc, points = [] }) {
  const round = arc ?? circle;
  if (round) {
    const [x, y, radius, from = 0, to = TURN] = /** @type {number[]} */ (round);
    const sweep = to > from ? Math.min(to - from, TURN) : TURN - ((from - to) % TURN);
    return sharesOf(radius * sweep)
      .map((share) => toWorld({ x, y, angle: from + share * sweep }, [radius, 0]));
  }
  const corners = !box ? points
    : [[0, 1], [2, 1], [2, 3], [0, 3], [0, 1]].map(([x, y]) => [box[x], box[y]]);
  return corners.slice(1).flatMap(([x1, y1], index) => {
    const [x0, y0] = corners[index];
    return sharesOf(Math.hypot(x1 - x0, y1 - y0))
      .map((share) => [x0 + (x1 - x0) * share, y0 + (y1 - y0) * share]);
  });
}

/**
 * Small arrowheads behind a one-way wall, which point the way through it.
 * @param {Path2D} path @param {Shape} shape @param {number[]} direction
 */
function traceChevrons(path, shape, direction) {
  const [ux, uy] = direction.map((part) => (CHEVRON_SIZE * part) / Math.hypot(...direction));
  for (const point of pointsAlong(shape)) {
    const [x, y] = [point[0] - ux, point[1] - uy];
    path.moveTo(x - ux - uy, y - uy + ux);
    path.lineTo(x, y);
    path.lineTo(x - ux + uy, y - uy - ux);
  }
}

/** @param {{color?: string}} thing */
const isShown = ({ color }) => color !== "none";

/** The paths of one version of the walls and zones. */
export class Scenery {
  #zones;
  #names;
  /** @type {Map<string, {path: Path2D, color: string, isSolid: boolean}>} */ #walls = new Map();

  /** @param {Geometry} geometry */
  constructor(geometry) {
    this.geometry = geometry;
    this.#zones = geometry.zones.filter(isShown).map((zone) => {
      const path = trace(new Path2D(), zone);
      path.closePath();
      return { path, color: visible(zone.color ?? DIM) };
    });
    // A small zone has fewer places for its name, so it chooses first.
    this.#names = geometry.zones
      .filter((zone) => zone.name && isShown(zone))
      .slice(0, MAX_ZONE_NAMES)
      .map(({ name = "", color = DIM, ...shape }) =>
        ({ text: name.toUpperCase(), color: visible(color), spots: spotsIn(shape) }))
      .sort((a, b) => (a.spots[0]?.depth ?? 0) - (b.spots[0]?.depth ?? 0));
    for (const wall of geometry.walls.filter(isShown)) {
      const { color = WALL, hits = "all" } = wall;
      const isSolid = hits === "all";
      const key = `${color} ${isSolid}`;
      const batch = this.#walls.get(key) ?? { path: new Path2D(), color: visible(color), isSolid };
      this.#walls.set(key, batch);
      trace(batch.path, wall);
      if (wall.one_way) traceChevrons(batch.path, wall, wall.one_way);
    }
  }

  /** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
  draw(pen, camera) {
    this.#drawFloor(pen, camera);
    pen.save();
    camera.transform(pen);
    const pixel = 1 / camera.scale;
    pen.lineWidth = pixel;
    for (const { path, color } of this.#zones) {
      pen.fillStyle = `${color}1f`;
      pen.strokeStyle = `${color}70`;
      pen.fill(path);
      pen.stroke(path);
    }
    for (const { path, color, isSolid } of this.#walls.values()) {
      if (isSolid && this.geometry.walls.length <= MOST_GLOWING_WALLS) {
        pen.lineWidth = 8 * pixel;
        pen.strokeStyle = `${color}1c`;
        pen.stroke(path);
      }
      // A wall that only some movers hit is a line on the floor to the rest.
      pen.lineWidth = (isSolid ? 2.5 : 1.5) * pixel;
      pen.strokeStyle = color;
      pen.stroke(path);
    }
    pen.restore();
    this.#nameZones(pen, camera);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
  #drawFloor(pen, camera) {
    const { size, edges } = this.geometry;
    // Cut to the screen: far zoomed in, the room is millions of pixels wide.
    const left = Math.max(camera.screenX(0), -9);
    const top = Math.max(camera.screenY(size[1]), -9);
    const width = Math.min(camera.screenX(size[0]), camera.width + 9) - left;
    const height = Math.min(camera.screenY(0), camera.height + 9) - top;
    pen.fillStyle = PAGE;
    pen.fillRect(0, 0, camera.width, camera.height);
    if (width <= 0 || height <= 0) return;
    pen.fillStyle = FLOOR;
    pen.fillRect(left, top, width, height);
    const background = pictureAt(this.geometry.background);
    if (background) {
      const [x, y] = [camera.screenX(0), camera.screenY(size[1])];
      return pen.drawImage(background, x, y, size[0] * camera.scale, size[1] * camera.scale);
    }

    const least = LEAST_GRID_PIXELS / camera.scale;
    const decade = 10 ** Math.floor(Math.log10(least));
    const spacing = decade * ([1, 2, 5].find((times) => times * decade >= least) ?? 10);
    const [x0, y0] = camera.toWorld([left, top + height]);
    const [x1, y1] = camera.toWorld([left + width, top]);
    pen.fillStyle = "#171f31";
    for (let x = Math.ceil(x0 / spacing) * spacing; x < x1; x += spacing)
      pen.fillRect(camera.screenX(x) - 0.5, top, 1, height);
    for (let y = Math.ceil(y0 / spacing) * spacing; y < y1; y += spacing)
      pen.fillRect(left, camera.screenY(y) - 0.5, width, 1);

    pen.strokeStyle = "#36425f";
    pen.lineWidth = edges === "open" ? 1 : 2;
    pen.setLineDash(edges === "open" ? [4, 7] : []);
    pen.strokeRect(left - 1, top - 1, width + 2, height + 2);
    pen.setLineDash([]);
  }

  /** @param {CanvasRenderingContext2D} pen @param {Camera} camera */
  #nameZones(pen, camera) {
    pen.font = `600 11px ${FONT}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    const labels = new Labels(camera, NAME_HEIGHT);
    for (const { text, color, spots } of this.#names) {
      const at = labels.place(spots, pen.measureText(text).width);
      pen.fillStyle = `${color}c0`;
      if (at) pen.fillText(text, at.x, at.y);
    }
  }
}
