// What the viewer's parts share.
import { Camera } from "./camera.js";
import { colorOf, playerColor } from "./palette.js";

/** @typedef {import("./jostle.js").Fields} Fields */
/** @typedef {import("./jostle.js").Mover} Mover */
/** @typedef {import("./jostle.js").Point} Point */
/**
 * @typedef {{by: string, player?: number, mover?: number, force: Point, to?: Point, point?: Point}}
 *   Push
 */

export class Viewer {
  camera = new Camera();
  /** @type {"grab" | "blow" | "pan"} */ tool = "grab";
  showsTrails = true;
  /** @type {number | undefined} */ selected;

  // What the daemon last said of the room.
  /** @type {Map<number, Fields>} */ players = new Map();
  /** @type {Push[]} */ pushes = [];
  /** The reply to `get` for the subject. @type {Fields | undefined} */ inspected;

  // What the keys and pointers ask for. Directions are at most 1 long.
  /** @type {Point} */ keyPush = [0, 0];
  /** @type {Point} */ stickPush = [0, 0];
  /** @type {Point} */ padPush = [0, 0];
  /** @type {Point} */ keyBlow = [0, 0];
  /** @type {Point} */ dragBlow = [0, 0];
  pushesSelected = false;
  /** The action that each key, finger or button holds down. @type {Map<string, number>} */
  pressed = new Map();
  /** Where the pointer is, in pixels. @type {Point | undefined} */ pointer;
  /** The way that a gamepad aims. @type {Point | undefined} */ padAim;
  /** @type {{mover: number, pointer: Point, offset: Point, point?: Point} | undefined} */ grab;
  /** The forces that these come to. @type {Push[]} */ ownPushes = [];
  /** And the point of the room. @type {Point | undefined} */ aim;

  /** @param {import("./jostle.js").JostleClient} client */
  constructor(client) {
    this.client = client;
    this.world = client.world();
  }

  /** The selected mover, or else your own. */
  get subject() {
    return (this.selected ? this.world.find(this.selected) : undefined) ?? this.world.me;
  }

  /** Your id among the room's players. In a replay you have none. */
  get player() {
    return this.client.geometry?.replay ? undefined : this.client.you?.player;
  }

  /** Your name, as the daemon last gave it. @returns {string} */
  get name() {
    return this.players.get(this.player ?? 0)?.name ?? this.world.me?.label ?? "";
  }

  /** Whether the scene asks for a camera that follows you, and you have a mover. */
  get shouldFollow() {
    return Boolean(this.client.geometry?.follow && this.client.you?.mover);
  }

  get isSeated() {
    return this.client.you?.seat !== undefined;
  }

  /** Whether the pointer aims, and a click is the first action. */
  get aims() {
    return this.isSeated && Boolean(this.client.geometry?.aim);
  }

  get canBlow() {
    return this.isSeated && (this.client.geometry?.max_blow ?? 0) > 0;
  }

  /** A fixed one too, since the rules may free it when it is pulled. @param {Mover} mover */
  mayPush({ owner, shared }) {
    return this.isSeated && (owner ? owner === this.player : shared);
  }

  /** That of the player's mover, if it has one in view. @param {number} player */
  colorOfPlayer(player) {
    const { world, players, client } = this;
    let mover = world.find(players.get(player)?.mover ?? 0);
    // A recording's list of players may still name a mover that has since been replaced.
    if (client.geometry?.replay && mover?.owner !== player)
      mover = world.movers.find(({ owner }) => owner === player);
    return mover ? colorOf(mover) : playerColor(player);
  }

  toggleFollow() {
    this.camera.mode = this.camera.mode === "follow" ? "fit" : "follow";
  }

  forgetRoom() {
    this.selected = this.inspected = this.grab = undefined;
    this.players = new Map();
    this.pushes = [];
  }
}

/**
 * Repeats a question while the page is seen. One that fails is simply asked again next time.
 * @param {number} interval In ms. @param {() => Promise<unknown>} ask
 */
export async function poll(interval, ask) {
  for (;;) {
    const rested = new Promise((resolve) => setTimeout(resolve, interval));
    if (!document.hidden) await ask().catch((error) => error.code || reportError(error));
    await rested;
  }
}
