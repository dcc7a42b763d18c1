// Draws one frame of the room.
import { drawArrow, drawLabel } from "./arrows.js";
import { byId, penFor } from "./dom.js";
import { drawFog } from "./fog.js";
import { plain } from "./format.js";
import { drawLinks } from "./links.js";
import { drawMovers, drawNames, traceCircle, visibleMovers } from "./movers.js";
import { toWorld } from "./outline.js";
import { INK, PAGE, WIND } from "./palette.js";
import { Scenery } from "./scenery.js";
import { Trails } from "./trails.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */
/** @typedef {import("./viewer.js").Push} Push */

const MAX_PUSH_ARROWS = 48;
const WIND_STREAKS = 48;
const SELECTED_REACH = 70;

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Push} push */
function drawPush(pen, viewer, { by, player, mover: id = 0, force, to, point }) {
  const { camera, world, selected } = viewer;
  const mover = world.find(id);
  if (!mover) return;
  const color = player ? viewer.colorOfPlayer(player) : INK;
  const at = toWorld(mover, point);
  const [x, y] = [camera.screenX(at[0]), camera.screenY(at[1])];
  const radius = point || mover.shape ? 0 : mover.radius * camera.scale;
  const isOwn = player !== undefined && mover.owner === player;
  let labelAt;
  if (to) {
    // Other players' pulls on their own movers are not drawn, since bots pull all the time.
    if (isOwn && player !== viewer.player) return;
    const [toX, toY] = [camera.screenX(to[0]), camera.screenY(to[1])];
    pen.strokeStyle = color;
    pen.lineWidth = 1.5;
    traceCircle(pen, toX, toY, 5);
    pen.stroke();
    pen.setLineDash([2, 5]);
    pen.beginPath();
    pen.moveTo(toX, toY);
    pen.lineTo(x, y);
    pen.stroke();
    pen.setLineDash([]);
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
function drawWind(pen, { camera, client, world }, pushes) {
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
function drawAim(pen, { aim, camera, world: { me } }) {
  if (!aim || !me) return;
  const [x, y] = [camera.screenX(aim[0]), camera.screenY(aim[1])];
  pen.strokeStyle = `${INK}70`;
  pen.lineWidth = 1;
  traceCircle(pen, x, y, 7);
  pen.stroke();
  pen.setLineDash([2, 7]);
  pen.beginPath();
  pen.moveTo(x, y);
  pen.lineTo(camera.screenX(me.x), camera.screenY(me.y));
  pen.stroke();
  pen.setLineDash([]);
}

export class Stage {
  #canvas = byId("stage", HTMLCanvasElement);
  #trails = new Trails();
  /** @type {Scenery | undefined} */ #scenery;
  #viewer;
  #diagram;

  /** @param {Viewer} viewer @param {import("./diagram.js").Diagram} diagram */
  constructor(viewer, diagram) {
    this.#viewer = viewer;
    this.#diagram = diagram;
  }

  /** @param {number} elapsed In ms. */
  draw(elapsed) {
    const viewer = this.#viewer;
    const { camera, client, world, subject } = viewer;
    const { geometry } = client;
    const { pen, width, height } = penFor(this.#canvas, true);
    if (!geometry || !width || !height) {
      pen.fillStyle = PAGE;
      return pen.fillRect(0, 0, width, height);
    }
    [camera.width, camera.height] = [width, height];
    // In a game that follows you, looking at another mover must not take the camera away.
    camera.update(geometry, (geometry.follow && world.me) || subject, elapsed);
    // A motor's new speed must not have every wall traced again.
    const { walls, zones } = this.#scenery?.geometry ?? {};
    if (!this.#scenery || walls !== geometry.walls || zones !== geometry.zones)
      this.#scenery = new Scenery(geometry);
    this.#scenery.geometry = geometry;

    // Your own forces are drawn as they are now, not as the daemon last told of them.
    const others = viewer.pushes.filter(({ player }) => !player || player !== viewer.player);
    const pushes = [...viewer.ownPushes, ...others];
    const movers = visibleMovers(viewer);
    this.#scenery.draw(pen, camera);
    drawFog(pen, viewer);
    drawWind(pen, viewer, pushes);
    this.#trails.draw(pen, viewer, movers);
    drawLinks(pen, camera, world, geometry.links, "under");
    // In a scrum, arrows on top would strike out the names.
    const shown = pushes.slice(0, MAX_PUSH_ARROWS);
    /** @param {Push} push */
    const liesOnTop = ({ to, point, mover = 0 }) => to || point || world.find(mover)?.shape;
    for (const push of shown) if (!liesOnTop(push)) drawPush(pen, viewer, push);
    drawMovers(pen, viewer, movers);
    drawLinks(pen, camera, world, geometry.links, "over");
    for (const push of shown) if (liesOnTop(push)) drawPush(pen, viewer, push);
    drawNames(pen, viewer, movers);
    drawAim(pen, viewer);

    if (!subject || subject.id !== viewer.selected) return;
    const [x, y] = [camera.screenX(subject.x), camera.screenY(subject.y)];
    this.#diagram.drawArrows(pen, x, y, camera.scale, SELECTED_REACH);
  }
}
