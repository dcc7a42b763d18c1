// Arrows, circles and labels, in screen pixels.
import { FONT, PAGE } from "./palette.js";

/**
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
 * @param {number[]} direction In the room's axes, where y points up.
 * @param {number} start @param {number} length Distances from x, y.
 * @param {string} color @returns {[number, number]} Where a label would go.
 */
export function drawArrow(pen, x, y, direction, start, length, color, width = 2.5) {
  const angle = Math.atan2(-direction[1], direction[0]);
  const tip = start + length;
  const head = Math.min(4 + 2 * width, length);
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  const [neck, half] = [tip - head, width / 2];
  const side = [[start, half], [neck, half], [neck, head / 2]];
  pen.beginPath();
  for (const [along, aside] of side) pen.lineTo(along, aside);
  pen.lineTo(tip, 0);
  for (const [along, aside] of side.reverse()) pen.lineTo(along, -aside);
  pen.closePath();
  // A dark rim, so that it shows on a body of its own colour. A thin one lies on top of others,
  // which its rim would hide.
  pen.lineWidth = 2;
  pen.strokeStyle = `${PAGE}b0`;
  if (width >= 2) pen.stroke();
  pen.fillStyle = color;
  pen.fill();
  pen.restore();
  return [x + Math.cos(angle) * (tip + 28), y + Math.sin(angle) * (tip + 10)];
}

/**
 * A curved arrow round a point: a torque, anticlockwise if `sweep` is positive.
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
 * @param {number} radius @param {number} sweep In radians. @param {string} color
 */
export function drawTurnArrow(pen, x, y, radius, sweep, color, width = 2) {
  const end = Math.PI / 2 + sweep / 2;
  const way = Math.sign(sweep);
  pen.beginPath();
  pen.arc(x, y, radius, sweep - end, -end, sweep > 0);
  pen.lineWidth = width;
  pen.strokeStyle = color;
  pen.stroke();
  const [tipX, tipY] = [x + radius * Math.cos(end), y - radius * Math.sin(end)];
  drawArrow(pen, tipX, tipY, [-way * Math.sin(end), way * Math.cos(end)], -1, 7, color, width);
}

/**
 * @param {CanvasRenderingContext2D} pen @param {number} x @param {number} y
 * @param {number} radius
 */
export function traceCircle(pen, x, y, radius) {
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
}

/**
 * Centred text, outlined so that it reads on anything.
 * @param {CanvasRenderingContext2D} pen @param {string} text @param {number} x @param {number} y
 * @param {string} color
 */
export function drawLabel(pen, text, x, y, color, size = 11) {
  pen.font = `600 ${size}px ${FONT}`;
  pen.textAlign = "center";
  pen.textBaseline = "middle";
  pen.lineWidth = 3;
  pen.strokeStyle = `${PAGE}b0`;
  pen.strokeText(text, x, y);
  pen.fillStyle = color;
  pen.fillText(text, x, y);
}
