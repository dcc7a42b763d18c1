// Which room the page is in, and its seat there.
import { byId, setParameter, setText } from "./dom.js";
import { codeOf } from "./entry.js";
import { Lobby, showInvitation } from "./lobby.js";
import { clearMessages, showMessage } from "./messages.js";
import { Name } from "./name.js";
import { poll } from "./viewer.js";

/** @typedef {import("./lobby.js").Destination} Destination */
/** @typedef {import("./viewer.js").Viewer} Viewer */

/** @type {Record<string, string>} */
const FAREWELLS = {
  evicted: "An admin took your seat away.",
  replaced: "Your seat was taken over in another window.",
  closed: "This room has closed.",
};

/** @param {string} text @param {() => void} retry */
export function showNotice(text, retry) {
  setText(byId("notice-text"), text);
  byId("notice").hidden = false;
  byId("retry").onclick = retry;
}

/** Where the address says to go. @returns {Destination} */
function readAddress() {
  const given = new URLSearchParams(location.search);
  const [room, scene, code] = ["room", "scene", "code"].map((key) => given.get(key) || undefined);
  if (!scene || code) return code ? { code } : { room };
  try {
    return { scene, params: JSON.parse(given.get("params") ?? "null") ?? undefined };
  } catch {
    return { scene };
  }
}

/** So that a refresh comes back to the same place. @param {Destination} where */
function writeAddress({ room, scene, params, code }) {
  const parts = { room, scene, code, params: params && JSON.stringify(params) };
  for (const [key, value] of Object.entries(parts)) setParameter(key, value);
}

export class Session {
  #viewer;
  #rooms = byId("rooms", HTMLSelectElement);
  #name;
  #lobby;
  /** @type {Destination} */ #destination = readAddress();
  #seats = 0;
  /** @type {string | undefined} */ #room;
  #joins = 0;
  #isJoining = false;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#room = this.#destination.room;
    this.#name = new Name(viewer);
    this.#lobby = new Lobby(viewer, this.#name, (where) => this.join(where));
    byId("matches").onclick = () => this.#lobby.open();
    this.#rooms.onchange = () => {
      this.#rooms.blur();
      setParameter("room", this.#rooms.value);
      this.join({ room: this.#rooms.value });
    };
    byId("take-seat").onclick = () => this.#joinAgain();
    viewer.client.on("status", (status, reason) => {
      if (status === "joined") this.#comeBack(reason);
      if (status !== "connected" || !reason || reason === "left" || this.#isJoining) return;
      // A daemon that has restarted may have made a new token.
      if (reason === "forbidden") location.reload();
      else showNotice(FAREWELLS[reason] ?? "Your seat is gone.", () => this.#joinAgain());
    });
    poll(3000, () => this.#listRooms());
    this.join(this.#destination);
  }

  #joinAgain() {
    const { scene, code } = this.#destination;
    return this.join(scene || code ? this.#destination : { room: this.#room });
  }

  /** The client has a place, perhaps by resuming by itself. @param {string | undefined} reason */
  #comeBack(reason) {
    byId("notice").hidden = true;
    this.#room = this.#viewer.client.you?.room;
    if (reason === "new_seat" && this.#viewer.isSeated)
      showMessage("Your seat was lost while you were cut off, so you have a new one.", "error");
  }

  /** @param {Destination} wanted If empty: the front page, or else the first room. */
  async join(wanted) {
    const turn = ++this.#joins;
    const isMatch = Boolean(wanted.scene || wanted.code);
    this.#isJoining = true;
    byId("notice").hidden = true;
    try {
      const rooms = await this.#listRooms();
      if (turn !== this.#joins) return;
      if (!isMatch && !wanted.room && this.#lobby.isOffered) return this.#lobby.open();
      const room = rooms.includes(wanted.room) ? wanted.room : rooms[0];
      if (this.#room && (isMatch || room !== this.#room)) {
        clearMessages();
        byId("mistake").hidden = true;
      }
      if (wanted.room && room !== wanted.room)
        showMessage(`There is no room named ${wanted.room}.`, "error");
      await this.#enter(isMatch ? wanted : { room });
    } catch (error) {
      const text = `Cannot join: ${/** @type {Error} */ (error).message.replace(/\.$/, "")}.`;
      const retry = () => (codeOf(error) === "forbidden" ? location.reload() : this.join(wanted));
      if (turn !== this.#joins) return;
      if (this.#viewer.client.status === "joined") showMessage(text, "error");
      else if (isMatch && this.#lobby.isOffered) this.#lobby.open(text);
      else showNotice(text, retry);
    } finally {
      if (turn === this.#joins) this.#isJoining = false;
    }
  }

  /** @param {Destination} where */
  async #enter(where) {
    this.#viewer.forgetRoom();
    const { room, scene = room, code } = await this.#takePlace(where);
    this.#destination = code ? { code } : where;
    if (!where.room || code) writeAddress(this.#destination);
    else writeAddress({ room: readAddress().room });
    this.#rooms.value = this.#room = room;
    document.title = `${where.room ?? scene} · Jostle`;
    showInvitation(code, (text) => showMessage(text, "good"));
    this.#viewer.camera.reset(this.#viewer.shouldFollow ? "follow" : "fit");
    // Not awaited: the loss of a seat is passed over for as long as the join lasts.
    this.#listRooms().catch(() => {});
  }

  /** @param {Destination} where */
  async #takePlace(where) {
    const { client } = this.#viewer;
    const name = this.#name.value || undefined;
    try {
      const predict = new URLSearchParams(location.search).get("predict") !== "off";
      return await client.join({ ...where, name, predict });
    } catch (error) {
      if (codeOf(error) !== "full" || where.scene) throw error;
      showMessage("All the seats are taken, so you are watching.", "aside");
      return client.join({ ...where, name, role: "spectator" });
    }
  }

  async #listRooms() {
    const reply = await this.#viewer.client.command("rooms");
    /** @type {import("./jostle.js").Fields[]} */ const rooms = reply.rooms;
    this.#lobby.scenes = reply.scenes ?? [];
    const here = rooms.find(({ name }) => name === this.#room);
    this.#seats = here && !here.locked ? here.max_players : 0;
    // Changing the options would close the list under the user's hand.
    if (document.activeElement !== this.#rooms) {
      const isListed = (/** @type {import("./jostle.js").Fields} */ { name, match }) =>
        !match || name === this.#room || this.#viewer.client.daemon.admin;
      const options = rooms.filter(isListed).map(({ name, players }) =>
        new Option(players ? `${name} · ${players}` : name, name));
      this.#rooms.replaceChildren(...options);
      this.#rooms.value = this.#room ?? rooms[0]?.name;
    }
    return rooms.map(({ name }) => name);
  }

  update() {
    const { client, world, isSeated } = this.#viewer;
    const isReplay = Boolean(client.geometry?.replay);
    const isLive = client.status === "joined";
    let words = isReplay ? "Replay" : isSeated ? "Playing" : "Watching";
    if (world.paused) words += ", paused";
    if (!isLive) words = client.status === "reconnecting" ? "Reconnecting" : "Not in a room";
    setText(byId("status"), words);
    byId("status").classList.toggle("live", isLive && !world.paused);
    byId("status").classList.toggle("usual", words === "Playing");
    byId("take-seat").hidden = !isLive || isSeated || isReplay || world.players >= this.#seats;
  }
}
