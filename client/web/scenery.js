// The floor, zones, walls and links.
import { Labels, spotsIn } from "./labels.js";
import { DIM, FLOOR, FONT, FORCE_COLORS, PAGE, visible, WALL } from "./palette.js";

/** @typedef {import("./jostle.js").Geometry} Geometry */
/** @typedef {import("./jostle.js").Shape} Shape */
/** @typedef {import("./camera.js").Camera} Camera */

const LEAST_GRID_PIXELS = 36;
const MOST_GLOWING_WALLS = 200;
const SPRING_TURNS = 14;
const MAX_ZONE_NAMES = 200;
const NAME_HEIGHT = 14;

/** @param {Path2D} path @param {Shape} shape */
function trace(path, { box, circle, points = [] }) {
  if (box) path.rect(box[0], box[1], box[2] - box[0], box[3] - box[1]);
  if (circle) {
    path.moveTo(circle[0] + circle[2], circle[1]);
    path.arc(circle[0], circle[1], circle[2], 0, 2 * Math.PI);
  }
  points.forEach(([x, y], index) => (index ? path.lineTo(x, y) : path.moveTo(x, y)));
  return path;
}

/** The paths of one version of the geometry. */
export class Scenery {
  #zones;
  #names;
  /** @type {Map<string, {path: Path2D, color: string, isSolid: boolean}>} */ #walls = new Map();

  /** @param {Geometry} geometry */
  constructor(geometry) {
    this.geometry = geometry;
    this.#zones = geometry.zones.map((zone) => {
      const path = trace(new Path2D(), zone);
      path.closePath();
      return { path, color: visible(zone.color ?? DIM) };
    });
    // A small zone has fewer places for its name, so it chooses first.
    this.#names = geometry.zones
      .filter(({ name }) => name)
      .slice(0, MAX_ZONE_NAMES)
      .map(({ name = "", color = DIM, ...shape }) =>
        ({ text: name.toUpperCase(), color: visible(color), spots: spotsIn(shape) }))
      .sort((a, b) => (a.spots[0]?.depth ?? 0) - (b.spots[0]?.depth ?? 0));
    for (const wall of geometry.walls) {
      const { color = WALL, hits = "all" } = wall;
      const isSolid = hits === "all";
      const key = `${color} ${isSolid}`;
      const batch = this.#walls.get(key) ?? { path: new Path2D(), color: visible(color), isSolid };
      this.#walls.set(key, batch);
      trace(batch.path, wall);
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

  /**
   * @param {CanvasRenderingContext2D} pen @param {Camera} camera
   * @param {import("./jostle.js").World} world
   */
  drawLinks(pen, camera, world) {
    for (const { type, a, b, length, color } of this.geometry.links) {
      const from = world.find(a);
      const to = typeof b === "number" ? world.find(b) : { x: b[0], y: b[1] };
      if (!from || !to) continue;
      const [x, y] = [camera.screenX(from.x), camera.screenY(from.y)];
      const [dx, dy] = [camera.screenX(to.x) - x, camera.screenY(to.y) - y];
      const span = Math.hypot(dx, dy) || 1;
      pen.beginPath();
      pen.moveTo(x, y);
      if (type === "spring") {
        const width = Math.min(6, 0.3 * camera.scale) / span;
        for (let turn = 1; turn < SPRING_TURNS; turn++) {
          const [along, aside] = [turn / SPRING_TURNS, turn % 2 ? width : -width];
          pen.lineTo(x + dx * along - dy * aside, y + dy * along + dx * aside);
        }
      }
      // A slack rope sags by about as much as its spare length allows.
      const slack = type === "rope" ? Math.max(length * camera.scale - span - 1, 0) : 0;
      const sag = Math.sqrt(span * slack);
      if (sag) pen.quadraticCurveTo(x + dx / 2, y + dy / 2 + sag, x + dx, y + dy);
      else pen.lineTo(x + dx, y + dy);
      if (typeof b !== "number") {
        pen.moveTo(x + dx + 2, y + dy);
        pen.arc(x + dx, y + dy, 2, 0, 2 * Math.PI);
      }
      pen.lineWidth = type === "rod" ? 3 : 1.5;
      pen.strokeStyle = `${visible(color ?? (type === "spring" ? FORCE_COLORS.link : WALL))}c0`;
      pen.stroke();
    }
  }
}
