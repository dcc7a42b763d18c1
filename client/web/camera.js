// Which part of the room the canvas shows.

/** @typedef {import("./jostle.js").Point} Point */

/** In metres. The daemon takes no point further out. */
export const MAX_COORDINATE = 20_000;

const EASE_TIME = 140; // ms
const MOST_PIXELS_A_METRE = 2000;
const SIDE_MARGIN = 0.025; // of the width
const OVERLAY_HEIGHT = 68; // of what floats at the top, and at the bottom

/** @param {number} value @param {number} low @param {number} high */
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

export class Camera {
  x = 0;
  y = 0;
  /** CSS pixels a metre. */
  scale = 1;
  width = 1;
  height = 1;
  /** @type {"fit" | "follow" | "free"} */ mode = "fit";
  /** @type {Point} */ #size = [1, 1];
  // While following: the scale, as a multiple of the one that the scene asks for.
  #zoom = 1;
  #isPlaced = false;

  /** Starts afresh, for a new room. @param {"fit" | "follow"} mode */
  reset(mode) {
    this.mode = mode;
    this.#zoom = 1;
    this.#isPlaced = false;
  }

  /** @param {number} x */
  screenX(x) {
    return this.width / 2 + (x - this.x) * this.scale;
  }

  /** @param {number} y */
  screenY(y) {
    return this.height / 2 - (y - this.y) * this.scale;
  }

  /** @param {Point} point @returns {Point} */
  toScreen([x, y]) {
    return [this.screenX(x), this.screenY(y)];
  }

  /** @param {Point} screen @returns {Point} */
  toWorld([x, y]) {
    const { width, height, scale } = this;
    return [this.x + (x - width / 2) / scale, this.y - (y - height / 2) / scale];
  }

  /** Makes a pen draw in metres. @param {CanvasRenderingContext2D} pen */
  transform(pen) {
    pen.transform(this.scale, 0, 0, -this.scale, this.screenX(0), this.screenY(0));
  }

  /** @param {number} dx @param {number} dy In pixels. */
  pan(dx, dy) {
    this.mode = "free";
    this.x = clamp(this.x - dx / this.scale, 0, this.#size[0]);
    this.y = clamp(this.y + dy / this.scale, 0, this.#size[1]);
  }

  /** @param {number} factor @param {Point} [screen] The point that stays put. */
  zoomBy(factor, screen = [this.width / 2, this.height / 2]) {
    if (this.mode === "follow") {
      this.#zoom = clamp(this.#zoom * factor, 1 / 16, 32);
      return;
    }
    const [x, y] = this.toWorld(screen);
    this.scale = this.#allowed(this.scale * factor);
    this.pan(screen[0] - this.screenX(x), screen[1] - this.screenY(y));
  }

  /**
   * @param {import("./jostle.js").Geometry} geometry
   * @param {import("./jostle.js").Mover | undefined} followed @param {number} elapsed In ms.
   */
  update({ size, follow }, followed, elapsed) {
    this.#size = size;
    let goal = { x: this.x, y: this.y, scale: this.scale };
    if (this.mode === "follow" && followed) {
      const reach = (follow ?? Math.max(...size) / 8) + 3 * followed.radius;
      const scale = (this.#zoom * Math.sqrt(this.width * this.height)) / (2 * reach);
      goal = { x: followed.x, y: followed.y, scale: this.#allowed(scale) };
    } else if (this.mode === "fit" || !this.#isPlaced) {
      goal = { x: size[0] / 2, y: size[1] / 2, scale: this.#fittingScale() };
    }
    const share = this.#isPlaced ? 1 - Math.exp(-elapsed / EASE_TIME) : 1;
    this.#isPlaced = true;
    this.x += (goal.x - this.x) * share;
    this.y += (goal.y - this.y) * share;
    this.scale *= (goal.scale / this.scale) ** share;
  }

  #fittingScale() {
    const width = this.width * (1 - 2 * SIDE_MARGIN);
    const height = Math.max(this.height - 2 * OVERLAY_HEIGHT, 0.85 * this.height);
    return Math.max(Math.min(width / this.#size[0], height / this.#size[1]), 1e-6);
  }

  /** @param {number} scale */
  #allowed(scale) {
    return clamp(scale, this.#fittingScale() / 2, MOST_PIXELS_A_METRE);
  }
}
