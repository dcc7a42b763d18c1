// What players do to the room: their pushes, pulls and winds, and your own aim.
import { drawArrow, drawLabel, traceCircle } from "./arrows.js";
import { plain } from "./format.js";
import { toWorld } from "./outline.js";
import { INK, WIND } from "./palette.js";

/** @typedef {import("./jostle.js").Point} Point */
/** @typedef {import("./viewer.js").Viewer} Viewer */
/** @typedef {import("./viewer.js").Push} Push */

const WIND_STREAKS = 48;

/**
 * A ring, and a dotted line from it, in the pen's colour and width.
 * @param {CanvasRenderingContext2D} pen @param {Point} ring @param {number} radius
 * @param {Point} end
 */
function drawTether(pen, ring, radius, end) {
  traceCircle(pen, ...ring, radius);
  pen.stroke();
  pen.setLineDash([2, radius]);
  pen.beginPath();
  pen.moveTo(...ring);
  pen.lineTo(...end);
  pen.stroke();
  pen.setLineDash([]);
}

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Push} push */
export function drawPush(pen, viewer, { by, player, mover: id = 0, force, to, point }) {
  const { camera, world, selected } = viewer;
  const mover = world.find(id);
  if (!mover) return;
  const color = player ? viewer.colorOfPlayer(player) : INK;
  const [x, y] = camera.toScreen(toWorld(mover, point));
  const radius = point || mover.shape ? 0 : mover.radius * camera.scale;
  const isOwn = player !== undefined && mover.owner === player;
  let labelAt;
  if (to) {
    // Other players' pulls on their own movers are not drawn, since bots pull all the time.
    if (isOwn && player !== viewer.player) return;
    const [toX, toY] = camera.toScreen(to);
    pen.strokeStyle = color;
    pen.lineWidth = 1.5;
    drawTether(pen, [toX, toY], 5, [x, y]);
    labelAt = [toX, toY - 16];
  } else if (force.some(Boolean) && (!isOwn || id !== selected)) {
    const length = Math.min(10 + 7 * Math.log10(1 + Math.hypot(...force)), 44);
    labelAt = drawArrow(pen, x, y, force, radius + 7, length, color);
  }
  if (labelAt && !isOwn && by) drawLabel(pen, plain(by, 20), labelAt[0], labelAt[1], color);
}

/**
 * Streaks that drift the way of the players' wind.
 * @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Push[]} pushes
 */
export function drawWind(pen, { camera, client, world }, pushes) {
  const winds = pushes.filter(({ mover }) => !mover);
  const [x, y] = [0, 1].map((axis) => winds.reduce((sum, { force }) => sum + force[axis], 0));
  const size = Math.hypot(x, y);
  if (!size) return;
  const strength = Math.min(size / (client.geometry?.max_blow || size), 1);
  const span = Math.hypot(camera.width, camera.height);
  pen.save();
  pen.translate(camera.width / 2, camera.height / 2);
  pen.rotate(Math.atan2(-y, x));
  pen.beginPath();
  for (let streak = 0; streak < WIND_STREAKS; streak++) {
    const scatter = Math.abs(Math.sin(streak * 12.9898) * 437.585) % 1;
    const along = (((scatter * 7 + world.time * (0.4 + 0.3 * scatter)) % 1) - 0.5) * span;
    const across = (streak / WIND_STREAKS - 0.5) * span;
    pen.moveTo(along, across);
    pen.lineTo(along - 15 - 60 * strength, across);
  }
  pen.lineWidth = 1.5;
  pen.strokeStyle = `${WIND}40`;
  pen.stroke();
  pen.restore();
}

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer */
export function drawAim(pen, { aim, camera, world: { me } }) {
  if (!aim || !me) return;
  pen.strokeStyle = `${INK}70`;
  pen.lineWidth = 1;
  drawTether(pen, camera.toScreen(aim), 7, camera.toScreen([me.x, me.y]));
}
