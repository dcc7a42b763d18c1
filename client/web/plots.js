// The last half minute of tick time, latency and bandwidth; and the lag slider.
import { byId, penFor, setText } from "./dom.js";
import { prefixed, quantity } from "./format.js";
import { ACCENT, FORCE_COLORS } from "./palette.js";
import { poll } from "./viewer.js";

const SAMPLES = 60;
const SAMPLE_TIME = 500;

class Plot {
  /** @type {number[][]} */ #samples = [];
  #canvas;
  #color;
  #leastTop;

  /** @param {string} id @param {string} color @param {number} leastTop Keeps noise small. */
  constructor(id, color, leastTop) {
    this.#canvas = byId(id, HTMLCanvasElement);
    this.#color = color;
    this.#leastTop = leastTop;
  }

  /** @param {number[]} values One for each line, the main one first. @param {string} caption */
  add(values, caption) {
    this.#samples = [...this.#samples, values].slice(-SAMPLES);
    setText(/** @type {Element} */ (this.#canvas.parentElement?.querySelector("output")), caption);
    const { pen, width, height } = penFor(this.#canvas);
    const top = 1.15 * Math.max(this.#leastTop, ...this.#samples.flat());
    /** @param {number} index */
    const xOf = (index) => (width * (index + SAMPLES - this.#samples.length)) / (SAMPLES - 1);
    pen.clearRect(0, 0, width, height);
    pen.fillStyle = "#ffffff14";
    pen.fillRect(0, height - 1, width, 1);
    values.forEach((_, line) => {
      pen.beginPath();
      for (const [index, sample] of this.#samples.entries())
        pen.lineTo(xOf(index), (height - 1) * (1 - sample[line] / top));
      pen.lineWidth = line ? 1 : 1.5;
      pen.strokeStyle = this.#color + (line ? "80" : "ff");
      pen.stroke();
      pen.lineTo(width, height);
      pen.lineTo(xOf(0), height);
      pen.fillStyle = this.#color + (line ? "10" : "24");
      pen.fill();
    });
  }
}

/** @param {import("./viewer.js").Viewer} viewer */
export function startPlots({ client }) {
  const tick = new Plot("tick", FORCE_COLORS.gravity, 0.1);
  const latency = new Plot("latency", ACCENT, 20);
  const bandwidth = new Plot("bandwidth", FORCE_COLORS.floor, 1000);
  let last = { at: performance.now(), ...client.stats };
  poll(SAMPLE_TIME, async () => {
    const stats = { at: performance.now(), ...client.stats };
    const seconds = (stats.at - last.at) / 1000;
    const down = (stats.bytesReceived - last.bytesReceived) / seconds;
    const up = (stats.bytesSent - last.bytesSent) / seconds;
    last = stats;
    if (seconds < SAMPLE_TIME / 2000) return;
    bandwidth.add([down, up], `↓ ${prefixed(down, "B/s")}  ↑ ${prefixed(up, "B/s")}`);
    const [trip, delay] = [stats.latency, stats.delay].map(Math.round);
    latency.add([stats.latency, stats.delay], `${trip} ms · buffer ${delay} ms`);
  });
  poll(2 * SAMPLE_TIME, async () => {
    if (byId("panel").hidden) return;
    const { p50, p99 } = (await client.command("stats")).tick_ms;
    const caption = `${quantity(p50, "ms")} · p99 ${quantity(p99, "ms")}`;
    // Asked for half as often, to spare the link, and drawn on the same time scale.
    for (let copy = 0; copy < 2; copy++) tick.add([p50, p99], caption);
  });

  const lag = byId("lag", HTMLInputElement);
  lag.oninput = () => {
    client.simulate({ lag: lag.valueAsNumber });
    setText(byId("lag-value"), `${lag.value} ms`);
  };
}
