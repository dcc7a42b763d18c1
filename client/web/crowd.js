// Thousands of small discs, written straight into pixels: a canvas call for each is too slow.
import { channelsOf, colorOf } from "./palette.js";

const MAX_PIXELS = 2_200_000;
const MAX_COLORS = 4096;
// In pixels. A smaller disc could fall between two pixels, and not be drawn.
const LEAST_RADIUS = 0.7;

/**
 * A disc with a soft rim. The `| 0`s keep the loops in integers.
 * @param {Int32Array} pixels @param {number} width @param {number} x @param {number} y
 * @param {number} reach @param {number} color
 */
function stamp(pixels, width, x, y, reach, color) {
  const left = Math.max((x - reach + 1) | 0, 0);
  const right = Math.min((x + reach) | 0, width - 1);
  const bottom = Math.min((y + reach) | 0, ((pixels.length / width) | 0) - 1);
  for (let row = Math.max((y - reach + 1) | 0, 0); row <= bottom; row++) {
    const dy = row - y;
    for (let column = left, at = row * width + left; column <= right; column++, at++) {
      const dx = column - x;
      const alpha = Math.min(((reach - Math.sqrt(dx * dx + dy * dy)) * 255) | 0, 255);
      if (alpha >= pixels[at] >>> 24) pixels[at] = color | (alpha << 24);
    }
  }
}

export class Crowd {
  #canvas = document.createElement("canvas");
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));
  #image = new ImageData(1, 1);
  /** @type {Map<string, number>} */ #packed = new Map();

  /** As a little-endian pixel without alpha. @param {string} color */
  #pack(color) {
    let packed = this.#packed.get(color);
    if (packed === undefined) {
      const [red, green, blue] = channelsOf(color);
      if (this.#packed.size >= MAX_COLORS) this.#packed.clear();
      this.#packed.set(color, (packed = red | (green << 8) | (blue << 16)));
    }
    return packed;
  }

  /**
   * @param {CanvasRenderingContext2D} pen @param {import("./camera.js").Camera} camera
   * @param {import("./jostle.js").Mover[]} movers
   */
  draw(pen, camera, movers) {
    const affordable = Math.sqrt(MAX_PIXELS / (camera.width * camera.height));
    const density = Math.min(pen.getTransform().a, affordable);
    const width = Math.ceil(camera.width * density);
    const height = Math.ceil(camera.height * density);
    if (this.#image.width !== width || this.#image.height !== height) {
      this.#image = new ImageData(width, height);
      [this.#canvas.width, this.#canvas.height] = [width, height];
    }
    const pixels = new Int32Array(this.#image.data.buffer).fill(0);
    const scale = camera.scale * density;
    const left = camera.screenX(0) * density - 0.5;
    const bottom = camera.screenY(0) * density - 0.5;
    for (const mover of movers) {
      const reach = Math.max(mover.radius * scale, LEAST_RADIUS) + 0.5;
      const color = this.#pack(colorOf(mover));
      stamp(pixels, width, left + mover.x * scale, bottom - mover.y * scale, reach, color);
    }
    this.#pen.putImageData(this.#image, 0, 0);
    pen.drawImage(this.#canvas, 0, 0, width / density, height / density);
  }
}
