// Gamepads, in the standard layout: the left stick and the cross push, and the right stick aims.

/** @typedef {import("./jostle.js").Point} Point */

const DEAD_ZONE = 0.2;
const [UP, DOWN, LEFT, RIGHT] = [12, 13, 14, 15];
// The action of each button: the four on the face, the shoulders, and the triggers.
const ACTIONS = [0, 1, 2, 3, 4, 5, 1, 0];

/** @returns {Point | undefined} */
function leanOf(x = 0, y = 0) {
  const size = Math.hypot(x, y);
  if (size < DEAD_ZONE) return undefined;
  const scale = Math.min((size - DEAD_ZONE) / (1 - DEAD_ZONE), 1) / size;
  return [x * scale, -y * scale];
}

/**
 * A browser tells of no changes, so call it for each frame.
 * @param {import("./viewer.js").Viewer} viewer
 */
export function readGamepads(viewer) {
  // The function is missing on a page that is not served securely.
  const pads = (navigator.getGamepads?.() ?? []).flatMap((pad) => pad ?? []);
  const isDown = (/** @type {number} */ button) => pads.some((pad) => pad.buttons[button]?.pressed);
  /** @param {number} axis */
  const stick = (axis) => pads.map(({ axes }) => leanOf(axes[axis], axes[axis + 1])).find(Boolean);
  const [up, down, left, right] = [UP, DOWN, LEFT, RIGHT].map((button) => Number(isDown(button)));
  viewer.padPush = stick(0) ?? [right - left, up - down];
  viewer.padAim = stick(2) ?? viewer.padAim;
  for (const [button, action] of ACTIONS.entries()) {
    if (isDown(button)) viewer.pressed.set(`pad ${button}`, action);
    else viewer.pressed.delete(`pad ${button}`);
  }
}
