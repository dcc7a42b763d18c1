// Getting in: the token, the password, the room and the seat.
import { byId, setParameter, setText, tabStorage } from "./dom.js";
import { connect, JostleError } from "./jostle.js";
import { clearMessages, showMessage } from "./messages.js";
import { Name } from "./name.js";
import { poll } from "./viewer.js";

/** @typedef {import("./viewer.js").Viewer} Viewer */

/** @type {Record<string, string>} */
const FAREWELLS = {
  evicted: "An admin took your seat away.",
  replaced: "Your seat was taken over in another window.",
  closed: "This room has closed.",
};

const THROTTLE_TIME = 1000;

/** @param {unknown} error */
const codeOf = (error) => (error instanceof JostleError ? error.code : undefined);

/** @param {string} text @param {() => void} retry */
export function showNotice(text, retry) {
  setText(byId("notice-text"), text);
  byId("notice").hidden = false;
  byId("retry").onclick = retry;
}

/** Moves the token out of the address bar, where it would be seen and shared. */
function takeToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (token === null) return undefined;
  tabStorage.set("token", token);
  history.replaceState(null, "", location.pathname + location.search);
  return token;
}

/** @param {string} complaint @returns {Promise<string>} */
function askPassword(complaint) {
  const gate = byId("gate", HTMLDialogElement);
  const field = byId("password", HTMLInputElement);
  field.value = "";
  setText(byId("gate-error"), complaint);
  gate.showModal();
  return new Promise((resolve) => (gate.onclose = () => resolve(field.value)));
}

/**
 * Connects, and checks that it may do more than that.
 * @param {import("./jostle.js").ConnectOptions} credentials
 */
async function tryToEnter(credentials) {
  const client = await connect(credentials);
  await client.command("rooms").catch((error) => {
    client.close();
    throw error;
  });
  return client;
}

/** Connects, and asks for the password for as long as the daemon wants one. */
export async function enter() {
  let token = takeToken() ?? tabStorage.get("token");
  let password = tabStorage.get("password");
  let wasTyped = false;
  addEventListener("hashchange", () => takeToken() !== undefined && location.reload());
  for (;;) {
    try {
      const client = await tryToEnter({ token, password });
      if (password) tabStorage.set("password", password);
      return client;
    } catch (error) {
      const code = codeOf(error);
      if (code === "busy") {
        await new Promise((resolve) => setTimeout(resolve, THROTTLE_TIME));
      } else if (code !== "forbidden" && code !== "too_large") {
        throw error;
      } else if (token) {
        token = undefined;
        tabStorage.set("token", "");
        showMessage("The admin token was refused, so you are a guest.", "error");
      } else {
        const hint = wasTyped ? "That was not it." : password ? "The password has changed." : "";
        password = await askPassword(hint);
        wasTyped = Boolean(password);
      }
    }
  }
}

export class Session {
  #viewer;
  #rooms = byId("rooms", HTMLSelectElement);
  #name;
  #seats = 0;
  /** @type {string | undefined} */ #room;
  #joins = 0;
  #isJoining = false;

  /** @param {Viewer} viewer */
  constructor(viewer) {
    this.#viewer = viewer;
    this.#room = new URLSearchParams(location.search).get("room") || undefined;
    this.#name = new Name(viewer);
    this.#rooms.onchange = () => {
      this.#rooms.blur();
      setParameter("room", this.#rooms.value);
      this.join(this.#rooms.value);
    };
    byId("take-seat").onclick = () => this.join(this.#room);
    viewer.client.on("status", (status, reason) => {
      if (status === "joined") this.#comeBack(reason);
      if (status !== "connected" || !reason || reason === "left" || this.#isJoining) return;
      // A daemon that has restarted may have made a new token.
      if (reason === "forbidden") location.reload();
      else showNotice(FAREWELLS[reason] ?? "Your seat is gone.", () => this.join(this.#room));
    });
    poll(3000, async () => void (await this.#listRooms()));
    this.join(this.#room);
  }

  /** The client has a place, perhaps by resuming by itself. @param {string | undefined} reason */
  #comeBack(reason) {
    byId("notice").hidden = true;
    this.#room = this.#viewer.client.you?.room;
    if (reason === "new_seat" && this.#viewer.isSeated)
      showMessage("Your seat was lost while you were cut off, so you have a new one.", "error");
  }

  /** @param {string | undefined} wanted */
  async join(wanted) {
    const { client, camera } = this.#viewer;
    const turn = ++this.#joins;
    this.#isJoining = true;
    byId("notice").hidden = true;
    try {
      const rooms = await this.#listRooms();
      const room = rooms.includes(wanted) ? wanted : rooms[0];
      if (turn !== this.#joins) return;
      if (this.#room && room !== this.#room) {
        clearMessages();
        byId("mistake").hidden = true;
      }
      if (wanted && room !== wanted) showMessage(`There is no room named ${wanted}.`, "error");
      this.#viewer.forgetRoom();
      this.#room = (await this.#takePlace(room)).room;
      this.#rooms.value = this.#room;
      document.title = `${this.#room} · Jostle`;
      camera.reset(this.#viewer.shouldFollow ? "follow" : "fit");
      await this.#listRooms().catch(() => {});
    } catch (error) {
      const { message } = /** @type {Error} */ (error);
      const retry = () => (codeOf(error) === "forbidden" ? location.reload() : this.join(wanted));
      if (turn !== this.#joins) return;
      if (client.status === "joined") showMessage(`Cannot join: ${message}.`, "error");
      else showNotice(`Cannot join: ${message}.`, retry);
    } finally {
      if (turn === this.#joins) this.#isJoining = false;
    }
  }

  /** @param {string | undefined} room */
  async #takePlace(room) {
    const { client } = this.#viewer;
    const name = this.#name.value || undefined;
    try {
      const predict = new URLSearchParams(location.search).get("predict") !== "off";
      return await client.join({ room, name, predict });
    } catch (error) {
      if (codeOf(error) !== "full") throw error;
      showMessage("All the seats are taken, so you are watching.", "aside");
      return client.join({ room, name, role: "spectator" });
    }
  }

  async #listRooms() {
    /** @type {import("./jostle.js").Fields[]} */
    const rooms = (await this.#viewer.client.command("rooms")).rooms;
    this.#seats = rooms.find(({ name }) => name === this.#room)?.max_players ?? 0;
    // Changing the options would close the list under the user's hand.
    if (document.activeElement !== this.#rooms) {
      const options = rooms.map(({ name, players }) =>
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
