// A game that follows you may be far larger than the screen, so the page asks the daemon only for
// the area that is near.
import { MAX_COORDINATE } from "./camera.js";
import { endsOf } from "./links.js";

const VIEW_MARGIN = 1.3;

export class Area {
  #viewer;
  /** What it last asked for, as JSON. */ #view = "";
  /** How far beyond the screen a link's other end has been found to lie, in metres. */ #reach = 0;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    viewer.client.on("status", (status) => {
      if (status === "connected") [this.#view, this.#reach] = ["", 0];
    });
  }

  /**
   * A link is drawn only if both its ends are in view, so the view reaches as far beyond the screen
   * as a link is long; and further once a spring is found to be stretched past that.
   * @param {number} shown The radius that is on screen.
   */
  #reachOfLinks(shown) {
    const { client, world, camera } = this.#viewer;
    const links = client.geometry?.links ?? [];
    const reach = links.reduce((most, { length = 0 }) => Math.max(most, length), this.#reach);
    const lacksEnd = links.some((link) => {
      const ends = endsOf(world, link).flatMap((end) => end ?? []);
      return link.type === "spring" && ends.length === 1
        && Math.max(Math.abs(ends[0].x - camera.x), Math.abs(ends[0].y - camera.y)) < shown;
    });
    if (lacksEnd) this.#reach = Math.min(2 * reach + shown, MAX_COORDINATE);
    return links.length ? reach : 0;
  }

  async update() {
    const { client, camera } = this.#viewer;
    if (client.status !== "joined") return;
    const isNear = this.#viewer.shouldFollow && camera.mode === "follow";
    const shown = (VIEW_MARGIN * Math.max(camera.width, camera.height)) / (2 * camera.scale);
    const needed = Math.min(shown + (isNear ? this.#reachOfLinks(shown) : 0), MAX_COORDINATE / 2);
    // In steps, so that a growing mover does not ask anew at every turn.
    const radius = Math.ceil(1.25 ** Math.ceil(Math.log(needed) / Math.log(1.25)));
    const view = isNear ? { follow: "me", radius } : undefined;
    const key = JSON.stringify(view) ?? "";
    if (key === this.#view) return;
    await client.view(view);
    this.#view = key;
  }
}
