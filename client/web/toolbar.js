// The tools, and the button for the panel.
import { byId, setAttribute } from "./dom.js";

const TOOLS = /** @type {const} */ (["grab", "blow", "pan"]);
const WIDE_ENOUGH_FOR_PANEL = 1000;

export class Toolbar {
  #viewer;
  #wasToFollow = false;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    for (const tool of TOOLS) byId(tool).onclick = () => (viewer.tool = tool);
    byId("fit").onclick = () => (viewer.camera.mode = "fit");
    byId("follow").onclick = () => viewer.toggleFollow();
    byId("follow-again").onclick = () => (viewer.camera.mode = "follow");
    byId("trails").onclick = () => (viewer.showsTrails = !viewer.showsTrails);
    byId("details").onclick = () => this.showPanel(byId("panel").hidden);
    this.showPanel(innerWidth >= WIDE_ENOUGH_FOR_PANEL);
    // A control that kept the focus after a click would take Space and the arrows from the game.
    addEventListener("click", ({ detail, target }) => {
      const control = target instanceof Element && target.closest("button, [type=range]");
      if (detail && control instanceof HTMLElement) control.blur();
    });
  }

  /** @param {boolean} isShown */
  showPanel(isShown) {
    byId("panel").hidden = !isShown;
    setAttribute(byId("details"), "aria-pressed", isShown);
  }

  /** Lists only the keys that do something here. */
  #listKeys() {
    const { client, isSeated, canBlow, aims } = this.#viewer;
    const { admin } = client.daemon;
    const seek = admin && client.geometry?.replay;
    const needs = { seat: isSeated, blow: canBlow, aim: aims, drag: !aims, admin, seek };
    for (const [need, isMet] of Object.entries(needs))
      for (const row of document.querySelectorAll(`[data-needs=${need}]`))
        row.toggleAttribute("hidden", !isMet);
  }

  /** A saved scene may begin or cease to ask for a camera that follows. */
  #tendCamera() {
    const { camera, shouldFollow, client } = this.#viewer;
    if (client.status !== "joined") return;
    if (shouldFollow !== this.#wasToFollow) camera.mode = shouldFollow ? "follow" : "fit";
    this.#wasToFollow = shouldFollow;
    byId("follow-again").hidden = !shouldFollow || camera.mode === "follow";
  }

  update() {
    this.#listKeys();
    this.#tendCamera();
    const { tool, camera, showsTrails, canBlow, isSeated, subject } = this.#viewer;
    for (const each of TOOLS) setAttribute(byId(each), "aria-pressed", each === tool);
    setAttribute(byId("follow"), "aria-pressed", camera.mode === "follow");
    setAttribute(byId("trails"), "aria-pressed", showsTrails);
    byId("follow", HTMLButtonElement).disabled = !subject && camera.mode !== "follow";
    byId("blow").hidden = !canBlow;
    byId("stick").hidden = !isSeated;
  }
}
