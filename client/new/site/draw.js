// Draws whatever a scene can hold, plainly. The pen works in metres, with y up.

/** @import {Geometry, Mover, Part, Shape, World} from "./jostle.js" */
/** @typedef {CanvasRenderingContext2D} Pen */

const TURN = 2 * Math.PI;

/** @type {Map<string, HTMLImageElement>} */
const pictures = new Map();

/** Undefined until it has loaded. @param {string | undefined} path */
function picture(path) {
  if (!path) return undefined;
  if (!pictures.has(path)) pictures.set(path, Object.assign(new Image(), { src: path }));
  return pictures.get(path)?.naturalWidth ? pictures.get(path) : undefined;
}

/** Begins the path of a wall or a zone. @param {Pen} pen @param {Shape} shape */
function trace(pen, { box, circle, arc = circle, points = [] }) {
  pen.beginPath();
  if (box) pen.rect(box[0], box[1], box[2] - box[0], box[3] - box[1]);
  if (arc) pen.arc(arc[0], arc[1], arc[2], arc[3] ?? 0, arc[4] ?? TURN);
  for (const [x, y] of points) pen.lineTo(x, y);
}

/** @param {Pen} pen @param {Part} part */
function fillPart(pen, { box, capsule, circle = 0, points, at: [x, y] = [0, 0], angle = 0 }) {
  const [length, radius] = capsule ?? [0, circle];
  const [width, height] = box ?? [length + 2 * radius, 2 * radius];
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  trace(pen, { points });
  pen.roundRect(-width / 2, -height / 2, width, height, radius);
  pen.fill();
  pen.restore();
}

/** @param {Pen} pen @param {Mover} mover */
function drawMover(pen, { x, y, angle, shape, radius, sprite, color = "white" }) {
  const parts = [shape ?? { circle: radius }].flat();
  const image = picture(sprite);
  pen.save();
  pen.translate(x, y);
  pen.rotate(angle);
  if (image) {
    const [width, height] = parts[0].box ?? [2 * radius, 2 * radius];
    pen.scale(1, -1);
    pen.drawImage(image, -width / 2, -height / 2, width, height);
  } else {
    pen.fillStyle = color;
    for (const part of parts) fillPart(pen, part);
  }
  pen.restore();
}

/**
 * @param {{x: number, y: number, angle: number}} mover @param {number[]} point Of its own frame.
 * @returns {[number, number]}
 */
function inWorld({ x, y, angle }, [along, across] = [0, 0]) {
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  return [x + cos * along - sin * across, y + sin * along + cos * across];
}

/**
 * A line between its ends.
 * @param {Pen} pen @param {World} world @param {Geometry["links"][number]} link
 */
function drawLink(pen, world, { a, b, point_a, point_b, color = "silver" }) {
  const from = world.find(a);
  const to = typeof b === "number" ? world.find(b) : { x: b[0], y: b[1], angle: 0 };
  if (!from || !to) return;
  trace(pen, { points: [inWorld(from, point_a), inWorld(to, point_b)] });
  pen.strokeStyle = color;
  pen.stroke();
}

/** @param {{color?: string}} thing */
const isShown = ({ color }) => color !== "none";

/** @param {Pen} pen @param {Geometry} geometry @param {World} world */
export function draw(pen, { size: [width, height], background, zones, walls, links }, world) {
  const scale = Math.min(pen.canvas.width / width, pen.canvas.height / height);
  const floor = picture(background);
  pen.reset();
  if (floor) pen.drawImage(floor, 0, 0, width * scale, height * scale);
  pen.setTransform(scale, 0, 0, -scale, 0, height * scale);
  Object.assign(pen, { lineWidth: 0.15, lineCap: "round", globalAlpha: 0.25 });
  for (const zone of zones.filter(isShown)) {
    trace(pen, zone);
    pen.fillStyle = zone.color ?? "silver";
    pen.fill();
  }
  pen.globalAlpha = 1;
  for (const wall of walls.filter(isShown)) {
    trace(pen, wall);
    pen.strokeStyle = wall.color ?? "silver";
    pen.stroke();
  }
  for (const mover of world.movers) drawMover(pen, mover);
  for (const link of links.filter(isShown)) drawLink(pen, world, link);

  pen.resetTransform();
  Object.assign(pen, { font: "24px system-ui", textAlign: "center", fillStyle: "white" });
  for (const { label, x, y, radius } of world.movers)
    if (label) pen.fillText(label, x * scale, (height - y - radius - 0.4) * scale);
}
