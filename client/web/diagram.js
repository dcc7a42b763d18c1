// The free-body diagram of the subject: in the panel, and on the mover itself when it is selected.
import { drawArrow, drawLabel, drawTurnArrow } from "./arrows.js";
import { byId, element, penFor, setText, swatch } from "./dom.js";
import { massOf, prefixed, quantity, titleOf } from "./format.js";
import { drawMover } from "./movers.js";
import { heightsOf, innerRadiusOf, toWorld } from "./outline.js";
import { DIM, FORCE_COLORS } from "./palette.js";
import { poll } from "./viewer.js";

/** @typedef {import("./jostle.js").Fields} Fields */
/** @typedef {import("./jostle.js").Point} Point */
/**
 * One force where it acts. `arm` is from the centre, in metres along the room's axes.
 * @typedef {{name: string, force: Point, arm: Point}} Action
 */

const EASE_TIME = 60;
const SCALE_FALL_TIME = 120;
// A force that has acted keeps its row for a while, so that the rows do not jump about.
const ROW_TIME = 4000;
// m/s². A force is shown if it accelerates the mover by this much, or would so accelerate 10 kg.
const LEAST_ACCELERATION = 0.0005;
const SHORTEST_ARROW = 4;
const LABEL_COSINE = Math.cos(Math.PI / 7);
const DISC_RADIUS = 13;
const SHAPE_HEIGHT = 30; // from the centre
const SHAPE_RADIUS = 70; // of a long and thin one
const MAX_ACTIONS = 16; // of one cause
const LONGEST_SWEEP = 4; // rad

/** @param {Point} force @param {number} least */
function figureOf([x, y], least) {
  const size = Math.hypot(x, y);
  const degrees = (Math.round((Math.atan2(y, x) * 180) / Math.PI) + 360) % 360;
  return size < least ? "0 N" : `${prefixed(size, "N")} at ${degrees}°`;
}

/** @param {number} torque */
const figureOfTorque = (torque) => `${prefixed(Math.abs(torque), "N·m")} ${torque > 0 ? "↺" : "↻"}`;

/**
 * A reply to `get` as the arrows of a diagram, by a key that lasts. Pushes, contacts and links are
 * each where they act.
 * @param {Fields} report @returns {Map<string, Action>}
 */
function actionsOf({ at, angle, spin, forces = {}, pushes, contacts, links }) {
  /** @param {Fields} each */
  const placed = ({ force, at: [x, y] }) => ({ force, arm: [x - at[0], y - at[1]] });
  /** @type {Record<string, Omit<Action, "name">[] | undefined>} */
  const places = !spin ? {} : {
    push: pushes?.map((/** @type {Fields} */ { force, point }) =>
      ({ force, arm: toWorld({ x: 0, y: 0, angle }, point) })),
    contact: contacts?.map(placed),
    link: links?.map(placed),
  };
  const actions = new Map();
  for (const [name, force] of Object.entries(forces)) {
    const parts = places[name]?.length ? places[name] : [{ force, arm: [0, 0] }];
    for (const [index, part] of parts.slice(0, MAX_ACTIONS).entries())
      actions.set(index ? `${name} ${index}` : name, { name, ...part });
  }
  return actions;
}

export class Diagram {
  #viewer;
  #canvas = byId("diagram", HTMLCanvasElement);
  /** @type {Map<string, Action & {shown: Point, actedAt: number}>} */ #arrows = new Map();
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

  /** @returns {Fields & {forces?: Record<string, Point>, torques?: Record<string, number>}} */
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
    const actions = actionsOf(this.#report);
    for (const key of this.#arrows.keys()) if (!actions.has(key)) this.#arrows.delete(key);
    for (const [key, action] of actions) {
      const { force } = action;
      const { shown = [0, 0], actedAt = -Infinity } = this.#arrows.get(key) ?? {};
      const arrow = { ...action, shown: /** @type {Point} */ (shown), actedAt };
      this.#arrows.set(key, arrow);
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
    const scale = !subject.shape ? DISC_RADIUS / subject.radius
      : Math.min(SHAPE_RADIUS / subject.radius, SHAPE_HEIGHT / Math.max(...heightsOf(subject)));
    pen.globalAlpha = subject.shape ? 0.6 : 1;
    drawMover(pen, subject, width / 2, height / 2, scale);
    pen.globalAlpha = 1;
    const reach = height / 2 - 18 - (subject.shape ? SHAPE_HEIGHT : DISC_RADIUS + 4);
    this.drawArrows(pen, width / 2, height / 2, scale, reach);
  }

  /** The torques that are worth showing. */
  get #torques() {
    const least = this.#leastForce * (this.#report.radius ?? 1);
    return Object.entries(this.#report.torques ?? {}).filter(([, size]) => Math.abs(size) >= least);
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
   * @param {number} radius Of the innermost.
   */
  #drawTorques(pen, x, y, radius) {
    const all = this.#torques;
    // The net of one torque is that torque.
    const torques = all.filter(([name]) => name !== "net" || all.length > 2);
    const sizes = torques.map(([, size]) => Math.abs(size));
    // One that is small beside the forces' own levers gets a short arrow, and no full one.
    const most = Math.max(...sizes, (this.#fullScale * this.#report.radius) / 4);
    for (const [name, size] of torques) {
      const sweep = (LONGEST_SWEEP * size) / most;
      if (Math.abs(sweep) * radius < SHORTEST_ARROW) continue;
      drawTurnArrow(pen, x, y, radius, sweep, FORCE_COLORS[name] ?? DIM, name === "net" ? 1 : 2);
      radius += 6;
    }
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
   * @param {number} scale Pixels a metre. @param {number} reach The longest arrow's length.
   */
  drawArrows(pen, x, y, scale, reach) {
    const { subject } = this.#viewer;
    if (!subject) return;
    const { radius, shape } = subject;
    this.#drawTorques(pen, x, y, Math.max(innerRadiusOf(subject) * scale + 8, shape ? 20 : 0));
    /** @type {{name: string, at: Point, color: string, angle: number}[]} */ const labels = [];
    // The net goes last, to lie on top; of two arrows that point one way, the longer is named.
    /** @param {{name: string, shown: Point}} arrow */
    const rank = ({ name, shown }) => (name === "net" ? -1 : Math.hypot(...shown));
    const arrows = [...this.#arrows.values()].sort((a, b) => rank(b) - rank(a));
    for (const { name, shown, arm } of arrows) {
      const length = (reach * Math.hypot(...shown)) / this.#fullScale;
      if (length < SHORTEST_ARROW) continue;
      const color = FORCE_COLORS[name] ?? DIM;
      const [fromX, fromY] = [x + arm[0] * scale, y - arm[1] * scale];
      // On a disc, a force through the centre starts at the rim.
      const start = shape || Math.hypot(...arm) > 0.01 * radius ? 0 : radius * scale + 4;
      const width = name === "net" ? 1.5 : 3;
      const at = drawArrow(pen, fromX, fromY, shown, start, length, color, width);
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
    for (const [name, size] of this.#torques) {
      const texts = [`${name} torque`, figureOfTorque(size)];
      const cells = texts.map((text) => element("span", "", text));
      rows.push(element("li", "", swatch(FORCE_COLORS[name] ?? DIM), ...cells));
    }
    byId("forces").replaceChildren(...rows);
  }
}
