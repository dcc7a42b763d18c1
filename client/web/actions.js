// A button for each of the scene's actions, which shows its cooldown.
import { byId, element } from "./dom.js";

export class Actions {
  #viewer;
  #steer;
  /** @type {{name: string, button: HTMLElement, longestWait: number}[]} */ #actions = [];

  /** @param {import("./viewer.js").Viewer} viewer @param {() => void} steer */
  constructor(viewer, steer) {
    this.#viewer = viewer;
    this.#steer = steer;
  }

  /** @param {string} name @param {number} index */
  #newButton(name, index) {
    const key = element("kbd", "", index ? String(index + 1) : "Space");
    const button = element("button", "", name, key);
    /** @param {boolean} isDown */
    const press = (isDown) => {
      if (isDown) this.#viewer.pressed.set(`button ${index}`, index);
      else this.#viewer.pressed.delete(`button ${index}`);
      this.#steer();
    };
    // A second finger makes no click while the first holds the stick.
    button.onpointerdown = ({ pointerId }) => {
      button.setPointerCapture(pointerId);
      press(true);
    };
    button.onlostpointercapture = () => press(false);
    button.onclick = ({ detail }) => detail === 0 && [true, false].forEach(press);
    return { name, button, longestWait: 0 };
  }

  update() {
    const { client, isSeated, world, pressed } = this.#viewer;
    const names = (isSeated && client.geometry?.actions) || [];
    if (String(names) !== String(this.#actions.map(({ name }) => name))) {
      pressed.clear();
      this.#actions = names.map((name, index) => this.#newButton(name, index));
      byId("actions").replaceChildren(...this.#actions.map(({ button }) => button));
    }
    for (const [index, action] of this.#actions.entries()) {
      const wait = world.cooldowns[action.name] ?? 0;
      action.longestWait = wait && Math.max(action.longestWait, wait);
      const percent = wait && Math.round((100 * wait) / action.longestWait);
      action.button.style.setProperty("--wait", `${percent}%`);
      action.button.classList.toggle("down", [...pressed.values()].includes(index));
    }
  }
}
