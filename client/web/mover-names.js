// The movers' names: inside those that have room, and beside the rest.
import { drawLabel } from "./arrows.js";
import { plain } from "./format.js";
import { Labels } from "./labels.js";
import { heightsOf, innerRadiusOf } from "./outline.js";
import { channelsOf, colorOf, FONT, INK, PAGE } from "./palette.js";

/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {import("./viewer.js").Viewer} Viewer */

const MAX_LABELS = 60;
const NAME_HEIGHT = 13;

/** @param {CanvasRenderingContext2D} pen @param {Viewer} viewer @param {Mover[]} movers */
export function drawNames(pen, { camera, players, world, selected }, movers) {
  // Where a scene labels some of its movers, the others' names are only handles for its rules.
  const hasLabels = world.movers.some(({ label, owner }) => label && !owner);
  const named = movers.filter(({ label, name, owner }) => label || owner || (name && !hasLabels));
  const shown = named.length <= MAX_LABELS ? named : world.me ? [world.me] : [];
  // Your name chooses its place first, and then the other players'.
  /** @param {Mover} mover */
  const rank = (mover) => (mover === world.me ? 0 : mover.owner ? 1 : 2);
  const labels = new Labels(camera, NAME_HEIGHT);
  for (const mover of shown.sort((a, b) => rank(a) - rank(b))) {
    // Its forces are drawn there, and the panel names it.
    if (mover.id === selected && !mover.owner) continue;
    const text = plain(mover.label ?? players.get(mover.owner ?? 0)?.name ?? mover.name ?? "", 20);
    const [x, y] = [camera.screenX(mover.x), camera.screenY(mover.y)];
    const radius = mover.sprite ? 0 : innerRadiusOf(mover) * camera.scale;
    const size = Math.min(Math.floor((2.7 * radius) / Math.max(text.length, 5)), 20);
    if (size < 11) {
      const [below, above] = heightsOf(mover).map((metres) => metres * camera.scale + 14);
      pen.font = `600 11px ${FONT}`;
      const { width } = pen.measureText(text);
      const row = [y - above, y + below].find((at) => labels.take(x, at, width));
      if (row !== undefined) drawLabel(pen, text, x, row, `${INK}e0`);
      continue;
    }
    const [red, green, blue] = channelsOf(colorOf(mover));
    pen.font = `700 ${size}px ${FONT}`;
    pen.textAlign = "center";
    pen.textBaseline = "middle";
    pen.fillStyle = 0.3 * red + 0.6 * green + 0.1 * blue > 110 ? `${PAGE}d8` : INK;
    pen.fillText(text, x, y + 1, 1.8 * radius);
  }
}
