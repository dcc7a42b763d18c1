// The tools, the scene's actions, and the button for the panel.
import { byId, element, setAttribute } from "./dom.js";
import { showError } from "./messages.js";

const TOOLS = /** @type {const} */ (["grab", "blow", "pan"]);
const WIDE_ENOUGH_FOR_PANEL = 1000;

export class Toolbar {
  #viewer;
  /** @type {string[]} */ #actions = [];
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

  /** @param {number} index */
  act(index) {
    const action = this.#actions[index];
    if (action !== undefined) this.#viewer.client.say(action).catch(showError);
  }

  /** Lists only the keys that do something here. */
  #listKeys() {
    const { client, isSeated, canBlow } = this.#viewer;
    const { admin } = client.daemon;
    const needs = { seat: isSeated, blow: canBlow, admin, seek: admin && client.geometry?.replay };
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
    const { tool, camera, showsTrails, canBlow, isSeated, client, subject } = this.#viewer;
    for (const each of TOOLS) setAttribute(byId(each), "aria-pressed", each === tool);
    setAttribute(byId("follow"), "aria-pressed", camera.mode === "follow");
    setAttribute(byId("trails"), "aria-pressed", showsTrails);
    byId("follow", HTMLButtonElement).disabled = !subject && camera.mode !== "follow";
    byId("blow").hidden = !canBlow;
    byId("stick").hidden = !isSeated;

    const actions = (isSeated && client.geometry?.actions) || [];
    if (JSON.stringify(actions) === JSON.stringify(this.#actions)) return;
    this.#actions = actions;
    const buttons = actions.map((name, index) => {
      const key = element("kbd", "", index ? String(index + 1) : "Space");
      const button = element("button", "", name, key);
      // A second finger makes no click while the first holds the stick.
      button.onpointerdown = () => this.act(index);
      button.onclick = ({ detail }) => detail === 0 && this.act(index);
      return button;
    });
    byId("actions").replaceChildren(...buttons);
  }
}
