// Draws one frame of the room.
import { byId, penFor } from "./dom.js";
import { drawFog } from "./fog.js";
import { drawLinks } from "./links.js";
import { drawNames } from "./mover-names.js";
import { drawMovers, visibleMovers } from "./movers.js";
import { PAGE } from "./palette.js";
import { drawAim, drawPush, drawWind } from "./pushes.js";
import { Scenery } from "./scenery.js";
import { Trails } from "./trails.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */
/** @typedef {import("./viewer.js").Push} Push */

const MAX_PUSH_ARROWS = 48;
const SELECTED_REACH = 70;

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
