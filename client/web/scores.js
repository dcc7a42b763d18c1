// The room's state, as a scoreboard.
import { byId, element } from "./dom.js";
import { plain } from "./format.js";

const MAX_KEYS = 8;
const MAX_ROWS = 10;
const MAX_CELLS = 8;

/** @param {string} tag @param {unknown[]} values */
const cells = (tag, values) =>
  values.slice(0, MAX_CELLS).map((value) => element(tag, "", element("bdi", "", plain(value, 80))));

/** @param {[string, unknown]} entry */
function card([key, value]) {
  const title = element("h3", "", key.replaceAll("_", " "));
  const values = Array.isArray(value) ? value : [value];
  if (values.every(Array.isArray)) {
    const rows = values.slice(0, MAX_ROWS).map((row) => element("tr", "", ...cells("td", row)));
    return element("div", "table", title, element("table", "", ...rows));
  }
  const look = values.every((each) => typeof each === "number") ? "numbers" : "";
  return element("div", "", title, element("p", look, ...cells("span", values)));
}

export class Scores {
  /** @type {import("./jostle.js").Fields | undefined} */ #shown;
  #client;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor({ client }) {
    this.#client = client;
  }

  update() {
    const { state } = this.#client;
    if (state === this.#shown) return;
    this.#shown = state;
    const entries = Object.entries(state).filter(
      ([key, value]) => !key.startsWith("_") && value?.length !== 0,
    );
    byId("scores").replaceChildren(...entries.slice(0, MAX_KEYS).map(card));
  }
}
