// The front page of a game that has matches: play now, make a private match, enter a code, and the
// board.
import { byId, element, setText } from "./dom.js";

/** @typedef {import("./jostle.js").Fields} Fields */
/** @typedef {Pick<import("./jostle.js").JoinOptions, "room" | "scene" | "private" | "code" |
 *   "params">} Destination */

const BOARD_ROWS = 10;

/** @param {string} name @param {unknown[]} values */
function paramField(name, values) {
  const list = /** @type {HTMLSelectElement} */ (element("select", ""));
  list.name = name;
  list.append(new Option("default", ""));
  for (const value of values) list.append(new Option(String(value), JSON.stringify(value)));
  return element("label", "", element("span", "hint", name), list);
}

/** @param {number} rank @param {string} name @param {number} score @param {boolean} isYours */
const boardRow = (rank, name, score, isYours) =>
  element("tr", isYours ? "you" : "", element("td", "", String(rank)),
    element("td", "", element("bdi", "", name)), element("td", "", score.toLocaleString()));

export class Lobby {
  #dialog = byId("lobby", HTMLDialogElement);
  #list = byId("lobby-scene", HTMLSelectElement);
  #client;
  /** Those that have matches. @type {Fields[]} */ #scenes = [];

  /**
   * @param {import("./viewer.js").Viewer} viewer @param {import("./name.js").Name} name
   * @param {(where: Destination) => void} go
   */
  constructor({ client }, name, go) {
    this.#client = client;
    const nameField = byId("lobby-name", HTMLInputElement);
    const codeField = byId("lobby-code", HTMLInputElement);
    nameField.value = name.value;
    /** @param {Destination} where */
    const start = async (where) => {
      if (nameField.value !== name.value) await name.take(nameField.value);
      this.#dialog.close();
      go(where);
    };
    this.#list.onchange = () => this.#showScene();
    byId("lobby-play").onsubmit = (event) => {
      event.preventDefault();
      start({ scene: this.#list.value, params: this.#params });
    };
    byId("lobby-private").onclick = () =>
      start({ scene: this.#list.value, params: this.#params, private: true });
    byId("lobby-join").onsubmit = (event) => {
      event.preventDefault();
      start({ code: codeField.value.replace(/\s/g, "") });
    };
    // Without a match there is nothing behind it to go back to.
    this.#dialog.oncancel = (event) => void (client.you || event.preventDefault());
    byId("lobby-back").onclick = () => this.#dialog.close();
  }

  get isOffered() {
    return this.#scenes.length > 0;
  }

  /** @param {Fields[]} scenes As the op `rooms` lists them. */
  set scenes(scenes) {
    this.#scenes = scenes.filter(({ matches }) => matches);
    byId("matches").hidden = !this.isOffered;
  }

  /** @param {string} [complaint] Why the last join failed. */
  open(complaint = "") {
    const chosen = this.#client.you?.scene ?? this.#list.value;
    this.#list.replaceChildren(...this.#scenes.map(({ name }) => new Option(name)));
    if (this.#scenes.some(({ name }) => name === chosen)) this.#list.value = chosen;
    this.#list.hidden = this.#scenes.length < 2;
    byId("lobby-back").hidden = !this.#client.you;
    setText(byId("lobby-error"), complaint);
    this.#showScene();
    if (!this.#dialog.open) this.#dialog.showModal();
  }

  /** @returns {Fields | undefined} */
  get #params() {
    const lists = [...byId("lobby-params").querySelectorAll("select")];
    const entries = lists.filter((list) => list.value)
      .map(({ name, value }) => [name, JSON.parse(value)]);
    return entries.length ? Object.fromEntries(entries) : undefined;
  }

  #showScene() {
    const { name, about = "", matches, board = "wins" } = this.#scenes[this.#list.selectedIndex];
    setText(byId("lobby-title"), name);
    setText(byId("lobby-about"), about);
    byId("lobby-params").replaceChildren(
      ...Object.entries(matches.params ?? {}).map(([key, values]) => paramField(key, values)));
    this.#showBoard(board);
  }

  /** @param {string} board */
  async #showBoard(board) {
    const reply = await this.#client.board(board, BOARD_ROWS).catch(() => undefined);
    const { rows = [], you } = reply ?? {};
    // Those who tie share a rank.
    const lines = rows.map(({ user, name, score }) => boardRow(
      1 + rows.findIndex((row) => row.score === score), name, score, user === you?.user));
    if (you && !rows.some(({ user }) => user === you.user))
      lines.push(boardRow(you.rank, "You", you.score, true));
    setText(byId("lobby-board-name"), board);
    byId("lobby-rows").replaceChildren(...lines);
    byId("lobby-board").hidden = !lines.length;
  }
}

/**
 * Shows a private match's code, and copies the link to it when that is clicked.
 * @param {string | undefined} code @param {(text: string) => void} tell
 */
export function showInvitation(code, tell) {
  const button = byId("invite");
  button.hidden = !code;
  setText(byId("invite-code"), code ?? "");
  const link = new URL(`?code=${code}`, location.href).href;
  // A page that did not come over TLS has no clipboard.
  button.onclick = () =>
    Promise.resolve().then(() => navigator.clipboard.writeText(link))
      .then(() => tell("The link is copied. Send it to your friends."))
      .catch(() => tell(`Send your friends this link: ${link}`));
}
