// The room's state, as a scoreboard.
import { byId, element } from "./dom.js";
import { isObject, plain } from "./format.js";
import { showError } from "./messages.js";

const MAX_KEYS = 8;
const MAX_CELLS = 8;
const MAX_UNFOLDED = 200;

/** @param {string} tag @param {unknown[]} values */
function cells(tag, values) {
  const more = values.length > MAX_CELLS ? [`+${values.length - MAX_CELLS}`] : [];
  return [...values.slice(0, MAX_CELLS), ...more].map((value) =>
    element(tag, "", element("bdi", "", plain(value, 80))));
}

/** A value's rows, if it is a table. @param {unknown} value @returns {unknown[][] | undefined} */
function rowsOf(value) {
  if (isObject(value)) return Object.entries(value);
  if (!Array.isArray(value)) return undefined;
  if (value.every(Array.isArray)) return value;
  if (!value.every(isObject)) return undefined;
  const columns = [...new Set(value.flatMap(Object.keys))];
  // The rules' keys come in the order of the alphabet, and a name belongs at the front.
  columns.sort((a, b) => Number(b === "name") - Number(a === "name"));
  return value.map((item) =>
    columns.map((key) => (key === "name" || !(key in item) ? item[key] : { [key]: item[key] })));
}

/** How many rows of a table there is room for. */
function rowsThatFit() {
  const { clientWidth, clientHeight } = byId("stage");
  return clientHeight <= 480 ? 3 : clientWidth <= 760 ? 5 : 10;
}

export class Scores {
  /** @type {import("./jostle.js").Fields | undefined} */ #state;
  #layout = "";
  #isUnfolded = false;
  #viewer;

  /** @param {import("./viewer.js").Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    /** @param {Event} event */
    const press = ({ target }) => {
      if (!(target instanceof HTMLButtonElement)) return;
      const { key } = target.dataset;
      if (key) viewer.client.command("state", { key, value: null }).catch(showError);
      else this.#isUnfolded = !this.#isUnfolded;
    };
    // A pointer acts on the press, since the cards may be made again before its click could end.
    // A click from the keyboard has no `detail`.
    byId("scores").onpointerdown = press;
    byId("scores").onclick = (event) => event.detail || press(event);
  }

  update() {
    const { state } = this.#viewer.client;
    const layout = JSON.stringify([rowsThatFit(), this.#viewer.name, this.#isUnfolded]);
    if (state === this.#state && layout === this.#layout) return;
    [this.#state, this.#layout] = [state, layout];
    const entries = Object.entries(state).filter(
      ([key, value]) => !key.startsWith("_") && plain(value) !== "",
    );
    const shown = entries.slice(0, this.#isUnfolded ? MAX_UNFOLDED : MAX_KEYS);
    const cards = shown.map(([key, value]) => this.#card(key, value));
    if (entries.length > MAX_KEYS)
      cards.push(element("div", "", this.#foldButton(entries.length - shown.length)));
    byId("scores").replaceChildren(...cards);
    byId("scores").classList.toggle("unfolded", this.#isUnfolded);
  }

  /** @param {number} hidden */
  #foldButton(hidden) {
    return element("button", "more", hidden ? `and ${hidden} more` : "fewer");
  }

  /** @param {string} key @param {unknown} value */
  #card(key, value) {
    const head = [element("h3", "", key.replaceAll("_", " "))];
    const { daemon, geometry } = this.#viewer.client;
    if (daemon.admin && !geometry?.replay) {
      const remove = element("button", "remove", "×");
      remove.title = "Remove this key from the state";
      remove.dataset.key = key;
      head.push(remove);
    }
    const rows = rowsOf(value);
    if (rows) return element("div", "table", ...head, ...this.#table(rows));
    const values = Array.isArray(value) ? value : [value];
    const look = values.every((each) => typeof each === "number") ? "numbers" : "";
    return element("div", "", ...head, element("p", look, ...cells("span", values)));
  }

  /** The first rows, and your own wherever it stands. @param {unknown[][]} rows */
  #table(rows) {
    const most = this.#isUnfolded ? MAX_UNFOLDED : rowsThatFit();
    const own = rows.find((row) => row.includes(this.#viewer.name));
    const shown = rows.slice(0, most);
    if (own && !shown.includes(own)) shown[most - 1] = own;
    const lines = shown.map((row) => element("tr", row === own ? "you" : "", ...cells("td", row)));
    const table = element("table", "", ...lines);
    if (rows.length <= rowsThatFit()) return [table];
    return [table, this.#foldButton(rows.length - shown.length)];
  }
}
