// Mouse and touch: select, grab, blow, pan and zoom on the canvas, and the thumb stick.
import { byId } from "./dom.js";
import { gapTo, toOwn } from "./outline.js";

/** @typedef {import("./jostle.js").Point} Point */
/** @typedef {import("./viewer.js").Viewer} Viewer */

// In pixels.
const DRAG_THRESHOLD = 4;
// A slip of the finger must not stop the camera following.
const UNFOLLOW_THRESHOLD = 48;
const FULL_BLOW_DRAG = 120;
const PICK_SLACK = { mouse: 5, touch: 18 };
const STICK_REACH = 44;
const STICK_DEAD_ZONE = 6;

/** @param {HTMLElement} node @param {MouseEvent} event @returns {Point} */
function pointIn(node, { clientX, clientY }) {
  const { left, top } = node.getBoundingClientRect();
  return [clientX - left, clientY - top];
}

/**
 * A drag as a direction in the room.
 * @param {Point} from @param {Point} to @param {number} full
 * @returns {Point}
 */
function directionOf(from, to, full) {
  const [dx, dy] = [to[0] - from[0], from[1] - to[1]];
  const size = Math.max(Math.hypot(dx, dy), full);
  return [dx / size, dy / size];
}

/** Finds the nearest rim. @param {Viewer} viewer @param {Point} at @param {number} slack */
function pick({ camera, world }, at, slack) {
  const point = camera.toWorld(at);
  let nearest;
  let least = slack / camera.scale;
  for (const mover of world.movers) {
    const gap = Math.max(gapTo(mover, point), 0);
    if (gap < least || (gap === least && mover === world.me)) [nearest, least] = [mover, gap];
  }
  return nearest;
}

/** @param {Viewer} viewer @param {() => void} steer */
export function startPointer(viewer, steer) {
  const canvas = byId("stage");
  const { camera } = viewer;
  /** @type {Map<number, Point>} */ const pointers = new Map();
  /** @type {{kind: string, from: Point, picked?: number, hasMoved: boolean, point?: Point}
   *   | undefined} */
  let drag;

  const letGo = () => {
    viewer.grab = drag = undefined;
    viewer.pressed.delete("pointer");
    viewer.dragBlow = [0, 0];
    steer();
  };

  canvas.onpointerdown = (event) => {
    const at = pointIn(canvas, event);
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, at);
    if (pointers.size > 1) return letGo();
    const tool = event.button === 2 ? "blow" : event.button === 1 ? "pan" : viewer.tool;
    viewer.pointer = at;
    viewer.padAim = undefined;
    if (tool === "grab" && viewer.aims) {
      viewer.pressed.set("pointer", 0);
      return steer();
    }
    const mover = pick(viewer, at, PICK_SLACK[event.pointerType === "touch" ? "touch" : "mouse"]);
    const kind = tool === "blow" && viewer.canBlow ? "blow" : "pan";
    drag = { kind, from: at, picked: mover?.id, hasMoved: false };
    if (tool !== "grab" || !mover || !viewer.mayPush(mover)) return;
    drag.kind = "grab";
    drag.point = toOwn(mover, camera.toWorld(at));
  };

  /** @param {number} id @param {Point} from @param {Point} at */
  const hold = (id, from, at) => {
    if (viewer.grab) return void (viewer.grab.pointer = at);
    const mover = viewer.world.find(id);
    const [x, y] = camera.toWorld(from);
    // It is held where it was touched, unless it has moved on since.
    const isUnder = mover && Math.hypot(mover.x - x, mover.y - y) < mover.radius;
    /** @type {Point} */ const offset = isUnder ? [mover.x - x, mover.y - y] : [0, 0];
    viewer.grab = { mover: id, pointer: at, offset, point: drag?.point };
    if (id !== viewer.client.you?.mover) viewer.selected = id;
  };

  /** @param {Point} last @param {Point} at @param {Point} other */
  const pinch = (last, at, other) => {
    const [before, after] = [last, at].map(([x, y]) => Math.hypot(x - other[0], y - other[1]));
    if (before && after) camera.zoomBy(after / before, other);
    if (camera.mode !== "follow") camera.pan((at[0] - last[0]) / 2, (at[1] - last[1]) / 2);
  };

  canvas.onpointermove = (event) => {
    const at = pointIn(canvas, event);
    const last = pointers.get(event.pointerId);
    viewer.pointer = at;
    if (viewer.tool === "grab" && viewer.aims && !drag) canvas.style.cursor = "crosshair";
    else if (!last) {
      const mover = viewer.tool === "grab" ? pick(viewer, at, PICK_SLACK.mouse) : undefined;
      const idle = { grab: "default", blow: "crosshair", pan: "move" }[viewer.tool];
      canvas.style.cursor = !mover ? idle : viewer.mayPush(mover) ? "grab" : "pointer";
    }
    if (!last) return;
    pointers.set(event.pointerId, at);
    const other = [...pointers].find(([id]) => id !== event.pointerId);
    if (other) return pinch(last, at, other[1]);
    if (!drag) return;
    const unfollows = drag.kind === "pan" && camera.mode === "follow";
    const distance = Math.hypot(at[0] - drag.from[0], at[1] - drag.from[1]);
    drag.hasMoved ||= distance > (unfollows ? UNFOLLOW_THRESHOLD : DRAG_THRESHOLD);
    if (!drag.hasMoved) return;
    if (drag.kind === "pan") camera.pan(at[0] - last[0], at[1] - last[1]);
    if (drag.kind === "blow") viewer.dragBlow = directionOf(drag.from, at, FULL_BLOW_DRAG);
    if (drag.kind === "grab" && drag.picked) hold(drag.picked, drag.from, at);
    canvas.style.cursor = drag.kind === "blow" ? "crosshair" : "grabbing";
  };

  canvas.onpointerup = canvas.onpointercancel = (event) => {
    pointers.delete(event.pointerId);
    if (drag && !drag.hasMoved && event.type === "pointerup") viewer.selected = drag.picked;
    letGo();
  };
  canvas.oncontextmenu = (event) => event.preventDefault();
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode ? 30 : 1);
    // A trackpad's pinch comes as a small wheel with the control key.
    camera.zoomBy(Math.exp(-pixels * (event.ctrlKey ? 0.01 : 0.0015)), pointIn(canvas, event));
  }, { passive: false });
  addEventListener("blur", () => {
    pointers.clear();
    letGo();
  });
}

/** @param {Viewer} viewer @param {() => void} steer */
export function startStick(viewer, steer) {
  const stick = byId("stick");
  /** @param {Point} direction */
  const lean = ([x, y]) => {
    viewer.stickPush = [x, y];
    byId("knob").style.translate = `${x * STICK_REACH}px ${-y * STICK_REACH}px`;
    steer();
  };
  /** @param {PointerEvent} event */
  const track = (event) => {
    if (!stick.hasPointerCapture(event.pointerId)) return;
    const middle = stick.offsetWidth / 2;
    const direction = directionOf([middle, middle], pointIn(stick, event), STICK_REACH);
    lean(Math.hypot(...direction) * STICK_REACH < STICK_DEAD_ZONE ? [0, 0] : direction);
  };
  stick.onpointerdown = (event) => {
    stick.setPointerCapture(event.pointerId);
    track(event);
  };
  stick.onpointermove = track;
  stick.onlostpointercapture = () => lean([0, 0]);
}
