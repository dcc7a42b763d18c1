// The free-body diagram of the subject: in the panel, and on the mover itself when it is selected.
import { drawArrow, drawLabel } from "./arrows.js";
import { byId, element, penFor, setText, swatch } from "./dom.js";
import { massOf, prefixed, quantity, titleOf } from "./format.js";
import { drawDisc } from "./movers.js";
import { colorOf, DIM, FORCE_COLORS } from "./palette.js";
import { poll } from "./viewer.js";

/** @typedef {import("./jostle.js").Point} Point */

const EASE_TIME = 60;
const SCALE_FALL_TIME = 120;
// A force that has acted keeps its row for a while, so that the rows do not jump about.
const ROW_TIME = 4000;
// m/s². A force is shown if it accelerates the mover by this much, or would so accelerate 10 kg.
const LEAST_ACCELERATION = 0.0005;
const SHORTEST_ARROW = 4;
const LABEL_COSINE = Math.cos(Math.PI / 7);
const DISC_RADIUS = 13;

/** @param {Point} force @param {number} least */
function figureOf([x, y], least) {
  const size = Math.hypot(x, y);
  const degrees = (Math.round((Math.atan2(y, x) * 180) / Math.PI) + 360) % 360;
  return size < least ? "0 N" : `${prefixed(size, "N")} at ${degrees}°`;
}

export class Diagram {
  #viewer;
  #canvas = byId("diagram", HTMLCanvasElement);
  /** @type {Map<string, {shown: Point, actedAt: number}>} */ #arrows = new Map();
  /** @type {number | undefined} */ #id;
  // The force that the longest arrow stands for.
  #fullScale = 0;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    poll(100, async () => {
      const mover = viewer.subject?.id;
      if (!mover || (byId("panel").hidden && !viewer.selected)) return;
      viewer.inspected = (await viewer.client.command("get", { mover })).movers[0];
      this.update();
    });
  }

  /** @returns {{mass?: number, velocity?: Point, forces?: Record<string, Point>}} */
  get #report() {
    const { inspected } = this.#viewer;
    return inspected && inspected.id === this.#id ? inspected : {};
  }

  get #leastForce() {
    return LEAST_ACCELERATION * Math.min(this.#report.mass ?? 1, 10);
  }

  /** Eases the arrows, and draws the panel's canvas. @param {number} elapsed */
  animate(elapsed) {
    const { subject } = this.#viewer;
    if (subject?.id !== this.#id) {
      this.#id = subject?.id;
      this.#arrows.clear();
      this.#fullScale = 0;
    }
    const share = 1 - Math.exp(-elapsed / EASE_TIME);
    this.#fullScale *= Math.exp(-elapsed / SCALE_FALL_TIME);
    for (const [name, force] of Object.entries(this.#report.forces ?? {})) {
      const arrow = this.#arrows.get(name) ?? { shown: [0, 0], actedAt: -Infinity };
      this.#arrows.set(name, arrow);
      for (const axis of [0, 1]) arrow.shown[axis] += (force[axis] - arrow.shown[axis]) * share;
      if (Math.hypot(...force) >= this.#leastForce) arrow.actedAt = performance.now();
      const size = Math.max(Math.hypot(...arrow.shown), 10 * this.#leastForce);
      this.#fullScale = Math.max(this.#fullScale, size);
    }
    if (!subject || !this.#canvas.clientWidth) return;
    const { pen, width, height } = penFor(this.#canvas);
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#ffffff0d";
    pen.fillRect(0, Math.floor(height / 2), width, 1);
    pen.fillRect(Math.floor(width / 2), 0, 1, height);
    drawDisc(pen, width / 2, height / 2, DISC_RADIUS, colorOf(subject));
    this.drawArrows(pen, width / 2, height / 2, DISC_RADIUS + 2, height / 2 - DISC_RADIUS - 20);
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
   * @param {number} start Where the arrows begin. @param {number} reach The longest one's length.
   */
  drawArrows(pen, x, y, start, reach) {
    /** @type {{name: string, at: Point, color: string, angle: number}[]} */ const labels = [];
    // The net goes last, to lie on top; of two arrows that point one way, the longer is named.
    /** @param {[string, {shown: Point}]} arrow */
    const rank = ([name, { shown }]) => (name === "net" ? -1 : Math.hypot(...shown));
    for (const [name, { shown }] of [...this.#arrows].sort((a, b) => rank(b) - rank(a))) {
      const length = (reach * Math.hypot(...shown)) / this.#fullScale;
      if (length < SHORTEST_ARROW) continue;
      const color = FORCE_COLORS[name] ?? DIM;
      const at = drawArrow(pen, x, y, shown, start, length, color, name === "net" ? 1.5 : 3);
      const angle = Math.atan2(shown[1], shown[0]);
      const isClear = labels.every((other) => Math.cos(other.angle - angle) < LABEL_COSINE);
      if (isClear && length > reach / 4) labels.push({ name, at, color, angle });
    }
    for (const { name, at, color } of labels) drawLabel(pen, name, ...at, color, 10);
  }

  /** Writes the figures. */
  update() {
    const { subject } = this.#viewer;
    const { mass, velocity, forces } = this.#report;
    setText(byId("subject"), subject ? titleOf(subject) : "");
    byId("no-subject").hidden = Boolean(subject);
    for (const id of ["diagram", "figures", "forces"]) byId(id).hidden = !subject;
    if (!subject) return;
    // A recording has neither masses nor forces.
    this.#canvas.hidden = Boolean(this.#viewer.client.geometry?.replay);

    const speed = Math.hypot(...(velocity ?? [subject.vx, subject.vy]));
    const figures = [["speed", quantity(speed, "m/s")]];
    if (mass && forces) {
      figures.unshift(["mass", massOf(mass)]);
      figures.push(["acceleration", quantity(Math.hypot(...forces.net) / mass, "m/s²")]);
    } else figures.push(["radius", quantity(subject.radius, "m")]);
    byId("figures").replaceChildren(
      ...figures.map(([name, value]) =>
        element("div", "", element("dt", "", name), element("dd", "", value))),
    );

    const since = performance.now() - ROW_TIME;
    const least = this.#leastForce;
    const rows = Object.entries(forces ?? {})
      .filter(([name]) => name === "net" || (this.#arrows.get(name)?.actedAt ?? -Infinity) > since)
      .map(([name, force]) => {
        const look = name === "net" ? "net" : Math.hypot(...force) < least ? "idle" : "";
        const cells = [name, figureOf(force, least)].map((text) => element("span", "", text));
        return element("li", look, swatch(FORCE_COLORS[name] ?? DIM), ...cells);
      });
    byId("forces").replaceChildren(...rows);
  }
}
