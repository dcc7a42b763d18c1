// Links. Rods, ropes and springs lie under the movers, and joints on top of them.
import { traceCircle } from "./arrows.js";
import { toWorld } from "./outline.js";
import { FORCE_COLORS, INK, PAGE, visible, WALL } from "./palette.js";

/** @typedef {import("./camera.js").Camera} Camera */
/** @typedef {import("./jostle.js").Geometry["links"][number]} Link */
/** @typedef {import("./jostle.js").World} World */
/** @typedef {import("./outline.js").Pose} Pose */

const SPRING_TURNS = 14;
const JOINTS = ["hinge", "slider", "weld"];
const PIN_RADIUS = 0.14; // m
const OPEN_RAIL = 3; // m: how far a rail without limits is drawn beyond its slider

/**
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Link} link
 * @param {Pose} from @param {Pose} to
 */
function drawLine(pen, camera, { type, b, length = 0, color, point_a, point_b }, from, to) {
  const [x, y] = camera.toScreen(toWorld(from, point_a));
  const end = camera.toScreen(toWorld(to, point_b));
  const [dx, dy] = [end[0] - x, end[1] - y];
  const span = Math.hypot(dx, dy) || 1;
  pen.beginPath();
  pen.moveTo(x, y);
  if (type === "spring") {
    const width = Math.min(6, 0.3 * camera.scale, span / 3) / span;
    // A short one would be a blot with all its turns.
    const turns = Math.min(Math.ceil(span / 3), SPRING_TURNS);
    for (let turn = 1; turn < turns; turn++) {
      const [along, aside] = [turn / turns, turn % 2 ? width : -width];
      pen.lineTo(x + dx * along - dy * aside, y + dy * along + dx * aside);
    }
  }
  // A slack rope sags by about as much as its spare length allows.
  const slack = type === "rope" ? Math.max(length * camera.scale - span - 1, 0) : 0;
  const sag = Math.sqrt(span * slack);
  if (sag) pen.quadraticCurveTo(x + dx / 2, y + dy / 2 + sag, ...end);
  else pen.lineTo(...end);
  if (typeof b !== "number") {
    pen.moveTo(end[0] + 2, end[1]);
    pen.arc(...end, 2, 0, 2 * Math.PI);
  }
  pen.lineWidth = type === "rod" ? 3 : 1.5;
  pen.strokeStyle = `${visible(color ?? (type === "spring" ? FORCE_COLORS.link : WALL))}c0`;
  pen.stroke();
}

/**
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Link} link
 * @param {Pose} from @param {Pose} to
 */
function drawRail(pen, camera, { axis_b: axis, limits, color, point_a, point_b }, from, to) {
  const [origin, at] = [toWorld(to, point_b), toWorld(from, point_a)];
  const [ux, uy] = toWorld({ x: 0, y: 0, angle: to.angle }, axis);
  const slid = (at[0] - origin[0]) * ux + (at[1] - origin[1]) * uy;
  pen.beginPath();
  for (const along of limits ?? [Math.min(slid, 0) - OPEN_RAIL, Math.max(slid, 0) + OPEN_RAIL])
    pen.lineTo(...camera.toScreen([origin[0] + along * ux, origin[1] + along * uy]));
  pen.lineWidth = 1.5;
  pen.strokeStyle = `${visible(color ?? WALL)}c0`;
  pen.setLineDash(limits ? [] : [6, 4]);
  pen.stroke();
  pen.setLineDash([]);
}

/**
 * A ring for a hinge, a diamond for a slider, and a square for a weld.
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {Link} link
 * @param {Pose} from
 */
function drawPin(pen, camera, { type, color, motor, point_a }, from) {
  const radius = Math.min(PIN_RADIUS * camera.scale, 5);
  if (radius < 1) return;
  pen.save();
  pen.translate(...camera.toScreen(toWorld(from, point_a)));
  pen.rotate((type === "slider" ? Math.PI / 4 : 0) - (from.angle ?? 0));
  if (type === "hinge") {
    traceCircle(pen, 0, 0, radius);
  } else {
    pen.beginPath();
    pen.rect(-radius, -radius, 2 * radius, 2 * radius);
  }
  pen.fillStyle = motor === undefined ? PAGE : FORCE_COLORS.link;
  pen.strokeStyle = color ? visible(color) : INK;
  pen.lineWidth = 1.25;
  pen.fill();
  pen.stroke();
  pen.restore();
}

/**
 * A link's two ends. One that is a mover out of view is undefined.
 * @param {World} world @param {Link} link @returns {(Pose | undefined)[]}
 */
export const endsOf = (world, { a, b }) =>
  [world.find(a), typeof b === "number" ? world.find(b) : { x: b[0], y: b[1] }];

/**
 * @param {CanvasRenderingContext2D} pen @param {Camera} camera @param {World} world
 * @param {Link[]} links @param {"under" | "over"} layer
 */
export function drawLinks(pen, camera, world, links, layer) {
  for (const link of links) {
    const { type } = link;
    const [from, to] = endsOf(world, link);
    if (!from || !to || link.color === "none") continue;
    if (layer === "over" && JOINTS.includes(type)) drawPin(pen, camera, link, from);
    if (layer === "under" && type === "slider") drawRail(pen, camera, link, from, to);
    if (layer === "under" && !JOINTS.includes(type)) drawLine(pen, camera, link, from, to);
  }
}
