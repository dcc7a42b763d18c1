// Where movers have just been.
import { innerRadiusOf } from "./outline.js";
import { colorOf } from "./palette.js";

/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {{x: number, y: number, time: number}} Mark */

const MAX_TRAILS = 80;
const MARK_GAP = 1 / 40; // s of the room's time
const TAIL_TIME = 0.45;
const PATH_TIME = 4; // for the selected mover
const MAX_TAIL_WIDTH = 14; // pixels

export class Trails {
  /** @type {Map<number, {life: string, marks: Mark[]}>} */ #trails = new Map();

  /**
   * @param {CanvasRenderingContext2D} pen @param {import("./viewer.js").Viewer} viewer
   * @param {Mover[]} visible
   */
  draw(pen, { camera, world, selected, subject, showsTrails }, visible) {
    let movers = showsTrails ? visible.filter((mover) => !mover.fixed && !mover.sensor) : [];
    if (movers.length > MAX_TRAILS) movers = movers.filter(({ owner, name }) => owner || name);
    movers = movers.slice(0, MAX_TRAILS);
    if (showsTrails && subject && !movers.includes(subject)) movers.push(subject);

    const old = this.#trails;
    this.#trails = new Map();
    for (const mover of movers) {
      const life = `${world.epoch} ${mover.teleports}`;
      const trail = old.get(mover.id);
      const since = world.time - (mover.id === selected ? PATH_TIME : TAIL_TIME);
      const marks = (trail?.life === life ? trail.marks : []).filter(
        ({ time }) => time > since && time <= world.time,
      );
      const here = { x: mover.x, y: mover.y, time: world.time };
      const points = [...marks, here].map(({ x, y, time }) => ({
        x: camera.screenX(x),
        y: camera.screenY(y),
        time,
      }));
      if (world.time - (marks.at(-1)?.time ?? -Infinity) >= MARK_GAP) marks.push(here);
      this.#trails.set(mover.id, { life, marks });

      const width = Math.min(0.8 * innerRadiusOf(mover) * camera.scale, MAX_TAIL_WIDTH);
      drawTail(pen, points, world.time, width, colorOf(mover));
      if (mover.id === selected) drawPath(pen, points, colorOf(mover));
    }
  }
}

/**
 * A ribbon that narrows to nothing at its old end.
 * @param {CanvasRenderingContext2D} pen @param {Mark[]} all @param {number} time
 * @param {number} width @param {string} color
 */
function drawTail(pen, all, time, width, color) {
  const points = all.filter((point) => time - point.time < TAIL_TIME);
  const [tail, head] = [points[0], points[points.length - 1]];
  if (Math.hypot(head.x - tail.x, head.y - tail.y) < width) return;
  const sides = points.map((point, index) => {
    const [before, after] = [points[index - 1] ?? point, points[index + 1] ?? point];
    const [dx, dy] = [after.x - before.x, after.y - before.y];
    const scale = (width * (1 - (time - point.time) / TAIL_TIME)) / (Math.hypot(dx, dy) || 1);
    return { ...point, dx: -dy * scale, dy: dx * scale };
  });
  pen.beginPath();
  for (const { x, y, dx, dy } of sides) pen.lineTo(x + dx, y + dy);
  for (const { x, y, dx, dy } of sides.reverse()) pen.lineTo(x - dx, y - dy);
  const fade = pen.createLinearGradient(tail.x, tail.y, head.x, head.y);
  fade.addColorStop(0, `${color}08`);
  fade.addColorStop(1, `${color}60`);
  pen.fillStyle = fade;
  pen.fill();
}

/** @param {CanvasRenderingContext2D} pen @param {Mark[]} points @param {string} color */
function drawPath(pen, points, color) {
  pen.beginPath();
  for (const { x, y } of points) pen.lineTo(x, y);
  pen.lineWidth = 1.5;
  pen.strokeStyle = `${color}70`;
  pen.stroke();
}
