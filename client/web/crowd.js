// Thousands of small discs, written straight into pixels: a canvas call for each is too slow.
import { channelsOf, colorOf } from "./palette.js";

const MAX_PIXELS = 2_200_000;
const MAX_COLORS = 4096;
// Any smaller, and a disc could fall between pixels.
const LEAST_RADIUS = 0.7;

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
    const pixels = new Uint32Array(this.#image.data.buffer).fill(0);
    for (const mover of movers) {
      const x = camera.screenX(mover.x) * density - 0.5;
      const y = camera.screenY(mover.y) * density - 0.5;
      const reach = Math.max(mover.radius * camera.scale * density, LEAST_RADIUS) + 0.5;
      const color = this.#pack(colorOf(mover));
      const [left, right] = [Math.max(Math.ceil(x - reach), 0), Math.min(x + reach, width - 1)];
      const bottom = Math.min(y + reach, height - 1);
      for (let row = Math.max(Math.ceil(y - reach), 0); row <= bottom; row++) {
        for (let column = left, at = row * width + left; column <= right; column++, at++) {
          const cover = reach - Math.sqrt((column - x) * (column - x) + (row - y) * (row - y));
          const alpha = cover >= 1 ? 255 : (cover * 255) | 0;
          if (alpha > 0 && alpha >= pixels[at] >>> 24) pixels[at] = color | (alpha << 24);
        }
      }
    }
    this.#pen.putImageData(this.#image, 0, 0);
    pen.drawImage(this.#canvas, 0, 0, width / density, height / density);
  }
}
