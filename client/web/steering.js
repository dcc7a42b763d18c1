// Turns keys and pointers into inputs.
import { clamp, MAX_COORDINATE } from "./camera.js";
import { poll } from "./viewer.js";

/** @typedef {import("./jostle.js").Point} Point */
/** @typedef {import("./viewer.js").Push} Push */

// For a mover without `max_force`: m/s² on top of what gravity and the floor take.
const SPARE_ACCELERATION = 20;
const FLOOR_GRAVITY = 9.8;
const PAD_AIM_REACH = 8; // m
const MAX_RADIUS = 500;

/** @param {number} metres */
const reachable = (metres) => clamp(metres, -MAX_COORDINATE, MAX_COORDINATE);

/**
 * @param {Point[]} directions @param {number} size
 * @param {boolean} [isStick] Each axis of a vehicle's or a walker's stick goes to the full.
 * @returns {Point}
 */
function combine(directions, size, isStick) {
  const [x, y] = [0, 1].map((axis) => directions.reduce((sum, each) => sum + each[axis], 0));
  if (isStick) return [clamp(x, -1, 1) * size, clamp(y, -1, 1) * size];
  const scale = size / Math.max(Math.hypot(x, y), 1);
  return [x * scale, y * scale];
}

export class Steering {
  #viewer;
  /** The reply to `get` for your own mover. @type {import("./jostle.js").Fields | undefined} */
  #own;
  /** @type {number | undefined} */ #pushed;
  /** @type {number | undefined} */ #pulled;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    const { client } = viewer;
    let readAt = 0;
    poll(100, async () => {
      const mover = client.you?.mover;
      if (!mover || (mover === this.#own?.id && performance.now() - readAt < 1000)) return;
      this.#own = (await client.command("get", { mover })).movers[0];
      readAt = performance.now();
    });
    client.on("status", (status) => {
      if (status === "connected") this.#own = undefined;
    });
  }

  /** The strongest push for a mover, or 0 until that is known. @param {number | undefined} id */
  #strength(id) {
    const { inspected, client } = this.#viewer;
    // Until a respawned mover has been read, the values of your last mover stand in.
    const own = id === client.you?.mover ? this.#own : undefined;
    const traits = inspected?.id === id ? inspected : own;
    if (!traits || !client.geometry) return 0;
    const { gravity, floor, floor_static: grip = floor } = client.geometry;
    const load = Math.hypot(...gravity) + grip * FLOOR_GRAVITY;
    const wanted = traits.max_force ?? traits.mass * (SPARE_ACCELERATION + load);
    return Math.min(wanted, client.daemon.limits.force);
  }

  /**
   * A body that can turn is held by the very point that was clicked. Of a disc that has not turned
   * yet, only the reply to `get` tells.
   * @param {number} id
   */
  #turns(id) {
    const { world, inspected } = this.#viewer;
    const mover = world.find(id);
    return mover?.shape || mover?.angle
      || [inspected, this.#own].some((report) => report?.id === id && report.spin);
  }

  apply() {
    const viewer = this.#viewer;
    const { client, camera, subject, grab } = viewer;
    const mine = { by: "", player: viewer.player };
    /** @type {Push[]} */ const pushes = [];

    const other = subject && viewer.mayPush(subject) ? subject.id : undefined;
    const target = viewer.pushesSelected ? other : (client.you?.mover ?? other);
    const steered = this.#own?.control ? client.you?.mover : undefined;
    const directions = [viewer.keyPush, viewer.stickPush, viewer.padPush];
    const force = combine(directions, this.#strength(target), target === steered);
    // Your own mover is left unnamed, so that the force follows when the rules replace it.
    const pushed = target === client.you?.mover ? undefined : target;
    if (pushed !== this.#pushed) client.push(null, this.#pushed);
    client.push(target ? force : null, (this.#pushed = pushed));
    if (target && target !== steered && force.some(Boolean))
      pushes.push({ ...mine, mover: target, force });

    const pulled = grab?.mover === client.you?.mover ? undefined : grab?.mover;
    if (!grab || pulled !== this.#pulled) client.pull(null, this.#pulled);
    this.#pulled = pulled;
    if (grab && grab.mover !== steered) {
      const [x, y] = camera.toWorld(grab.pointer);
      const grip = this.#turns(grab.mover) ? grab.point : undefined;
      const [dx, dy] = grip ? [0, 0] : grab.offset;
      /** @type {Point} */ const to = [reachable(x + dx), reachable(y + dy)];
      const point = grip?.map((metres) => clamp(metres, -MAX_RADIUS, MAX_RADIUS));
      client.pull(to, pulled, { point });
      pushes.push({ ...mine, mover: grab.mover, force: [0, 0], to, point: grip });
    }

    const most = viewer.canBlow ? (client.geometry?.max_blow ?? 0) : 0;
    const wind = combine([viewer.keyBlow, viewer.dragBlow], most);
    client.blow(wind);
    viewer.ownPushes = [...pushes, { ...mine, force: wind }];
    this.#press();
  }

  /** @returns {Point | undefined} */
  #aim() {
    const { aims, padAim, pointer, camera, world: { me } } = this.#viewer;
    if (!aims) return undefined;
    if (padAim && me) return [me.x + PAD_AIM_REACH * padAim[0], me.y + PAD_AIM_REACH * padAim[1]];
    const [x, y] = pointer ? camera.toWorld(pointer) : [];
    return x === undefined || y === undefined ? undefined : [reachable(x), reachable(y)];
  }

  #press() {
    const viewer = this.#viewer;
    const down = [...viewer.pressed.values()];
    const actions = viewer.isSeated ? (viewer.client.geometry?.actions ?? []) : [];
    const buttons = actions.filter((_, index) => down.includes(index));
    viewer.client.input({ buttons, aim: (viewer.aim = this.#aim()) });
  }
}
